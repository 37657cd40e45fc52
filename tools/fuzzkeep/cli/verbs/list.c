#include "cli/cli.h"
#include "output/console.h"
#include "output/reports.h"
#include "store/corpus.h"
#include "target/inputs.h"
#include "workflows/session/select.h"
#include "workflows/triage/findings.h"
#include "workflows/triage/replay.h"

static void mention_waiting_inputs(const fk_session_target *target) {
  FK_AUTO char *pending = fk_format("%s/pending", target->findings);
  FK_STRINGS(waiting);
  fk_list_folder(pending, &waiting);
  if (waiting.count > 0) {
    fk_say("  %zu failing input%s that the next run will save, in %s", FK_PLURAL(waiting.count),
           fk_shown_path(pending));
  }
}

/* Where they cannot be replayed, their records say what they were. */
static void replay_regressions(fk_session_target *target, const fk_strings *tests) {
  fk_target_result *result = target->result;
  fk_error why;
  fk_mute(true);
  bool ready = fk_prepare_target(target, &why);
  bool replayed = ready && fk_check_regressions(target);
  fk_mute(false);
  if (!replayed) {
    fk_say("  they cannot all be replayed: %s", ready ? result->conclusion.reason.text : why.text);
  }
  for (size_t i = (size_t)result->checked - (ready && !replayed && result->checked > 0);
       i < tests->count; i++) {
    fk_note_regression(target, FK_FINDING_UNREPLAYED, tests->items[i]);
  }
}

static void list_target(fk_session_target *target) {
  FK_STRINGS(tests);
  FK_STRINGS(regressions);
  FK_STRINGS(lines);
  fk_input_tests(&target->normal, &tests);
  for (size_t i = 0; i < tests.count; i++) {
    if (fk_regression_prefix(tests.items[i]) != NULL) {
      fk_strings_add(&regressions, tests.items[i]);
    }
  }
  fk_say("%s: %zu seed%s, %zu regression%s, corpus %s", target->name,
         FK_PLURAL(tests.count - regressions.count), FK_PLURAL(regressions.count),
         fk_shown_path(target->normal.corpus));
  if (regressions.count > 0) {
    replay_regressions(target, &regressions);
  }
  fk_describe_groups(target->result, true, &lines);
  for (size_t i = 0; i < lines.count; i++) {
    fk_say("  %s", lines.items[i]);
  }
  mention_waiting_inputs(target);
}

static int run(const fk_invocation *invocation) {
  fk_session session;
  FK_STRINGS(names);
  fk_error error;
  bool ok = fk_session_begin(&session, NULL, &invocation->settings) &&
            (fk_project_select(&session.project, &invocation->operands, &names, &error) ||
             fk_session_misused(&session, error.text));
  fk_session_set_targets(&session, &names);
  for (size_t i = 0; ok && i < session.target_count; i++) {
    const fk_conclusion *conclusion = &session.targets[i].result->conclusion;
    ok = conclusion->verdict == FK_UNDECIDED ||
         fk_session_misused(&session, conclusion->reason.text);
    if (ok) {
      list_target(&session.targets[i]);
    }
  }
  return fk_session_close(&session, ok);
}

const fk_verb fk_verb_list = {
    .name = "list",
    .position = 30,
    .operands = "[name or glob...]",
    .summary = "List the targets, and their regressions by faulty line: open, accepted or fixed",
    .example = "list",
    .options = {fk_build_options},
    .run = run};
