#include "workflows/session/session.h"
#include "output/console.h"
#include "output/reports.h"
#include "run/signals.h"
#include "store/git.h"
#include "store/history.h"
#include "store/shard.h"
#include "support/text.h"

#include <stdlib.h>
#include <string.h>

enum {
  SHOWN_OUTPUT = 2000
};

typedef void (*renderer)(fk_bytes *out, const fk_result *result);

static void write_report(fk_session *session, const fk_result *result, const char *path,
                         renderer render) {
  FK_BYTES(text);
  fk_error error;
  if (path == NULL || (fk_is_stream(path) && result != &session->result)) {
    return;
  }
  render(&text, result);
  if (!fk_write_report(path, &text, &error)) {
    fk_complain("%s", error.text);
    fk_conclude(&session->result.conclusion, FK_BLOCKED, "%s", error.text);
  }
}

static void write_reports(fk_session *session, const fk_result *result) {
  write_report(session, result, session->settings.junit, fk_render_junit);
  write_report(session, result, session->settings.markdown, fk_render_markdown);
  write_report(session, result, session->settings.sarif, fk_render_sarif);
  write_report(session, result, session->settings.json, fk_render_json);
  if (session->project.config != NULL) {
    FK_AUTO char *path = fk_project_path(&session->project, "last-run.json");
    write_report(session, result, path, fk_render_json);
  }
}

bool fk_session_misused(fk_session *session, const char *text) {
  fk_complain("%s", text);
  fk_conclude(&session->result.conclusion, FK_BLOCKED, "%s", text);
  session->misused = true;
  return false;
}

bool fk_conclude_obstacle(fk_conclusion *conclusion, const char *reason) {
  if (fk_interrupts() > 0) {
    fk_conclude(conclusion, FK_INCONCLUSIVE, "interrupted (%s) before the work was done",
                strsignal(fk_interrupt_signal()));
  } else {
    fk_conclude(conclusion, FK_BLOCKED, "%s", reason);
  }
  return false;
}

bool fk_conclude_not_run(fk_session_target *target, const fk_runner *runner) {
  fk_error reason;
  if (fk_interrupts() == 0) {
    fk_say_quoted(&runner->outcome.output.kept, SHOWN_OUTPUT);
  }
  fk_fail(&reason, "in the %s build, %s",
          runner == &target->normal_runner ? "normal" : "instrumented",
          runner->outcome.description.text);
  return fk_conclude_obstacle(&target->result->conclusion, reason.text);
}

char *fk_program_command(const fk_project *project) {
  FK_AUTO char *path = fk_format("%s/bin/fuzzkeep", project->build);
  FK_BYTES(command);
  fk_text_shell_word(&command, fk_shown_path(path));
  return fk_bytes_take(&command);
}

bool fk_session_begin(fk_session *session, const char *verb, const fk_settings *settings) {
  fk_error error;
  fk_result unfinished = {.verb = verb};
  *session = (fk_session){.settings = *settings, .result = unfinished};
  if (settings->built) {
    fk_show_whole_paths();
  }
  if (fk_is_set(settings->out)) {
    fk_shard_reopen(settings->out);
  }
  if (!fk_project_load(&session->project, settings->build, settings->config, &error)) {
    return fk_session_misused(session, error.text);
  }

  if (settings->sarif != NULL) {
    fk_git_find(session->project.source, &session->result.root, FK_IGNORED);
    session->result.root =
        session->result.root != NULL ? session->result.root : fk_real_path(session->project.source);
  }
  fk_conclude(&unfinished.conclusion, FK_INCONCLUSIVE,
              "the run has not finished: it is still going, or it was killed");
  if (verb != NULL) {
    write_reports(session, &unfinished);
  }
  if (!fk_run_begin(&session->run, &session->project, verb != NULL, &error)) {
    fk_conclude_obstacle(&session->result.conclusion, error.text);
  }
  return session->result.conclusion.verdict == FK_UNDECIDED;
}

void fk_session_tell(fk_session *session, fk_moment moment) {
  if (session->listener.hear != NULL) {
    session->listener.hear(session->listener.context, moment);
  }
}

