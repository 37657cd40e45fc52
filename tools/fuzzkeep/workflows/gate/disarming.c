#include "run/signals.h"
#include "store/corpus.h"
#include "store/git.h"
#include "target/inputs.h"
#include "workflows/gate/comparison.h"
#include "workflows/gate/transplant.h"

/* The path of a harness file of HEAD from the top of the repository, or NULL if it is outside. */
static char *harness_file(const fk_commits *commits, const fk_session_target *target,
                          size_t index) {
  FK_AUTO char *real = fk_real_path(target->normal.harness_files.items[index]);
  return fk_path_within(commits->head->checkout, real)
             ? fk_copy(fk_path_below(commits->head->checkout, real))
             : NULL;
}

bool fk_harness_differs(const fk_commits *commits, const fk_session_target *target) {
  bool differs = false;
  for (size_t i = 0; i < target->normal.harness_files.count; i++) {
    FK_AUTO char *file = harness_file(commits, target, i);
    differs =
        differs || (file != NULL && !fk_git(commits->head->top, NULL, FK_IGNORED, "diff", "--quiet",
                                            "--no-ext-diff", commits->base.copy->commit,
                                            commits->head->commit, "--", file, NULL));
  }
  return differs;
}

/* Then a change of the harness is the fix. But where it checks what a library does, that is at
 * fault. */
static bool is_in_harness(const fk_commits *commits, const fk_failure *failure) {
  const fk_session_target *target = commits->base.target;
  const fk_strings *places = &failure->stack.places;
  const char *place = places->count > 0 ? places->items[fk_faulty_frame(failure)] : "";
  bool checks = fk_failure_is(failure, FK_KIND_ASSERTION) || fk_failure_is(failure, "abort") ||
                fk_failure_is(failure, "trap");
  bool inside = false;
  for (size_t i = 0; i < target->normal.harness_files.count; i++) {
    FK_AUTO char *start = fk_format("%s:", target->normal.harness_files.items[i]);
    inside = inside || fk_starts_with(place, start);
  }
  bool has_library = target->instrumented.linked_targets.count > 1;
  return (inside && !(checks && has_library)) || (places->count == 0 && !has_library);
}

static fk_input_status try_on_base(fk_commits *commits, const fk_session_target *target,
                                   const char *path, fk_error *what) {
  FK_BYTES(input);
  json_auto_t *record = fk_record_load(target->normal.corpus, path, FK_IGNORED);
  return fk_input_read(path, &input, what)
             ? fk_run_on_base(&commits->base, target->name, record, &input, what)
             : FK_INPUT_NOT_RUN;
}

void fk_check_disarming(fk_commits *commits, fk_session_target *target) {
  const fk_target_result *result = target->result;
  const fk_clean_copy *base = commits->base.copy;
  FK_STRINGS(tests); /* that fail on the base, and pass on HEAD */
  fk_error what;
  for (size_t i = 0; i < result->other_count && fk_interrupts() == 0; i++) {
    if (try_on_base(commits, target, result->others[i].file, &what) == FK_INPUT_FAILED &&
        !is_in_harness(commits, &commits->base.failure)) {
      fk_strings_add(&tests, result->others[i].test);
    }
  }
  if (tests.count == 0) {
    return;
  }
  FK_AUTO char *folder = fk_format("%s/harness", base->folder);
  fk_clean_copy copy = fk_copy_in(base->outer, base->top, base->commit, folder);
  fk_commits mixed = {commits->head, {.copy = &copy, .checked_out = true}, commits->step};
  if (!fk_check_out_with_harness(&copy, commits->head->checkout, target, &what)) {
    fk_conclude_obstacle(&commits->step->conclusion, what.text);
    fk_strings_free(&tests);
  }
  for (size_t i = 0; i < tests.count && fk_interrupts() == 0; i++) {
    FK_AUTO char *path = fk_target_input_path(&target->normal, tests.items[i]);
    fk_input_status status = try_on_base(&mixed, target, path, &what);
    if (status == FK_INPUT_PASSED) {
      fk_strings_printf(&commits->step->evidence,
                        "disarmed: %s: it passes on the base too with HEAD's harness. Import an "
                        "input that shows the bug now, and retire this one",
                        tests.items[i]);
      fk_conclude(&commits->step->conclusion, FK_FAIL,
                  "the change to the harness alone makes a regression stop failing: %s",
                  tests.items[i]);
    } else if (status == FK_INPUT_NOT_RUN) {
      fk_strings_printf(&commits->step->evidence, "not compared: %s: with HEAD's harness, %s",
                        tests.items[i], what.text);
    }
  }
  fk_base_leave(&mixed.base);
  fk_remove(copy.folder);
  fk_copy_free(&copy);
}
