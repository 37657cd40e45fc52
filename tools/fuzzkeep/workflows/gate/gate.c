#include "workflows/gate/gate.h"
#include "core/lines.h"
#include "output/console.h"
#include "run/signals.h"
#include "store/git.h"
#include "target/inputs.h"
#include "workflows/check/check.h"
#include "workflows/fuzz/campaign.h"
#include "workflows/gate/copy.h"
#include "workflows/gate/proof.h"
#include "workflows/gate/review.h"
#include "workflows/session/sanitizers.h"
#include "workflows/session/select.h"
#include "workflows/triage/replay.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
  DEFAULT_MS_A_TARGET = 10000
};

typedef struct gate {
  fk_session *session;
  const fk_gate_request *request;
  fk_clean_copy head;
  fk_clean_copy base; /* its commit is NULL if there is none */
  fk_clean_copy review;
} gate;

static void check_out(gate *self, fk_step *step) {
  FK_BYTES(changes);
  fk_error error;
  if (!fk_copy_check_out(&self->head, &error) ||
      (self->base.commit != NULL &&
       !fk_git_supply(self->head.top, self->base.commit, self->head.checkout, &error))) {
    fk_conclude_obstacle(&step->conclusion, error.text);
    return;
  }
  fk_conclude(&step->conclusion, FK_PASS, "HEAD is %s", self->head.commit);
  if (self->base.commit != NULL) {
    fk_strings_printf(&step->evidence, "the base is %s", self->base.commit);
  }
  if (fk_git(self->head.top, &changes, &error, "status", "--porcelain", NULL) && changes.size > 0) {
    fk_strings_add(&step->evidence, "the working tree has uncommitted changes, which are left out");
  }
}

static void cite_left_out(const gate *self, fk_step *step) {
  FK_AUTO char *path = fk_format("%s/gate-left-out", self->head.tree);
  FK_BYTES(text);
  FK_STRINGS(entries);
  if (fk_input_read(path, &text, FK_IGNORED)) {
    fk_split_lines(&text, &entries, FK_IGNORED);
  }
  for (size_t i = 0; i < entries.count; i++) {
    fk_strings_printf(&step->evidence,
                      "%s is left to the commit: your build has another value, which came from "
                      "other CMake code. To choose it, run cmake with -D%s=<value>",
                      entries.items[i], entries.items[i]);
  }
}

static void build(gate *self, fk_step *step) {
  const fk_project *project = &self->session->project;
  FK_COMMAND(cmake);
  fk_error error;
  fk_command_add(&cmake, project->cmake, "--build", self->head.tree, "--parallel", NULL);
  fk_strings_printf(&cmake.arguments, "%zu", self->session->settings.jobs);
  if (!fk_copy_configure(&self->head, &error) ||
      !fk_session_run_build(self->session, &cmake, &error)) {
    fk_fail(&error, "a clean checkout does not build, so a file may not be committed: %s",
            error.text);
    fk_conclude_obstacle(&step->conclusion, error.text);
  }
  cite_left_out(self, step);
  fk_conclude(&step->conclusion, FK_PASS, "a fresh tree builds with the settings of %s",
              fk_shown_path(project->build));
}

static void relocate_text(char **text) {
  if (*text != NULL) {
    char *moved = fk_relocated(*text);
    free(*text);
    *text = moved;
  }
}

static void relocate_lines(fk_strings *lines) {
  for (size_t i = 0; i < lines->count; i++) {
    relocate_text(&lines->items[i]);
  }
}

static void relocate_reason(fk_conclusion *conclusion) {
  FK_AUTO char *moved = fk_relocated(conclusion->reason.text);
  fk_fail(&conclusion->reason, "%s", moved);
}

/* Gives the reports the paths and commands that outlive the copies, as the terminal has them. */
static void relocate_result(fk_result *result) {
  for (fk_step *step = result->steps; step < result->steps + result->step_count; step++) {
    relocate_reason(&step->conclusion);
    relocate_lines(&step->evidence);
  }
  for (fk_target_result *target = result->targets; target < result->targets + result->target_count;
       target++) {
    fk_string_free(&target->log);
    relocate_reason(&target->conclusion);
    relocate_lines(&target->warnings);
    relocate_lines(&target->limits);
    for (size_t i = 0; i < target->finding_count; i++) {
      fk_finding *finding = &target->findings[i];
      char **texts[] = {&finding->file,  &finding->record, &finding->log,
                        &finding->rerun, &finding->debug,  &finding->advice};
      for (size_t k = 0; k < FK_COUNT(texts); k++) {
        relocate_text(texts[k]);
      }
      relocate_lines(&finding->failure.stack.places);
      relocate_lines(&finding->failure.related.places);
    }
  }
}

