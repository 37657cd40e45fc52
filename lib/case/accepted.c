#include "case/case.h"
#include "run/bug.h"
#include "run/signals.h"

/* The member "accepted" of a record, as DiscoverRegressions.cmake writes it down. */
typedef struct acceptance {
  char *input;
  char *reason;
  fk_bug bug;
} acceptance;

static const fk_field acceptance_fields[] = {
    {"input", FK_FIELD_TEXT, offsetof(acceptance, input)},
    {"reason", FK_FIELD_TEXT, offsetof(acceptance, reason)},
    {"kind", FK_FIELD_TEXT, offsetof(acceptance, bug.kind)},
    {"functions", FK_FIELD_LIST, offsetof(acceptance, bug.functions)},
    {"quote", FK_FIELD_LIST, offsetof(acceptance, bug.quote)},
    {NULL, FK_FIELD_TEXT, 0}};

bool fk_case_is_accepted(fk_case *self, const fk_outcome *outcome, const fk_instrumented *tree) {
  bool by_clang = tree == NULL || fk_starts_with(tree->compiler, "Clang");
  bool found = false;
  for (size_t i = 0; !found && outcome->status == FK_INPUT_FAILED && i < self->accepted.count;
       i++) {
    acceptance each = {0};
    /* Another compiler has other frames. */
    found = fk_manifest_load(self->accepted.items[i], acceptance_fields, &each, FK_IGNORED) &&
            (by_clang ? fk_bug_matches : fk_bug_is_at_fault)(&each.bug, &outcome->failure);
    if (found) {
      FK_AUTO char *line = fk_format("SKIP %s: the %s of %s is accepted: %s", self->test,
                                     each.bug.kind, each.input, each.reason);
      fk_strings_add_once(&self->excuses, line);
    }
    fk_manifest_free(acceptance_fields, &each);
  }
  return found && fk_interrupts() == 0;
}
