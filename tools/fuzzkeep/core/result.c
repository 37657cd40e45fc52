#include "core/result.h"

#include <stdlib.h>

enum {
  MANY_EXECUTIONS = 100000,
  LONG_RUN_MS = 10000
};

const char *fk_finding_state_word(fk_finding_state state) {
  static const char *const words[] = {[FK_FINDING_SAVED] = "saved",
                                      [FK_FINDING_KNOWN] = "known",
                                      [FK_FINDING_ACCEPTED] = "accepted",
                                      [FK_FINDING_SEED] = "seed",
                                      [FK_FINDING_UNSAVED] = "unsaved",
                                      [FK_FINDING_UNCONFIRMED] = "unconfirmed",
                                      [FK_FINDING_NOT_REPRODUCIBLE] = "not-reproducible"};
  return words[state];
}

bool fk_finding_reproducible(const fk_finding *finding) {
  return finding->state != FK_FINDING_UNCONFIRMED && finding->state != FK_FINDING_NOT_REPRODUCIBLE;
}

size_t fk_count_findings(const fk_target_result *target, fk_finding_state state) {
  size_t count = 0;
  for (size_t i = 0; i < target->finding_count; i++) {
    count += target->findings[i].state == state;
  }
  return count;
}

bool fk_was_growing(const fk_target_result *target) {
  return target->grew_at > target->executions - target->executions / 4;
}

bool fk_was_stuck(const fk_target_result *target) {
  bool long_run = target->executions >= MANY_EXECUTIONS || target->worker_ms >= LONG_RUN_MS;
  return long_run && target->grew_at < target->executions / 2 &&
         target->reach.edges < target->reach.all_edges;
}

fk_engine_result *fk_engine_result_of(fk_target_result *target, const char *name) {
  for (size_t i = 0; i < target->engine_count; i++) {
    if (fk_equal(target->engines[i].name, name)) {
      return &target->engines[i];
    }
  }
  fk_engine_result *added = FK_APPEND(target->engines, target->engine_count);
  added->name = name;
  return added;
}

fk_finding *fk_result_add_finding(fk_target_result *target) {
  return FK_APPEND(target->findings, target->finding_count);
}

fk_target_result *fk_result_add_target(fk_result *result, const char *name) {
  fk_target_result *target = FK_APPEND(result->targets, result->target_count);
  target->name = fk_copy(name);
  return target;
}

fk_step *fk_result_add_step(fk_result *result, const char *name) {
  fk_step *step = FK_APPEND(result->steps, result->step_count);
  step->name = fk_copy(name);
  return step;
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
  fk_strings_free(&finding->more_inputs);
  free(finding->file);
  free(finding->test);
  free(finding->reason);
  free(finding->record);
  free(finding->log);
  free(finding->rerun);
  free(finding->debug);
  free(finding->advice);
}

static void free_place(fk_place *place) {
  free(place->file);
  free(place->function);
}

void fk_result_drop_targets(fk_result *result) {
  for (size_t i = 0; i < result->target_count; i++) {
    fk_target_result *target = &result->targets[i];
    for (size_t j = 0; j < target->finding_count; j++) {
      free_finding(&target->findings[j]);
    }
    for (size_t j = 0; j < target->other_count; j++) {
      free_finding(&target->others[j]);
    }
    for (size_t j = 0; j < target->blocker_count; j++) {
      free_place(&target->blockers[j].place);
      free(target->blockers[j].source);
      free(target->blockers[j].advice);
    }
    free(target->blockers);
    free(target->findings);
    free(target->others);
    free(target->engines);
    free(target->name);
    free(target->log);
    free(target->since_last);
    fk_strings_free(&target->sanitizers);
    fk_strings_free(&target->warnings);
    fk_strings_free(&target->limits);
    fk_strings_free(&target->checks_off);
  }
  free(result->targets);
  result->targets = NULL;
  result->target_count = 0;
}

void fk_result_free(fk_result *result) {
  fk_result_drop_targets(result);
  for (size_t i = 0; i < result->unreached_count; i++) {
    free_place(&result->unreached[i].place);
  }
  for (size_t i = 0; i < result->changed_count; i++) {
    free_place(&result->changed[i].place);
  }
  for (size_t i = 0; i < result->step_count; i++) {
    free(result->steps[i].name);
    fk_strings_free(&result->steps[i].evidence);
  }
  free(result->steps);
  free(result->root);
  free(result->unreached);
  free(result->base);
  free(result->changed);
  free(result->commit);
  fk_strings_free(&result->candidates);
  fk_strings_free(&result->unaffected);
  *result = (fk_result){0};
}
