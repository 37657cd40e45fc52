#include "workflows/corpus/action.h"
#include "os/files.h"
#include "output/console.h"
#include "target/inputs.h"
#include "workflows/session/select.h"
#include "workflows/triage/replay.h"

fk_input_status fk_try_file(fk_session_target *target, const char *path) {
  FK_BYTES(input);
  fk_error error;
  if (!fk_input_read(path, &input, &error)) {
    fk_conclude_obstacle(&target->result->conclusion, error.text);
    return FK_INPUT_NOT_RUN;
  }
  fk_input_status status = fk_run_in_both_builds(target, &input, FK_FRESH);
  if (status == FK_INPUT_NOT_RUN) {
    fk_conclude_not_run(target, target->last);
  } else if (status == FK_INPUT_FAILED && fk_path_within(target->work, path)) { /* a dry run's */
    fk_warn(target, "an input fails (%s)", target->last->outcome.failure.kind);
  } else if (status == FK_INPUT_FAILED) {
    fk_warn(target, "%s fails (%s) and is left alone; to save that, run: fuzzkeep run %s",
            fk_shown_path(path), target->last->outcome.failure.kind, target->name);
  }
  return status;
}

int fk_run_corpus_action(const fk_settings *settings, const fk_strings *patterns,
                         fk_corpus_action *action, const fk_corpus_options *options) {
  fk_session session;
  bool done = fk_session_begin(&session, NULL, settings) && fk_session_select(&session, patterns);
  if (done) {
    fk_session_build(&session);
  }
  for (size_t i = 0; i < session.target_count; i++) {
    fk_session_target *target = &session.targets[i];
    const fk_conclusion *conclusion = &target->result->conclusion;
    if (target->ready) {
      fk_runner_serve(&target->runner); /* it learns how this harness must be run */
      action(target, options);
    }
    if (conclusion->verdict == FK_PASS) {
      fk_say("%s: %s", target->name, conclusion->reason.text);
    } else {
      fk_complain("%s: %s", target->name,
                  conclusion->verdict != FK_UNDECIDED ? conclusion->reason.text : "interrupted");
      done = false;
    }
  }
  if (done && options->dry_run) {
    fk_say("This was a dry run: no input was added or removed.");
  }
  return fk_session_close(&session, done);
}
