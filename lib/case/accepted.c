#include "case/case.h"
#include "run/bug.h"
#include "run/signals.h"
#include "target/inputs.h"

/* The member "accepted" of a record, as DiscoverRegressions.cmake writes it down. */
typedef struct acceptance {
  char *input;
  char *reason;
  char *inject;
  fk_bug bug;
} acceptance;

static const fk_field acceptance_fields[] = {
    {"input", FK_FIELD_TEXT, offsetof(acceptance, input)},
    {"reason", FK_FIELD_TEXT, offsetof(acceptance, reason)},
    {"inject", FK_FIELD_TEXT, offsetof(acceptance, inject)},
    {"kind", FK_FIELD_TEXT, offsetof(acceptance, bug.kind)},
    {"functions", FK_FIELD_LIST, offsetof(acceptance, bug.functions)},
    {"check", FK_FIELD_TEXT, offsetof(acceptance, bug.check)},
    {"quote", FK_FIELD_LIST, offsetof(acceptance, bug.quote)},
    {NULL, FK_FIELD_TEXT, 0}};

/* A record does not say which calls led to the faulty line, but its input shows that. */
static bool fails_like(const fk_case *self, const fk_runner *failed, const fk_instrumented *tree,
                       const char *input) {
  FK_STRINGS(paths);
  FK_RUNNER(runner);
  if (fk_faulty_place(&failed->outcome.failure) == NULL ||
      failed->outcome.failure.injection.kind != 0 ||
      (self->path != NULL && fk_equal(fk_base_name(self->path), input))) {
    return true;
  }
  fk_inputs_if_any(self->target.corpus, &paths);
  fk_case_init_runner(self, &runner, failed->target, tree);
  for (size_t i = 0; i < paths.count; i++) {
    if (fk_equal(fk_base_name(paths.items[i]), input)) {
      return fk_run_file(&runner, paths.items[i]) == FK_INPUT_FAILED &&
             fk_failure_same(&runner.outcome.failure, &failed->outcome.failure);
    }
  }
  return false;
}

/* Returns the line that excuses the runner's failure by one of `manifests`, or NULL. */
static char *find_excuse_in(const fk_case *self, const fk_strings *manifests,
                            const fk_runner *runner, const fk_instrumented *tree) {
  const fk_outcome *outcome = &runner->outcome;
  bool by_clang = tree == NULL || fk_starts_with(tree->compiler, "Clang");
  char *line = NULL;
  for (size_t i = 0; line == NULL && outcome->status == FK_INPUT_FAILED && i < manifests->count;
       i++) {
    acceptance each = {0};
    /* Another compiler has other frames. */
    if (fk_manifest_load(manifests->items[i], acceptance_fields, &each, FK_IGNORED) &&
        fk_inject_named(each.inject) == outcome->failure.injection.kind &&
        (by_clang ? fk_bug_matches : fk_bug_is_at_fault)(&each.bug, &outcome->failure) &&
        fails_like(self, runner, tree, each.input)) {
      line = fk_format("SKIP %s: the %s of %s is accepted: %s", self->test, each.bug.kind,
                       each.input, each.reason);
    }
    fk_manifest_free(acceptance_fields, &each);
  }
  return line;
}

bool fk_case_is_accepted(fk_case *self, const fk_runner *runner, const fk_instrumented *tree) {
  FK_AUTO char *line = find_excuse_in(self, &self->accepted, runner, tree);
  if (line != NULL) {
    fk_strings_add_once(&self->excuses, line);
  }
  return line != NULL && fk_interrupts() == 0;
}

bool fk_case_knows(const fk_case *self, const fk_runner *runner, const fk_instrumented *tree) {
  FK_AUTO char *line = find_excuse_in(self, &self->known, runner, tree);
  return line != NULL && runner->outcome.failure.injection.kind != 0;
}
