#include "workflows/coverage/calls.h"
#include "core/words.h"
#include "os/command.h"
#include "os/files.h"
#include "output/console.h"

#include <stdlib.h>
#include <string.h>

enum {
  DUMP_MS = 600000,
  FLAGS_SIZE = 7 /* of the column of flags in a symbol table */
};

typedef struct reader {
  json_t *graph;
  const char *object;
  json_t *keys; /* by the name of each section and symbol that the object defines */
  json_t *node; /* of the section that is being read, or NULL */
  json_int_t line;
} reader;

/* "<address> <flags> <section>\t<size> [.hidden] <name>" */
static void read_symbol(reader *self, char *line) {
  char *flags = strchr(line, ' ');
  char *name = strchr(line, '\t');
  if (flags == NULL || name == NULL || name - ++flags <= FLAGS_SIZE) {
    return;
  }
  *name = '\0';
  const char *section = flags + FLAGS_SIZE + 1;
  uint64_t size = strtoull(name + 1, &name, 16);
  if (!fk_is_one_of(section, ".text* .data* .rodata*") || *name == '\0') {
    return;
  }
  FK_AUTO char *key = fk_format("%s\n%s", self->object, section);
  json_t *node = fk_json_member(self->graph, key, json_object);
  const char *symbol = strrchr(name, ' ') + 1;
  bool global = flags[0] != 'l';
  json_object_set_new_nocheck(self->keys, section, json_string_nocheck(key));
  json_object_set_new_nocheck(self->keys, symbol, json_string_nocheck(global ? symbol : key));
  if (global && !fk_set_has(self->graph, symbol)) {
    json_object_set_nocheck(self->graph, symbol, node);
  }
  if (flags[FLAGS_SIZE - 1] == 'F') {
    json_object_set_new(node, "name", fk_json_text(symbol));
    json_object_set_new(node, "size", fk_json_count(size));
    json_object_set_new(node, "object", json_string_nocheck(self->object));
    json_object_set_new(node, "exported", json_boolean(flags[0] == 'g'));
    json_object_set_new(node, "hidden", json_boolean(fk_starts_with(name, " .hidden ")));
  }
}

/* "<offset> <type> <symbol>[+-0x<addend>]" */
static const char *key_in_relocation(const reader *self, char *line) {
  char *symbol = line + strlen(line);
  while (symbol > line && symbol[-1] != ' ' && symbol[-1] != '\t') {
    symbol--;
  }
  symbol[strcspn(symbol, "+-")] = '\0';
  const char *key = json_string_value(json_object_get(self->keys, symbol));
  return key != NULL ? key : fk_is_one_of(symbol, ".* __prof* __sanitizer_cov*") ? NULL : symbol;
}

static void enter_section(reader *self, char *name, const char *end) {
  name[strcspn(name, end)] = '\0';
  const char *key = json_string_value(json_object_get(self->keys, name));
  self->node = key != NULL ? json_object_get(self->graph, key) : NULL;
  self->line = 0;
}

static void read_table_line(reader *self, char *line) {
  static const char heading[] = "RELOCATION RECORDS FOR [";
  if (fk_starts_with(line, heading)) {
    enter_section(self, line + strlen(heading), "]");
  } else if (strchr(line, '\t') != NULL) {
    read_symbol(self, line);
  } else if (self->node != NULL && fk_contains(line, " R_")) {
    const char *key = key_in_relocation(self, line);
    if (key != NULL) {
      fk_set_add(fk_json_member(self->node, "uses", json_object), key);
    }
  }
}

static void read_code_line(reader *self, char *line) {
  static const char heading[] = "Disassembly of section ";
  if (fk_starts_with(line, heading)) {
    enter_section(self, line + strlen(heading), ":");
  } else if (line[0] == ';' && strchr(line, ':') != NULL) {
    self->line = strtol(strrchr(line, ':') + 1, NULL, 10);
  } else if (self->node != NULL && fk_contains(line, " R_")) {
    const char *key = key_in_relocation(self, line);
    if (key != NULL) {
      json_array_append_new(fk_json_member(self->node, "calls", json_array),
                            json_pack("[I, o]", self->line, json_string_nocheck(key)));
    }
  }
}

static bool read_dump(reader *self, const char *objdump, const char *what,
                      void (*read_line)(reader *, char *), fk_error *error) {
  FK_COMMAND(dump);
  fk_command_add(&dump, objdump, what, "-r", "--no-show-raw-insn", self->object, NULL);
  dump.parsed = true;
  dump.timeout_ms = DUMP_MS;
  if (!fk_command_run(&dump, error)) {
    return fk_fail(error, "cannot read %s: %s; that tool is in the package llvm", self->object,
                   error->text);
  }
  self->node = NULL;
  for (char *rest = dump.output.data; rest != NULL;) {
    read_line(self, strsep(&rest, "\n"));
  }
  return true;
}

bool fk_calls_add(json_t *graph, const char *objdump, const char *object, fk_call_detail detail,
                  fk_error *error) {
  json_auto_t *keys = json_object();
  reader self = {graph, object, keys, NULL, 0};
  return read_dump(&self, objdump, "-t", read_table_line, error) &&
         (detail == FK_WITHOUT_LINES || read_dump(&self, objdump, "-dl", read_code_line, error));
}

bool fk_calls_add_new(json_t *graph, json_t *read, const char *objdump, const fk_strings *objects,
                      fk_call_detail detail, fk_error *error) {
  for (size_t i = 0; i < objects->count; i++) {
    fk_show_progress("reading object %zu of %zu", i + 1, objects->count);
    if (fk_exists(objects->items[i]) && fk_set_add(read, objects->items[i]) &&
        !fk_calls_add(graph, objdump, objects->items[i], detail, error)) {
      return false;
    }
  }
  return true;
}

void fk_calls_reach(const json_t *graph, const char *key, json_t *reached) {
  FK_STRINGS(pending);
  if (fk_set_add(reached, key)) {
    fk_strings_add(&pending, key);
  }
  for (size_t i = 0; i < pending.count; i++) {
    const char *used = NULL;
    json_t *unused = NULL;
    json_object_foreach(json_object_get(json_object_get(graph, pending.items[i]), "uses"), used,
                        unused) {
      if (fk_set_add(reached, used)) {
        fk_strings_add(&pending, used);
      }
    }
  }
}
