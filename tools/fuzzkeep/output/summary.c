/* A result on the terminal. */
#include "core/budget.h"
#include "output/console.h"
#include "output/reports.h"
#include "target/sequence.h"

#include <string.h>

enum {
  SHOWN_FRAMES = 5,
  SHOWN_BYTES = 96
};

static void describe_input(const fk_finding *finding, fk_strings *lines) {
  FK_BYTES(input);
  /* An input that is kept nowhere else must be shown whole. */
  fk_describe_input(&input, &finding->input, finding->file != NULL ? SHOWN_BYTES : SIZE_MAX);
  /* A property's simplest values may take more bytes than the input that was found. */
  if ((finding->state == FK_FINDING_SAVED || finding->state == FK_FINDING_UNSAVED) &&
      finding->original_size > finding->input.size && !fk_is_sequence(&finding->input)) {
    input.size -= strlen(")");
    fk_bytes_printf(&input, "; %zu before minimizing)", finding->original_size);
  }
  fk_strings_printf(lines, "  input:  %s", input.data);
  for (size_t i = 0; i < finding->values.count; i++) {
    fk_strings_printf(lines, "    %s", finding->values.items[i]);
  }
}

void fk_describe_finding(const fk_finding *finding, fk_strings *lines) {
  static const char *const notes[] = {[FK_FINDING_SAVED] = "",
                                      [FK_FINDING_KNOWN] = " (a regression that still fails)",
                                      [FK_FINDING_ACCEPTED] = " (accepted)",
                                      [FK_FINDING_SEED] = " (a seed that fails in ctest too)",
                                      [FK_FINDING_UNSAVED] = " (not saved in the corpus)",
                                      [FK_FINDING_UNCONFIRMED] = " (not confirmed yet)",
                                      [FK_FINDING_NOT_REPRODUCIBLE] = " (not reproducible alone)"};
  const fk_failure *failure = &finding->failure;
  FK_AUTO char *headline = fk_failure_headline(failure);
  fk_strings_printf(lines, "%s%s", headline, notes[finding->state]);
  for (size_t i = 0; i < FK_MIN(failure->stack.functions.count, (size_t)SHOWN_FRAMES); i++) {
    fk_strings_printf(lines, "    %s %s  %s", i == 0 ? "in  " : "from",
                      failure->stack.functions.items[i],
                      fk_shown_path(failure->stack.places.items[i]));
  }
  for (size_t i = 0; i < failure->related.functions.count; i++) {
    const char *text = failure->related.functions.items[i];
    const char *place = failure->related.places.items[i];
    if (place[0] == '\0') {
      fk_strings_printf(lines, "  %s", text);
    } else {
      fk_strings_printf(lines, "    %s %s  %s",
                        failure->related.places.items[i - 1][0] == '\0' ? "in  " : "from", text,
                        fk_shown_path(place));
    }
  }
  describe_input(finding, lines);
  bool to_commit = finding->state == FK_FINDING_SAVED;
  if (finding->file != NULL) {
    fk_strings_printf(lines, "  %s %s",
                      to_commit ? "commit:" : "file:  ", fk_shown_path(finding->file));
  }
  if (to_commit && finding->record != NULL) {
    fk_strings_printf(lines, "          %s", fk_shown_path(finding->record));
  }
  if (finding->log != NULL) {
    fk_strings_printf(lines, "  report: %s", fk_shown_path(finding->log));
  }
  if (finding->rerun != NULL) {
    fk_strings_printf(lines, "  rerun:  %s", finding->rerun);
  }
  if (finding->debug != NULL) {
    fk_strings_printf(lines, "  debug:  %s", finding->debug);
  }
  if (finding->reason != NULL) {
    fk_strings_printf(lines, "  reason: %s", finding->reason);
  }
  if (finding->advice != NULL) {
    fk_strings_printf(lines, "  %s", finding->advice);
  }
}

void fk_print_finding(const char *target, const fk_finding *finding, bool fails) {
  FK_STRINGS(lines);
  fk_describe_finding(finding, &lines);
  if (fails) {
    fk_say_verdict(FK_FAIL, "%s: %s", target, lines.items[0]);
  } else {
    fk_say("%s: found %s", target, lines.items[0]);
  }
  for (size_t i = 1; i < lines.count; i++) {
    fk_say("%s", lines.items[i]);
  }
}

