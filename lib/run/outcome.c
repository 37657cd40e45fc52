#include "run/outcome.h"
#include "run/protocol.h"

#include <signal.h>
#include <string.h>
#include <sys/wait.h>

static void name_frames(const fk_frame_namer *namer, const fk_strings *raw, fk_stack_end end,
                        fk_stack *stack) {
  FK_STRINGS(own);
  for (size_t i = 0; i < raw->count; i++) {
    const char *function = strchr(raw->items[i], '\n');
    if (function != NULL) {
      FK_AUTO char *place = fk_copy_n(raw->items[i], (size_t)(function - raw->items[i]));
      fk_stack_add(stack, function + 1, place);
    } else if (!fk_is_runtime_frame(raw->items[i])) {
      fk_strings_add(&own, raw->items[i]);
    }
  }
  if (namer->name != NULL) {
    namer->name(namer->context, &own, end, stack);
    /* Runtimes stop a little before the limit. */
    stack->cut = end != FK_END_OVERFLOW && raw->count > FK_MAX_FRAMES - 8;
  }
}

/* The part of the stack that stayed the same while the input ran holds the loop. */
static void find_loop(const fk_frame_namer *namer, const fk_report *report, fk_stack *stack) {
  for (size_t i = 0; i < report->sample_count; i++) {
    fk_stack sample = {0};
    name_frames(namer, &report->samples[i], FK_END_PLACE,
                stack->functions.count == 0 ? stack : &sample);
    if (sample.functions.count > 0) {
      fk_stack_keep_common(stack, &sample);
    }
    fk_stack_free(&sample);
  }
  stack->sampled = true;
}

static const char *kind_of_ending(const fk_outcome *outcome) {
  int number = WIFSIGNALED(outcome->wait_status) ? WTERMSIG(outcome->wait_status) : 0;
  if (outcome->phase == FK_PHASE_EXIT) {
    return "failure-at-exit";
  }
  if (outcome->cause == FK_CAUSE_MEMORY && outcome->phase != FK_PHASE_START) {
    return FK_KIND_OOM;
  }
  if (outcome->cause == FK_CAUSE_TIME && outcome->phase == FK_PHASE_INPUT) {
    return FK_KIND_TIMEOUT;
  }
  return number == 0 ? "exit" : number == SIGABRT ? "abort" : number == SIGSEGV ? "segv" : "signal";
}

static fk_stack_end end_of(const char *kind) {
  return fk_equal(kind, FK_KIND_STACK_OVERFLOW) ? FK_END_OVERFLOW
         : fk_equal(kind, "segv")               ? FK_END_FAULT
         : fk_equal(kind, FK_KIND_ASSERTION)    ? FK_END_ASSERTION
         : fk_kind_is_stop(kind)                ? FK_END_STOP
                                                : FK_END_PLACE;
}

static void read_failure(fk_outcome *outcome, const fk_frame_namer *namer) {
  fk_report report;
  fk_stack stack = {0};
  const char *text = fk_bytes_text(&outcome->output.kept);
  const char *end = text + outcome->output.kept.size;
  for (const char *mark = NULL;
       (mark = memmem(text, (size_t)(end - text), FK_MARK_KNOWN, strlen(FK_MARK_KNOWN))) != NULL;) {
    text = mark + 1;
  }
  (namer->printed ? fk_report_parse_named : fk_report_parse)(&report, text, (size_t)(end - text));
  outcome->reported = report.kind[0] != '\0';
  const char *kind = outcome->reported ? report.kind : kind_of_ending(outcome);
  bool explained =
      fk_equal(kind, "abort")
          ? report.abort_kind[0] != '\0'
          : report.abort_file[0] != '\0' && (fk_equal(kind, "trap") || fk_equal(kind, "signal"));
  bool thrown =
      explained && fk_equal(report.abort_kind, FK_KIND_EXCEPTION) && report.thrown.count > 0;
  if (outcome->reported) {
    name_frames(namer, thrown ? &report.thrown : &report.stack,
                end_of(explained ? report.abort_kind : kind), &stack);
  } else {
    find_loop(namer, &report, &stack);
  }
  if (explained) {
    fk_stack_start_in(&stack, report.abort_file);
    bool only_a_place = report.abort_file[0] != '\0' && stack.places.count > 0;
    fk_failure_set(&outcome->failure, report.abort_kind, only_a_place ? "" : report.abort_text,
                   report.abort_message, &stack);
  } else {
    fk_failure_set(&outcome->failure, kind, report.text,
                   outcome->reported ? report.message : outcome->description.text, &stack);
  }
  for (size_t i = 0; i < report.titles.count; i++) {
    name_frames(namer, &report.related[i], FK_END_PLACE, &stack);
    fk_failure_relate(&outcome->failure, report.titles.items[i], &stack);
    fk_stack_free(&stack);
  }
  if (report.harm[0] != '\0') {
    name_frames(namer, &report.harmed, FK_END_PLACE, &stack);
    fk_failure_relate(&outcome->failure, report.harm, &stack);
    fk_stack_free(&stack);
  }
  fk_report_free(&report);
}

const char *fk_broken_tool(const fk_failure *failure) {
  return fk_failure_is(failure, FK_KIND_RUNTIME) ? "the sanitizers cannot work"
         : fk_failure_is(failure, FK_KIND_SETUP) ? "the program cannot be run"
                                                 : NULL;
}

void fk_outcome_classify(fk_outcome *outcome, const fk_frame_namer *namer) {
  read_failure(outcome, namer);
  /* A failure before the input is the user's only if it is in their code. */
  bool blameless =
      outcome->cause == FK_CAUSE_INTERRUPT ||
      (outcome->phase == FK_PHASE_START && outcome->failure.stack.functions.count == 0);
  if (fk_broken_tool(&outcome->failure) != NULL) {
    fk_fail(&outcome->description, "%s: %s", fk_broken_tool(&outcome->failure),
            outcome->failure.message);
    blameless = true;
  }
  outcome->status = outcome->cause == FK_CAUSE_NONE ? FK_INPUT_PASSED
                    : blameless                     ? FK_INPUT_NOT_RUN
                                                    : FK_INPUT_FAILED;
}

void fk_outcome_free(fk_outcome *outcome) {
  fk_capture_free(&outcome->output);
  fk_failure_free(&outcome->failure);
  memset(outcome, 0, sizeof *outcome);
}

const char *fk_fake_stack_advice(bool fake_stack, const fk_failure *failure) {
  return !fake_stack || fk_failure_is(failure, "stack-use-after-return")
             ? NULL
             : "It failed only with local variables moved off the stack, so look for one that is "
               "not initialized. If instead the code compares their addresses to limit its depth, "
               "add ENVIRONMENT ASAN_OPTIONS=detect_stack_use_after_return=0.";
}
