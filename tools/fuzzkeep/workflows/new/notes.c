#include "workflows/new/notes.h"
#include "core/commands.h"
#include "output/console.h"

#include <string.h>

#define WHOSE_FAULT "; that is a bug, or the harness breaks a rule of the library"

const char *fk_fault_of(const fk_candidate *candidate) {
  const fk_trial *trial = &candidate->trial;
  return trial->grade == FK_UNTRIED  ? "was not tried"
         : trial->grade == FK_PASSES ? "reaches nothing that depends on the input"
                                     : trial->why;
}

void fk_list_todo(const fk_candidate *candidate, fk_strings *todo) {
  const fk_trial *trial = &candidate->trial;
  FK_DRAFT draft = {0};
  if (fk_is_ready(candidate)) {
    return;
  }
  if (candidate->function != NULL) {
    fk_write_draft(candidate, &candidate->outline, 0, &draft);
    fk_strings_add_all(todo, &draft.open);
    fk_strings_add_all(todo, &draft.nulls);
  }
  if (trial->grade != FK_UNBUILT || draft.open.count == 0) {
    fk_strings_printf(todo, "it %s%s", fk_fault_of(candidate),
                      trial->grade == FK_DANGEROUS ? "; make sure that no input can make it do so"
                      : trial->grade == FK_PASSES  ? "; add the calls that read that"
                      : trial->grade >= FK_CRASHES ? WHOSE_FAULT
                                                   : "");
  }
  for (char *at = todo->count > 0 ? todo->items[todo->count - 1] : ""; *at != '\0'; at++) {
    if (strchr("\"\\", *at) != NULL || (uint8_t)*at < ' ') { /* it goes into a string */
      *at = '\'';
    }
  }
}

void fk_add_dropped_notes(const fk_candidate *candidate, fk_draft *draft) {
  const char *word = NULL;
  json_t *why = NULL;
  FK_BYTES(code);
  fk_draft_print(draft, &(fk_strings){0}, &code);
  json_object_foreach(candidate->dropped, word, why) {
    if (!fk_contains(code.data, word)) {
      FK_AUTO char *text = fk_replace_all(json_string_value(why), "*/", "* /");
      fk_strings_printf(&draft->notes, "it leaves out %s, with which it %s" WHOSE_FAULT, word,
                        text);
    }
  }
}

static void say_costly(const fk_strings *samples) {
  FK_AUTO char *more = fk_format(" and %zu more", samples->count - 1);
  fk_say("  note: %s%s took a trial too much time or memory for a seed; that may be a bug",
         fk_shown_path(samples->items[0]), samples->count > 1 ? more : "");
}

/* A green target must not be taken for a test of what it never enters. */
void fk_say_unreached(const fk_candidates *candidates, const fk_candidate *chosen,
                      const char *subject) {
  json_auto_t *reached = fk_reached_by(chosen->library->graph, &chosen->trial);
  const fk_candidate *largest = NULL;
  size_t most = chosen->trial.code_size;
  for (const fk_candidate *each = candidates->items; each < candidates->items + candidates->count;
       each++) {
    if (each->function == NULL || each->covered ||
        each->function->hints & (FK_HINT_WRITES | FK_HINT_PRIVATE | FK_HINT_BUNDLED)) {
      continue;
    }
    size_t size = fk_size_beyond(each->library->graph, each->function->symbol, reached);
    largest = size > most ? each : largest;
    most = FK_MAX(most, size);
  }
  if (largest != NULL) {
    const char *why = largest->trial.why;
    fk_say("%s does not reach %s(), which leads to more code%s%s", subject,
           largest->function->qualified, why[0] != '\0' ? "; the best draft for that " : "", why);
  }
}

void fk_say_notes(const fk_candidates *candidates, const fk_candidate *candidate,
                  const fk_trial *sampled, const char *source) {
  if (candidate->trial.grade != FK_PASSES) {
    fk_say("  note: %s %s%s", fk_shown_path(source), candidate->trial.why,
           candidate->trial.grade >= FK_UNUSABLE ? WHOSE_FAULT : "");
  }
  if (sampled->costly.count > 0) {
    say_costly(&sampled->costly);
  }
  if (candidate->function != NULL) {
    fk_say_unreached(candidates, candidate, "  note: it");
  }
}
