#include "engines/symbolizer.h"
#include "core/flow.h"
#include "os/command.h"
#include "os/files.h"
#include "run/signals.h"

#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
  ANSWER_ALLOWANCE_MS = 60000,
  MAX_ANSWER = 1024 * 1024,
  TIMEOUT_SAMPLES = 16,
  MOST_CALLS = 10,
  FEWEST_HELPERS_OF_A_FAULT = 3, /* fewer are rather accessors, and leave room in a signature */
  LONGEST_HELPER = 8192          /* bytes of code */
};

static bool start(fk_symbolizer *symbolizer) {
  FK_STRINGS(arguments);
  FK_STRINGS(environment);
  int ends[2];
  if (pipe2(ends, O_CLOEXEC) != 0) {
    return false;
  }
  fk_strings_add(&arguments, symbolizer->path);
  fk_strings_add(&environment, "DEBUGINFOD_URLS");
  fk_strings_add(&environment, "LLVM_SYMBOLIZER_OPTS");
  fk_launch launch = {
      .arguments = &arguments, .environment = &environment, .input = ends[0], .drop_errors = true};
  bool started = fk_process_start(&symbolizer->process, &launch, FK_IGNORED);
  close(ends[0]);
  symbolizer->requests = ends[1];
  if (!started) {
    close(ends[1]);
  }
  return started;
}

static void request(const fk_symbolizer *symbolizer, const char *module, const char *offset) {
  char quote = strchr(module, '"') != NULL ? '\'' : '"';
  dprintf(symbolizer->requests, "%c%s%c %s\n", quote, module, quote, offset);
}

/* The answer is two lines, function and place, for each inlined frame, and then an empty line. */
static bool read_answer(fk_symbolizer *symbolizer, fk_bytes *answer) {
  uint64_t deadline = fk_now_ms() + ANSWER_ALLOWANCE_MS;
  fk_bytes_free(answer);
  while (!fk_ends_with(fk_bytes_text(answer), "\n\n")) {
    char chunk[4096];
    struct pollfd fds[1] = {{symbolizer->process.output, POLLIN, 0}};
    if (symbolizer->process.output < 0 || fk_now_ms() > deadline || answer->size > MAX_ANSWER) {
      return false;
    }
    poll(fds, 1, 100); /* not fk_wait(), whose other work may need an answer too */
    fk_bytes_add(answer, chunk, fk_process_read(&symbolizer->process, chunk, sizeof chunk));
  }
  return true;
}

void fk_symbolizer_warm_up(fk_symbolizer *symbolizer, const char *module) {
  if (symbolizer->process.id == 0 && start(symbolizer)) {
    request(symbolizer, module, "0x0");
    symbolizer->warming_up = true;
  }
}

static bool ask(fk_symbolizer *symbolizer, const char *module, const char *offset,
                fk_bytes *answer) {
  if ((symbolizer->process.id == 0 && !start(symbolizer)) ||
      (symbolizer->warming_up && !read_answer(symbolizer, answer))) {
    return false;
  }
  symbolizer->warming_up = false;
  request(symbolizer, module, offset);
  return read_answer(symbolizer, answer);
}

static const char *look_up(fk_symbolizer *symbolizer, const char *frame) {
  if (json_object_get(symbolizer->answers, frame) == NULL && !symbolizer->broken) {
    const char *plus = strrchr(frame, '+');
    FK_AUTO char *module = fk_copy_n(frame, (size_t)(plus - frame));
    FK_BYTES(answer);
    symbolizer->broken = !ask(symbolizer, module, plus + 1, &answer);
    symbolizer->answers = symbolizer->answers != NULL ? symbolizer->answers : json_object();
    json_object_set_new_nocheck(symbolizer->answers, frame,
                                json_string_nocheck(fk_bytes_text(&answer)));
  }
  return fk_json_get_text(symbolizer->answers, frame);
}

void fk_symbolize_frame(fk_symbolizer *symbolizer, const char *frame, fk_stack *stack) {
  FK_AUTO char *answer = fk_copy(look_up(symbolizer, frame));
  char *rest = answer;
  while (rest != NULL && rest[0] != '\n' && rest[0] != '\0') {
    const char *function = strsep(&rest, "\n");
    char *place = strsep(&rest, "\n");
    char *column = place != NULL ? strrchr(place, ':') : NULL;
    if (column != NULL) {
      *column = '\0';
      fk_stack_add(stack, function, place);
    }
  }
}

char *fk_llvm_tool(const fk_symbolizer *symbolizer, const char *name) {
  FK_AUTO char *real = fk_real_path(symbolizer->path);
  FK_AUTO char *folder = fk_parent_path(real);
  return fk_format("%s/%s", folder, name);
}

