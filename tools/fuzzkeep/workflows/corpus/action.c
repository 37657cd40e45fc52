#include "workflows/corpus/action.h"
#include "os/files.h"
#include "output/console.h"
#include "workflows/session/screen.h"
#include "workflows/session/select.h"

typedef struct trial {
  fk_session_target *target;
  json_t *failing;
  bool fails_at_exit;
} trial;

static void note_failure(void *context, const fk_screened_failure *failure) {
  trial *self = context;
  fk_session_target *target = self->target;
  const char *kind = failure->runner != NULL ? failure->runner->outcome.failure.kind : "sometimes";
  if (failure->path == NULL) {
    self->fails_at_exit = true;
  } else if (!fk_set_add(self->failing, failure->path)) {
    return;
  } else if (fk_path_within(target->work, failure->path)) { /* a dry run's */
    fk_warn(target, "an input fails (%s)", kind);
  } else {
    fk_warn(target, "%s fails (%s) and is left alone; to save that, run: fuzzkeep run %s",
            fk_shown_path(failure->path), kind, target->name);
  }
}

/* Only a process for each file can tell which of them fail at its exit. */
static bool try_in(trial *self, fk_runner *runner, const fk_strings *paths, fk_mode mode) {
  FK_STRINGS(left);
  for (size_t i = 0; i < paths->count; i++) {
    if (!fk_set_has(self->failing, paths->items[i])) {
      fk_strings_add(&left, paths->items[i]);
    }
  }
  fk_screen screen = {self->target, runner, mode, "checking", note_failure, self, NULL, NULL, 0};
  self->fails_at_exit = false;
  return fk_screen_files(&screen, &left) &&
         (!self->fails_at_exit || mode == FK_FRESH || try_in(self, runner, paths, FK_FRESH));
}

bool fk_try_files(fk_session_target *target, const fk_strings *paths, bool alone, json_t *failing) {
  trial self = {target, failing, false};
  fk_runner *runners[] = {&target->runner, &target->normal_runner};
  bool going = true;
  for (size_t i = 0; going && i < (target->in_place ? 1U : FK_COUNT(runners)); i++) {
    fk_runner_use_fake_stack(runners[i], true);
    going = try_in(&self, runners[i], paths, FK_SHARED);
    fk_runner_use_fake_stack(runners[i], false);
    fk_mode mode = i > 0 || target->in_place ? FK_FRESH : FK_FORKED;
    going = going && (!alone || try_in(&self, runners[i], paths, mode));
  }
  return going;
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
