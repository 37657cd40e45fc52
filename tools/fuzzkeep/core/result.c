#include "core/result.h"

#include <stdlib.h>

const char *fk_finding_state_word(fk_finding_state state) {
  static const char *const words[] = {[FK_FINDING_SAVED] = "saved",
                                      [FK_FINDING_KNOWN] = "known",
                                      [FK_FINDING_SEED] = "seed",
                                      [FK_FINDING_UNSAVED] = "unsaved",
                                      [FK_FINDING_UNCONFIRMED] = "unconfirmed",
                                      [FK_FINDING_NOT_REPRODUCIBLE] = "not-reproducible"};
  return words[state];
}

bool fk_finding_reproducible(const fk_finding *finding) {
  return finding->state != FK_FINDING_UNCONFIRMED && finding->state != FK_FINDING_NOT_REPRODUCIBLE;
}

bool fk_was_growing(const fk_target_result *target) {
  return target->grew_at > target->executions - target->executions / 4;
}

fk_finding *fk_result_add_finding(fk_target_result *target) {
  target->findings = fk_resize(target->findings, target->finding_count + 1, sizeof(fk_finding));
  target->findings[target->finding_count] = (fk_finding){0};
  return &target->findings[target->finding_count++];
}

fk_target_result *fk_result_add_target(fk_result *result, const char *name) {
  result->targets = fk_resize(result->targets, result->target_count + 1, sizeof(fk_target_result));
  result->targets[result->target_count] = (fk_target_result){.name = fk_copy(name)};
  return &result->targets[result->target_count++];
}

fk_step *fk_result_add_step(fk_result *result, const char *name) {
  result->steps = fk_resize(result->steps, result->step_count + 1, sizeof(fk_step));
  result->steps[result->step_count] = (fk_step){.name = fk_copy(name)};
  return &result->steps[result->step_count++];
}

/* `own` is what the run had concluded before its parts were counted. */
static void include_part(fk_result *result, const fk_conclusion *own, const char *name,
                         fk_conclusion *part) {
  if (part->verdict == FK_UNDECIDED) {
    bool explained = own->verdict == FK_INCONCLUSIVE || own->verdict == FK_BLOCKED;
    fk_conclude(part, explained ? own->verdict : FK_INCONCLUSIVE, "%s",
                explained ? own->reason.text : "it did not run");
  }
  size_t parts = result->target_count + result->step_count;
  if (part->verdict == FK_PASS && parts > 1) {
    fk_conclude(&result->conclusion, FK_PASS, "all %zu %s passed", parts,
                result->step_count > 0 ? "parts" : "targets");
  }
  fk_conclude(&result->conclusion, part->verdict, "%s: %s", name, part->reason.text);
}

void fk_result_conclude(fk_result *result) {
  fk_conclusion own = result->conclusion;
  for (size_t i = 0; i < result->target_count; i++) {
    include_part(result, &own, result->targets[i].name, &result->targets[i].conclusion);
  }
  for (size_t i = 0; i < result->step_count; i++) {
    include_part(result, &own, result->steps[i].name, &result->steps[i].conclusion);
  }
  if (result->conclusion.verdict == FK_UNDECIDED) {
    fk_conclude(&result->conclusion, FK_INCONCLUSIVE, "there was nothing to run");
  }
}

static void free_finding(fk_finding *finding) {
  fk_failure_free(&finding->failure);
  fk_bytes_free(&finding->input);
  fk_strings_free(&finding->values);
  free(finding->file);
  free(finding->record);
  free(finding->log);
  free(finding->rerun);
  free(finding->advice);
}

void fk_result_free(fk_result *result) {
  for (size_t i = 0; i < result->target_count; i++) {
    fk_target_result *target = &result->targets[i];
    for (size_t j = 0; j < target->finding_count; j++) {
      free_finding(&target->findings[j]);
    }
    free(target->findings);
    free(target->name);
    free(target->log);
    fk_strings_free(&target->sanitizers);
    fk_strings_free(&target->warnings);
    fk_strings_free(&target->limits);
    fk_strings_free(&target->checks_off);
  }
  for (size_t i = 0; i < result->step_count; i++) {
    free(result->steps[i].name);
    fk_strings_free(&result->steps[i].evidence);
  }
  free(result->targets);
  free(result->steps);
  *result = (fk_result){0};
}