static fk_flow flow_at(fk_symbolizer *symbolizer, const char *frame) {
  symbolizer->flows = symbolizer->flows != NULL ? symbolizer->flows : json_object();
  if (json_object_get(symbolizer->flows, frame) == NULL) {
    const char *plus = strrchr(frame, '+');
    uint64_t place = strtoull(plus + 1, NULL, 16);
    FK_COMMAND(objdump);
    objdump.parsed = true;
    objdump.interrupts = INT_MAX;
    fk_strings_adopt(&objdump.arguments, fk_llvm_tool(symbolizer, "llvm-objdump"));
    fk_command_add(&objdump, "-d", "--no-show-raw-insn", NULL);
    fk_strings_printf(&objdump.arguments, "--start-address=%" PRIu64,
                      place - FK_MIN(place, (uint64_t)LONGEST_HELPER));
    fk_strings_printf(&objdump.arguments, "--stop-address=%" PRIu64, place + LONGEST_HELPER);
    fk_strings_adopt(&objdump.arguments, fk_copy_n(frame, (size_t)(plus - frame)));
    fk_command_run(&objdump, FK_IGNORED); /* on an error, no function is a helper */
    json_object_set_new_nocheck(
        symbolizer->flows, frame,
        json_integer(fk_flow_at(objdump.output.data, place, place + LONGEST_HELPER)));
  }
  return (fk_flow)fk_json_get_count(symbolizer->flows, frame);
}

/* The calls on a stack, each with the frames that are inlined in it. */
typedef struct calls {
  const char *raw[MOST_CALLS];
  size_t ends[MOST_CALLS]; /* in the stack */
  size_t count;
} calls;

/* A helper stops the program whenever it is called, or is called by a function that never returns.
 * The outermost call is no helper: somebody has decided. Returns the first that is none. */
static size_t skip_helpers(fk_symbolizer *symbolizer, const calls *on, fk_stack_end end) {
  size_t helpers = 0;
  for (size_t i = 0; i + 1 < on->count && (end != FK_END_FAULT || i == helpers); i++) {
    fk_flow flow = flow_at(symbolizer, on->raw[i]);
    helpers = flow == FK_FLOW_NO_RETURN || (flow == FK_FLOW_UNAVOIDABLE && i == helpers) ? i + 1
                                                                                         : helpers;
  }
  return end == FK_END_FAULT && helpers < FEWEST_HELPERS_OF_A_FAULT ? 0 : helpers;
}

static void mark_helper(fk_stack *stack, const calls *on, size_t call) {
  for (size_t i = call > 0 ? on->ends[call - 1] : 0; i < FK_MIN(on->ends[call], (size_t)63); i++) {
    stack->helpers |= UINT64_C(1) << i;
  }
}

static void find_helpers(fk_symbolizer *symbolizer, const calls *on, fk_stack_end end,
                         fk_stack *stack) {
  size_t deciding = skip_helpers(symbolizer, on, end);
  if (deciding == 0 && end != FK_END_STOP) {
    return;
  }
  for (size_t i = 0; i + 1 < on->count; i++) {
    if (i < deciding || flow_at(symbolizer, on->raw[i]) != FK_FLOW_AVOIDABLE) {
      mark_helper(stack, on, i);
    }
  }
  /* The function that decides may be one like check(bool), so the line that asked it counts too. */
  size_t asking = deciding + 1;
  while (asking + 1 < on->count && flow_at(symbolizer, on->raw[asking]) != FK_FLOW_AVOIDABLE) {
    asking++;
  }
  stack->deciding = on->ends[FK_MIN(asking, on->count - 1)];
}

static void symbolize(void *symbolizer, const fk_strings *raw, fk_stack_end end, fk_stack *stack) {
  calls on = {.count = 0};
  for (size_t i = 0; i < raw->count; i++) {
    size_t before = stack->functions.count;
    fk_symbolize_frame(symbolizer, raw->items[i], stack);
    if (stack->functions.count > before && on.count < MOST_CALLS) {
      on.raw[on.count] = raw->items[i];
      on.ends[on.count++] = stack->functions.count;
    }
  }
  if (end >= FK_END_FAULT && on.count > 0) {
    find_helpers(symbolizer, &on, end, stack);
  }
}

void fk_runner_init_symbolized(fk_runner *runner, const fk_target *target,
                               fk_symbolizer *symbolizer) {
  fk_runner_init(runner, target);
  runner->stacks = (fk_stacks){.raw = true, .symbolizer = symbolizer->path};
  runner->namer = (fk_frame_namer){.name = symbolize, .context = symbolizer};
  runner->samples = TIMEOUT_SAMPLES;
}

void fk_symbolizer_free(fk_symbolizer *symbolizer) {
  if (symbolizer->process.id != 0) {
    close(symbolizer->requests);
    fk_process_finish(&symbolizer->process, NULL);
  }
  json_decref(symbolizer->answers);
  json_decref(symbolizer->flows);
  symbolizer->answers = symbolizer->flows = NULL;
}