void fk_session_progress(fk_session *session, const char *phase, uint64_t patience_ms) {
  uint64_t executions = 0;
  for (size_t i = 0; i < session->result.target_count; i++) {
    executions += session->result.targets[i].executions;
  }
  fk_run_progress(&session->run, phase, executions, patience_ms);
  fk_session_tell(session, FK_AT_PROGRESS);
}

void fk_note_limit(fk_session_target *target, const char *format, ...) {
  FK_BYTES(text);
  FK_ADD_FORMATTED(&text, format);
  fk_strings_add_once(&target->result->limits, text.data);
}

void fk_warn(fk_session_target *target, const char *format, ...) {
  FK_BYTES(text);
  FK_ADD_FORMATTED(&text, format);
  if (fk_strings_add_once(&target->result->warnings, text.data)) {
    fk_say("%s: warning: %s", target->name, text.data);
  }
}

static void free_target(fk_session_target *target) {
  for (size_t i = 0; i < FK_SANITIZERS; i++) {
    if (target->under[i] != NULL && target->under[i] != target) {
      free_target(target->under[i]);
      free(target->under[i]);
    }
  }
  if (target->injected != NULL) {
    free_target(target->injected);
    free(target->injected);
  }
  fk_remove(target->instrumented.image != NULL ? target->instrumented.image : "");
  for (fk_target *each = target->searched; each < target->searched + FK_ENGINES; each++) {
    fk_remove(each->image != NULL ? each->image : "");
    fk_target_free(each);
  }
  fk_remove(target->staged);
  fk_runner_free(&target->runner);
  fk_runner_free(&target->normal_runner);
  fk_target_free(&target->normal);
  fk_target_free(&target->instrumented);

  fk_instrumented_free(&target->tree);
  json_decref(target->accepted);
  free(target->work);
  free(target->staged);
  free(target->findings);
  free(target->cache);
  free(target->tree_manifest);
}

void fk_session_drop_targets(fk_session *session) {
  for (size_t i = 0; i < session->target_count; i++) {
    free_target(&session->targets[i]);
  }
  free(session->targets);
  session->targets = NULL;
  session->target_count = 0;
  fk_result_drop_targets(&session->result);
}

static int release(fk_session *session, fk_verdict verdict) {
  fk_session_progress(session, "finished", 0);
  fk_run_end(&session->run, &session->result.conclusion);
  fk_symbolizer_free(&session->symbolizer);
  fk_session_drop_targets(session);
  fk_result_free(&session->result);
  fk_project_free(&session->project);
  json_decref(session->assigned);
  free(session->history_id);
  return session->misused ? FK_EXIT_USAGE : fk_verdict_exit_code(verdict);
}

int fk_session_end(fk_session *session) {
  fk_result *result = &session->result;
  for (size_t i = 0; fk_interrupts() > 0 && i < result->target_count; i++) {
    if (result->targets[i].conclusion.verdict == FK_UNDECIDED) {
      fk_conclude_obstacle(&result->targets[i].conclusion, "");
    }
  }
  fk_result_conclude(result);
  fk_session_tell(session, FK_AT_THE_END);
  session->listener.hear = NULL;
  fk_error error;
  if (session->history_id != NULL &&
      !fk_history_add(&session->project, session->history_id, result, &error)) {
    fk_complain("the run is not in the history: %s", error.text);
  }
  write_reports(session, result);
  if (!session->misused) {
    fk_print_summary(result);
  }
  return release(session, result->conclusion.verdict);
}

int fk_session_close(fk_session *session, bool done) {
  const fk_conclusion *conclusion = &session->result.conclusion;
  if (conclusion->verdict != FK_UNDECIDED && !session->misused) {
    fk_complain("%s", conclusion->reason.text);
  }
  return release(session, done ? FK_PASS : fk_interrupts() > 0 ? FK_INCONCLUSIVE : FK_BLOCKED);
}

fk_input_status fk_run_in_both_builds(fk_session_target *target, const fk_bytes *input,
                                      fk_mode mode) {
  fk_session_progress(target->session, "replaying", 4 * fk_startup_allowance_ms(&target->normal));
  target->last = &target->runner;
  fk_input_status status = fk_run_input(target->last, input, mode);
  if (status == FK_INPUT_PASSED && !target->in_place) {
    target->last = &target->normal_runner;
    status = fk_run_input(target->last, input, mode);
  }
  return status;
}