/* Makes the targets of `result` those of the gate's report. */
static void adopt_targets(gate *self, fk_result *result) {
  fk_result *own = &self->session->result;
  fk_result swapped = {.targets = own->targets, .target_count = own->target_count};
  own->targets = result->targets;
  own->target_count = result->target_count;
  result->targets = swapped.targets;
  result->target_count = swapped.target_count;
}

static void cite(fk_step *step, const char *name, const fk_conclusion *conclusion) {
  fk_strings_printf(&step->evidence, "%s %s: %s", fk_verdict_word(conclusion->verdict), name,
                    conclusion->reason.text);
}

/* Ends a session in the copy, and makes its result the step's. With `ran_inputs` its targets go
 * into the report. A result with one step is told in that step's words. */
static void sum_up(gate *self, fk_session *inner, fk_step *step, bool ran_inputs) {
  fk_result result = {0};
  fk_copy_leave(inner, &result);
  bool single =
      result.step_count == 1 && result.steps->conclusion.verdict == result.conclusion.verdict;
  const fk_conclusion *conclusion = single ? &result.steps->conclusion : &result.conclusion;
  fk_conclude(&step->conclusion, conclusion->verdict, "%s", conclusion->reason.text);
  for (size_t i = 0; i < result.target_count; i++) {
    if (ran_inputs ? result.target_count > 1 : result.targets[i].conclusion.verdict != FK_PASS) {
      cite(step, result.targets[i].name, &result.targets[i].conclusion);
    }
  }
  for (size_t i = 0; i < result.step_count; i++) {
    if (!single) {
      cite(step, result.steps[i].name, &result.steps[i].conclusion);
    }
    for (size_t k = 0; k < result.steps[i].evidence.count; k++) {
      fk_strings_printf(&step->evidence, "%s%s", single ? "" : "  ",
                        result.steps[i].evidence.items[k]);
    }
  }
  if (result.corpus_reach.lines.total > 0) {
    self->session->result.corpus_reach = result.corpus_reach;
  }
  if (ran_inputs) {
    adopt_targets(self, &result);
  }
  fk_result_free(&result);
}

static bool enter_all(const gate *self, fk_session *inner) {
  return fk_copy_enter(&self->head, inner) && fk_session_select(inner, &(fk_strings){0});
}

static void check(gate *self, fk_step *step) {
  fk_session inner;
  if (fk_copy_enter(&self->head, &inner)) {
    fk_check(&inner, self->base.commit);
  }
  sum_up(self, &inner, step, false);
}

/* CTest has the cases that are no input: stale values, random tests, records without a file. */
static void run_ctest(gate *self, fk_step *step) {
  FK_COMMAND(ctest);
  FK_STRINGS(lines);
  fk_error error;
  fk_command_add(&ctest, self->session->project.ctest, "--test-dir", self->head.tree, "-L",
                 "^fuzz$", "--no-tests=error", "--output-on-failure", "--parallel", NULL);
  fk_strings_printf(&ctest.arguments, "%zu", self->session->settings.jobs);
  bool passed = fk_session_run_build(self->session, &ctest, &error);
  bool failed = ctest.finished && strstr(ctest.output.data, "The following tests FAILED") != NULL;
  if (!passed && failed) {
    fk_conclude(&step->conclusion, FK_FAIL, "ctest fails");
  } else if (!passed) {
    fk_conclude_obstacle(&step->conclusion, error.text);
  }
  fk_split_lines(&ctest.output, &lines, &error);
  for (size_t i = 0; i < lines.count; i++) {
    if (strstr(lines.items[i], "% tests passed") != NULL ||
        strstr(lines.items[i], " (Failed)") != NULL) {
      fk_strings_printf(&step->evidence, "ctest: %s", lines.items[i]);
    }
  }
}

static void replay(gate *self, fk_step *step) {
  fk_session inner;
  bool ready = enter_all(self, &inner);
  if (ready) {
    inner.settings.keep_going = true;
    fk_session_build(&inner);
  }
  for (size_t i = 0; i < inner.target_count; i++) {
    fk_session_target *target = &inner.targets[i];
    ready = ready && target->ready;
    fk_session_target *all[FK_SANITIZERS];
    size_t count = fk_under_each(target, all);
    bool passed = count > 0;
    for (size_t k = 0; k < count; k++) {
      passed = fk_check_inputs(all[k], UINT64_MAX) && passed;
    }
    if (passed) {
      fk_conclude(&target->result->conclusion, FK_PASS,
                  "%" PRIu64 " inputs pass in the normal build and under the sanitizers of %s",
                  target->result->checked - target->result->excused, target->tree.compiler);
    }
  }
  sum_up(self, &inner, step, true);
  if (ready && step->conclusion.verdict == FK_PASS) {
    run_ctest(self, step);
  }
}

static void prove(gate *self, fk_step *step) {
  fk_prove(&self->head, &self->base, self->request->require_proof, step);
}