void fk_describe_scope(const fk_target_result *target, fk_strings *lines) {
  const fk_reach *reach = &target->reach;
  if (reach->all_functions > 0) {
    fk_strings_printf(lines, "reached %s of %s functions and %s of %s edges; %s",
                      fk_count_label(reach->functions).text,
                      fk_count_label(reach->all_functions).text, fk_count_label(reach->edges).text,
                      fk_count_label(reach->all_edges).text,
                      fk_was_growing(target) ? "coverage was still growing, so fuzz for longer"
                                             : "coverage had stopped growing");
  }
  if (fk_was_stuck(target)) {
    fk_strings_printf(lines, "to see what holds it back, run: fuzzkeep explain %s", target->name);
  }
  const fk_injected_result *injected = &target->injected;
  if (injected->calls > 0) {
    fk_strings_printf(lines,
                      "injected: %s calls were made to fail, in %s of %s calling contexts; that "
                      "reached %s more edges",
                      fk_count_label(injected->calls).text, fk_count_label(injected->contexts).text,
                      fk_count_label(injected->all_contexts).text,
                      fk_count_label(injected->edges).text);
  }
  FK_AUTO char *sanitizers = fk_strings_join(&target->sanitizers, ", ");
  if (target->sanitizers.count > 0 && !fk_equal(sanitizers, "address")) {
    fk_strings_printf(lines, "sanitizers: %s", sanitizers);
  }
  for (size_t i = 0; i < target->checks_off.count; i++) {
    fk_strings_printf(lines, "check off: %s", target->checks_off.items[i]);
  }
  for (size_t i = 0; i < target->limits.count; i++) {
    fk_strings_printf(lines, "limit: %s", target->limits.items[i]);
  }
  if (target->finding_count > 1 ||
      (target->finding_count == 1 && target->conclusion.verdict != FK_FAIL) ||
      fk_count_findings(target, FK_FINDING_ACCEPTED) > 0) {
    fk_describe_groups(target, false, lines);
  }
}

static void print_target(const fk_target_result *target) {
  FK_STRINGS(scope);
  uint64_t hits = target->known_hits;
  for (size_t i = 0; i < target->finding_count; i++) {
    hits += target->findings[i].hits;
  }
  if (target->executions > 0) {
    fk_say("%s: %s executions, coverage %s, %s new inputs, seed %u", target->name,
           fk_count_label(target->executions).text, fk_count_label(target->coverage).text,
           fk_count_label(target->new_inputs).text, target->seed);
  }
  if (target->known_ms > 0) {
    fk_say("%s: known failures came up %s more times and cost %s, %.0f%% of the budget",
           target->name, fk_count_label(hits).text, fk_duration_label(target->known_ms).text,
           100.0 * (double)target->known_ms / (double)FK_MAX(target->worker_ms, target->known_ms));
  }
  fk_describe_scope(target, &scope);
  for (size_t i = 0; i < scope.count; i++) {
    bool continues = scope.items[i][0] == ' ';
    fk_say("%s%s%s", continues ? "" : target->name, continues ? "" : ": ", scope.items[i]);
  }
  fk_say_verdict(target->conclusion.verdict, "%s: %s", target->name,
                 target->conclusion.reason.text);
}

void fk_print_summary(const fk_result *result) {
  bool explained = false;
  for (size_t i = 0; i < result->target_count; i++) {
    print_target(&result->targets[i]);
    explained = explained || result->targets[i].conclusion.verdict == result->conclusion.verdict;
  }
  for (size_t i = 0; i < result->step_count; i++) {
    const fk_step *step = &result->steps[i];
    explained = explained || step->conclusion.verdict == result->conclusion.verdict;
    fk_say_verdict(step->conclusion.verdict, "%s: %s", step->name, step->conclusion.reason.text);
    for (size_t j = 0; j < step->evidence.count; j++) {
      fk_say("    %s", step->evidence.items[j]);
    }
  }
  if (!explained) {
    fk_say("%s", result->conclusion.reason.text);
  }
  fk_say("VERDICT: %s", fk_verdict_word(result->conclusion.verdict));
}
