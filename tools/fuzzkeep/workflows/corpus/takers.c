#include "workflows/corpus/takers.h"
#include "os/files.h"
#include "store/corpus.h"
#include "target/inputs.h"
#include "workflows/coverage/measure.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
  MOST_PROBES = 20,
  SHORTEST_PROBE = 16
};

typedef struct finder {
  const char *folder;
  const char *function;
  const char *demangler;
  fk_runner runner;
  fk_strings seen; /* the names of all functions that got a probe */
} finder;

/* The caller frees it. */
static char *name_of(const finder *self, const char *symbol) {
  FK_COMMAND(demangle);
  fk_command_add(&demangle, self->demangler, symbol, NULL);
  FK_AUTO char *name = fk_starts_with(symbol, "_Z") ? fk_command_answer(&demangle) : NULL;
  return name != NULL ? fk_copy_n(name, 1 + strcspn(name + 1, "(")) : fk_copy(symbol);
}

static bool is_meant(const finder *self, const char *name) {
  FK_AUTO char *bare = fk_copy_n(name, strcspn(name, "<["));
  FK_AUTO char *ending = fk_format("::%s", self->function);
  return fk_equal(bare, self->function) || fk_ends_with(bare, ending) || fk_ends_with(name, ending);
}

static void take_line(finder *self, const char *line, fk_takers *takers) {
  const fk_taker *first = takers->items;
  fk_taker taker = {0};
  int used = 0;
  // NOLINTNEXTLINE(cert-err34-c): capture/probe.c wrote these numbers
  sscanf(line, FK_TAKER_FORMAT "%n", FK_TAKER_MEMBERS(&taker), &used);
  FK_AUTO char *ending = fk_format(" %s\n", line + used);
  if (used == 0 || (size_t)taker.offset + taker.size > takers->probe.size ||
      takers->names.count == FK_MOST_TAKERS || fk_equal(line + used, "LLVMFuzzerTestOneInput") ||
      fk_contains(fk_bytes_text(&takers->wanted), ending)) {
    return;
  }
  FK_AUTO char *name = name_of(self, line + used);
  fk_strings_add_once(&self->seen, name);
  if ((self->function == NULL || is_meant(self, name)) &&
      (takers->names.count == 0 ||
       (taker.offset == first->offset && abs((int)(taker.size - first->size)) <= 1))) {
    takers->items[takers->names.count] = taker;
    fk_strings_add(&takers->names, name);
    fk_bytes_printf(&takers->wanted, "%s\n", line);
  }
}

/* It may fail after it has shown its calls. */
static bool try_probe(finder *self, fk_takers *takers, fk_error *error) {
  FK_AUTO char *probe = fk_format("%s/probe", self->folder);
  FK_AUTO char *answer = fk_format("%s/takers", self->folder);
  FK_BYTES(lines);
  if (!fk_write_file(probe, &takers->probe, FK_SCRATCH, error)) {
    return false;
  }
  fk_input_status status = fk_run_file(&self->runner, probe);
  fk_input_read(answer, &lines, FK_IGNORED);
  fk_remove(probe);
  fk_remove(answer);
  for (char *rest = lines.data; rest != NULL;) {
    take_line(self, strsep(&rest, "\n"), takers);
  }
  return status != FK_INPUT_NOT_RUN ||
         fk_fail(error, "in the build for capturing, %s", self->runner.outcome.description.text);
}

/* A harness may refuse arbitrary bytes, so its seeds are probes too. */
static bool try_probes(finder *self, const fk_target *target, fk_takers *takers, fk_error *error) {
  FK_STRINGS(seeds);
  fk_corpus_inputs(target, &seeds);
  for (uint64_t random = 1; takers->probe.size < 199;) {
    fk_bytes_printf(&takers->probe, "%c", (char)('a' + fk_random(&random) % 26));
  }
  bool ok = try_probe(self, takers, error);
  for (size_t i = 0, tried = 0;
       ok && takers->names.count == 0 && i < seeds.count && tried < MOST_PROBES; i++) {
    if (fk_input_read(seeds.items[i], &takers->probe, FK_IGNORED) &&
        takers->probe.size >= SHORTEST_PROBE && takers->probe.size <= FK_LARGEST_PROBE) {
      ok = try_probe(self, takers, error);
      tried++;
    }
  }
  return ok;
}

bool fk_find_takers(fk_session_target *target, const fk_instrumented *tree, const char *folder,
                    const char *function, fk_takers *takers, fk_error *error) {
  FK_AUTO char *demangler = fk_clang_tool(tree->clang, "llvm-cxxfilt");
  FK_TARGET(harness);
  finder self = {.folder = folder, .function = function, .demangler = demangler};
  if (!fk_target_load_instrumented(&target->normal, tree, &harness, error)) {
    return false;
  }
  fk_strings_printf(&harness.environment, FK_CAPTURE_FOLDER "=%s", folder);
  fk_runner_init(&self.runner, &harness);
  bool ok = try_probes(&self, &target->normal, takers, error);
  FK_AUTO char *seen = fk_strings_join(&self.seen, ", ");
  fk_runner_free(&self.runner);
  fk_strings_free(&self.seen);
  if (ok && takers->names.count == 0 && seen[0] != '\0') {
    return fk_fail(error, "the harness does not pass its input to %s, but to: %s", function, seen);
  }
  return ok && (takers->names.count > 0 ||
                fk_fail(error, "the harness passed its input to no function as bytes, a string or "
                               "a path, within six arguments. If it refuses most inputs, add a "
                               "seed that it accepts"));
}

void fk_takers_free(fk_takers *takers) {
  fk_bytes_free(&takers->probe);
  fk_bytes_free(&takers->wanted);
  fk_strings_free(&takers->names);
}