static void measure(gate *self, fk_step *step) {
  FK_AUTO char *html = fk_format("%s/coverage-report", self->session->run.folder);
  FK_AUTO char *lcov = fk_format("%s/coverage.lcov", self->session->run.folder);
  fk_coverage_request request = self->request->coverage;
  fk_session inner;
  request.html = html;
  request.lcov = lcov;
  if (enter_all(self, &inner)) {
    fk_coverage(&inner, &request);
  }
  sum_up(self, &inner, step, false);
}

static void fuzz(gate *self, fk_step *step) {
  fk_session inner;
  if (enter_all(self, &inner)) {
    if (inner.settings.time.unit == FK_BUDGET_UNSET) {
      inner.settings.time =
          (fk_budget){FK_BUDGET_MILLISECONDS, DEFAULT_MS_A_TARGET * inner.target_count};
    }
    fk_session_build(&inner);
    fk_campaign(&inner);
  }
  sum_up(self, &inner, step, true);
}

static void review(gate *self, fk_step *step) {
  fk_review(&self->review, self->base.commit, &self->request->reviewers, self->request->review_ms,
            step);
}

typedef struct stage {
  const char *name;
  void (*run)(gate *self, fk_step *step);
  bool wanted;
  size_t needs; /* a bit for each earlier stage that must have passed */
} stage;

static void run_stages(gate *self) {
  enum {
    CHECKOUT = 1,
    BUILD = 2,
    REPLAY = 8,
    ALL = 127
  };
  const fk_gate_request *request = self->request;
  const stage stages[] = {{"checkout", check_out, true, 0},
                          {"build", build, true, CHECKOUT},
                          {"check", check, true, BUILD},
                          {"replay", replay, true, BUILD},
                          {"proof", prove, self->base.commit != NULL, BUILD},
                          {"coverage", measure, request->measure_coverage, BUILD},
                          {"fuzz", fuzz, true, REPLAY},
                          {"review", review, request->reviewers.count > 0, ALL}};
  const fk_settings *settings = &self->session->settings;
  uint64_t patience_ms = settings->build_time_ms + settings->time.amount;
  size_t unmet = 0;
  for (size_t i = 0; i < FK_COUNT(stages); i++) {
    if (!stages[i].wanted) {
      continue;
    }
    fk_step *step = fk_result_add_step(&self->session->result, stages[i].name);
    if (fk_interrupts() > 0) {
      fk_conclude_obstacle(&step->conclusion, "");
    } else if ((unmet & stages[i].needs) != 0) {
      fk_conclude(&step->conclusion, FK_INCONCLUSIVE, "not run, because a step above did not pass");
    } else {
      fk_say("gate: %s", stages[i].name);
      fk_session_progress(self->session, stages[i].name, patience_ms);
      stages[i].run(self, step);
    }
    unmet |= step->conclusion.verdict != FK_PASS ? (size_t)1 << i : 0;
  }
}

static bool remove_copies(gate *self) {
  fk_error error;
  bool removed = fk_copy_remove(&self->head, &error) && fk_copy_remove(&self->base, &error) &&
                 fk_copy_remove(&self->review, &error);
  if (!removed) {
    fk_complain("%s", error.text);
    fk_conclude(&self->session->result.conclusion, FK_BLOCKED, "%s", error.text);
  }
  return removed;
}

static void run_locked(gate *self) {
  FK_AUTO char *lock_file = fk_project_path(&self->session->project, "gate.lock");
  if (fk_is_locked(lock_file)) {
    fk_say("gate: waiting for another gate in this build tree");
  }
  int lock = fk_lock(lock_file);
  if (lock < 0) {
    fk_conclude_obstacle(&self->session->result.conclusion, "cannot lock the gate's folder");
    return;
  }
  if (remove_copies(self)) {
    fk_copy_show_as_home(&self->head);
    fk_copy_show_as_home(&self->base);
    run_stages(self);
    relocate_result(&self->session->result);
    remove_copies(self);
  }
  close(lock);
}

void fk_gate(fk_session *session, const fk_gate_request *request) {
  FK_AUTO char *top = NULL;
  FK_AUTO char *head = NULL;
  FK_AUTO char *base = NULL;
  fk_error error;
  if (fk_git_find(session->project.source, &top, &error) && top == NULL) {
    fk_fail(&error, "the gate checks a commit, and %s is in no git repository",
            session->project.source);
  }
  if (top == NULL || (head = fk_git_commit(top, "HEAD", &error)) == NULL) {
    fk_conclude_obstacle(&session->result.conclusion, error.text);
    return;
  }
  if (request->base != NULL && (base = fk_git_base(top, request->base, &error)) == NULL) {
    fk_session_misused(session, error.text);
    return;
  }
  gate self = {session, request, fk_copy_named(session, top, head, "head"),
               fk_copy_named(session, top, base, "base"),
               fk_copy_named(session, top, head, "review")};
  run_locked(&self);
  fk_copy_free(&self.head);
  fk_copy_free(&self.base);
  fk_copy_free(&self.review);
}
