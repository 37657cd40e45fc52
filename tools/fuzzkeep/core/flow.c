#include "core/flow.h"

#include <stdlib.h>
#include <string.h>

enum {
  LONGEST_INSTRUCTION = 16
};

typedef enum effect {
  GOES_ON,
  CALLS,
  BRANCHES,
  JUMPS,
  RETURNS,
  STOPS
} effect;

typedef struct instruction {
  uint64_t address;
  effect effect;
  uint64_t target; /* 0 if it is in a register */
  bool visited;
} instruction;

typedef struct function {
  instruction *items;
  size_t count;
  size_t place;
} function;

/* The mnemonics are those of x86 and AArch64. */
static effect effect_of(const char *mnemonic, const char *operands) {
  static const char *const calls[] = {"call", "callq", "calll", "bl", "blr"};
  static const char *const jumps[] = {"jmp", "jmpq", "jmpl", "b", "br"};
  static const char *const branches[] = {"j", "b.", "cbz", "cbnz", "tbz", "tbnz"};
  static const char *const traps[] = {"ud", "int3", "brk"};
  static const char *const reporters[] = {"<__asan_report_", "_abort>", "_abort@"};
  if (FK_ANY(fk_equal, mnemonic, calls)) {
    return FK_ANY(fk_contains, operands, reporters) ? STOPS : CALLS;
  }
  return fk_starts_with(mnemonic, "ret")              ? RETURNS
         : FK_ANY(fk_equal, mnemonic, jumps)          ? JUMPS
         : FK_ANY(fk_starts_with, mnemonic, branches) ? BRANCHES
         : FK_ANY(fk_starts_with, mnemonic, traps)    ? STOPS
                                                      : GOES_ON;
}

/* `text` follows the address, as in "\tjne\t0x1234 <die+0x20>". */
static instruction read_instruction(uint64_t address, const char *text) {
  text += strspn(text, " \t");
  FK_AUTO char *mnemonic = fk_copy_n(text, strcspn(text, " \t"));
  const char *target = strchr(text, '*') == NULL ? strstr(text, " <") : NULL;
  while (target != NULL && target > text && strchr(" \t", target[-1]) == NULL) {
    target--;
  }
  return (instruction){address, effect_of(mnemonic, text),
                       target != NULL ? strtoull(target, NULL, 16) : 0, false};
}

/* Returns whether the listing has all of the function that holds `place`. */
static bool read_function(const char *listing, uint64_t place, uint64_t end, function *found) {
  FK_AUTO char *copy = fk_copy(listing);
  bool has_start = false;
  for (char *rest = copy, *line = NULL; (line = strsep(&rest, "\n")) != NULL;) {
    char *after = NULL;
    uint64_t address = strtoull(line, &after, 16);
    if (after > line && fk_starts_with(after, " <")) {
      if (address > place) {
        return has_start && found->count > 0;
      }
      has_start = strstr(after, "+0x") == NULL;
      found->count = found->place = 0;
    } else if (after > line && *after == ':') {
      found->items = fk_resize(found->items, found->count + 1, sizeof(instruction));
      found->place = address <= place ? found->count : found->place;
      found->items[found->count++] = read_instruction(address, after + 1);
    }
  }
  return has_start && found->count > 0 &&
         found->items[found->count - 1].address + LONGEST_INSTRUCTION < end;
}

static size_t index_of(const function *code, uint64_t address) {
  size_t at = 0;
  while (at < code->count && code->items[at].address != address) {
    at++;
  }
  return at;
}

/* Another call of the same function as at the place counts as the place. */
static bool gets_past(const function *code, size_t at) {
  const instruction *place = &code->items[code->place];
  for (; at < code->count && at != code->place && !code->items[at].visited; at++) {
    instruction *next = &code->items[at];
    next->visited = true;
    if (next->effect == BRANCHES || next->effect == JUMPS) {
      size_t target = index_of(code, next->target);
      if (target == code->count || gets_past(code, target)) {
        return true;
      }
    }
    bool alike = next->effect == CALLS && next->target != 0 && next->target == place->target;
    if (alike || next->effect == JUMPS || next->effect == STOPS || next->effect == RETURNS) {
      return next->effect == RETURNS;
    }
  }
  return false;
}

fk_flow fk_flow_at(const char *listing, uint64_t place, uint64_t end) {
  function code = {0};
  fk_flow flow = FK_FLOW_AVOIDABLE;
  if (read_function(listing, place, end, &code)) {
    flow = FK_FLOW_NO_RETURN; /* instrumented code has no tail calls */
    for (size_t i = 0; i < code.count; i++) {
      flow = code.items[i].effect == RETURNS ? FK_FLOW_UNAVOIDABLE : flow;
    }
    flow = flow == FK_FLOW_UNAVOIDABLE && gets_past(&code, 0) ? FK_FLOW_AVOIDABLE : flow;
  }
  free(code.items);
  return flow;
}
