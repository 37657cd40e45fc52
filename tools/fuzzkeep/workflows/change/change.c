#include "workflows/change/change.h"
#include "core/words.h"
#include "output/console.h"
#include "run/signals.h"
#include "store/git.h"
#include "workflows/change/affected.h"
#include "workflows/change/diff.h"
#include "workflows/change/reach.h"
#include "workflows/fuzz/campaign.h"
#include "workflows/gate/base.h"
#include "workflows/session/select.h"
#include "workflows/triage/findings.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* Whose changed lines are looked for in the coverage. */
#define MEASURED_FILES "*.[cChH] *.cc *.cpp *.cxx *.c++ *.hh *.hpp *.hxx *.inl *.inc *.[it]pp"

enum {
  SHOWN_RANGES = 30
};

typedef struct change {
  fk_session *session;
  char *top;
  fk_changed_files files;
  json_t *lines; /* for each real path of a changed C or C++ file, the set of its changed lines */
  json_t *measured; /* the set of the files whose code is in a fuzzed target */
  fk_step *step;
} change;

static bool find_base(change *self, const char *revision) {
  fk_session *session = self->session;
  FK_BYTES(answer);
  fk_error error;
  if (fk_git_find(session->project.source, &self->top, &error) && self->top == NULL) {
    fk_fail(&error, "--base needs a git repository, and %s is in none", session->project.source);
  }
  FK_AUTO char *commit = self->top != NULL ? fk_git_commit(self->top, revision, &error) : NULL;
  bool shallow =
      self->top != NULL &&
      fk_git(self->top, &answer, FK_IGNORED, "rev-parse", "--is-shallow-repository", NULL) &&
      fk_starts_with(answer.data, "true");
  if (commit == NULL && shallow) {
    fk_fail(&error,
            "this is a shallow clone, and it lacks '%s'; run git fetch --unshallow, or check out "
            "with the whole history",
            revision);
  } else if (commit == NULL && self->top != NULL) {
    fk_fail(&error, "'%s' is no commit in %s; name one, such as origin/main or HEAD~1", revision,
            self->top);
  }
  if (commit == NULL) {
    return fk_session_misused(session, error.text);
  }
  bool related = fk_git(self->top, &answer, FK_IGNORED, "merge-base", commit, "HEAD", NULL);
  if (!related) {
    fk_say("%s so every difference from %s counts as a change.",
           shallow ? "This shallow clone does not show where HEAD branched off,"
                   : "HEAD has no commit in common with it,",
           revision);
  }
  session->result.base =
      related ? fk_copy_n(answer.data, strcspn(answer.data, "\n")) : fk_copy(commit);
  return true;
}

static bool read_change(change *self) {
  const char *base = self->session->result.base;
  fk_error error;
  const fk_settings *settings = &self->session->settings;
  const char *const reports[] = {settings->json, settings->junit, settings->markdown,
                                 settings->sarif};
  FK_STRINGS(own);
  for (size_t i = 0; i < FK_COUNT(reports); i++) {
    fk_strings_adopt(&own, reports[i] != NULL ? fk_real_path(reports[i]) : fk_copy(""));
  }
  bool ok = fk_list_changed_files(self->top, base, &own, &self->files, &error);
  for (size_t i = 0; ok && i < self->files.paths.count; i++) {
    const char *path = self->files.paths.items[i];
    if (fk_is_one_of(path, MEASURED_FILES)) {
      json_t *lines = fk_changed_lines(self->top, base, path, &error);
      ok = json_object_set_new_nocheck(self->lines, path, lines) == 0;
    }
  }
  return ok || fk_conclude_obstacle(&self->session->result.conclusion, error.text);
}

/* An input that fails leaves no profile, but its stack has been reached. */
static bool is_on_a_stack(const fk_result *result, const char *file, uint64_t line) {
  for (const fk_target_result *target = result->targets;
       target < result->targets + result->target_count; target++) {
    for (size_t i = 0; i < target->finding_count; i++) {
      const fk_strings *places = &target->findings[i].failure.stack.places;
      for (size_t k = 0; k < places->count; k++) {
        const char *colon = strrchr(places->items[k], ':');
        FK_AUTO char *written =
            strtoull(colon + 1, NULL, 10) == line
                ? fk_copy_n(places->items[k], (size_t)(colon - places->items[k]))
                : NULL;
        FK_AUTO char *real = written != NULL ? fk_real_path(written) : NULL;
        if (real != NULL && fk_equal(real, file)) {
          return true;
        }
      }
    }
  }
  return false;
}

/* Reads "SF:<file>" and "DA:<line>,<count>". */
static void read_lcov(const change *self, char *text) {
  fk_result *result = &self->session->result;
  FK_AUTO char *file = fk_copy("");
  while (text != NULL) {
    char *line = strsep(&text, "\n");
    if (fk_starts_with(line, "SF:")) {
      free(file);
      file = fk_real_path(line + strlen("SF:"));
      fk_set_add(self->measured, file);
    } else if (fk_starts_with(line, "DA:")) {
      const char *number = strsep(&line, ",") + strlen("DA:");
      if (line != NULL && fk_json_get_flag(json_object_get(self->lines, file), number)) {
        uint64_t at = strtoull(number, NULL, 10);
        bool reached = strtoull(line, NULL, 10) > 0 || is_on_a_stack(result, file, at);
        *FK_APPEND(result->changed, result->changed_count) =
            (fk_changed_line){{fk_copy(file), at, NULL}, reached};
      }
    }
  }
}

/* Cites those that are reached, or the others, and returns their number. */
static size_t cite_lines(const change *self, bool wanted) {
  const fk_result *result = &self->session->result;
  size_t count = 0;
  size_t ranges = 0;
  for (size_t first = 0, last = 0; first < result->changed_count; first = ++last) {
    const fk_changed_line *line = &result->changed[first];
    while (last + 1 < result->changed_count && result->changed[last + 1].reached == line->reached &&
           result->changed[last + 1].place.line == result->changed[last].place.line + 1 &&
           fk_equal(result->changed[last + 1].place.file, line->place.file)) {
      last++;
    }
    count += line->reached == wanted ? last - first + 1 : 0;
    FK_AUTO char *end =
        last > first ? fk_format("-%" PRIu64, result->changed[last].place.line) : fk_copy("");
    if (line->reached == wanted && ranges++ < SHOWN_RANGES) {
      fk_strings_printf(&self->step->evidence, "%sreached: %s:%" PRIu64 "%s", wanted ? "" : "not ",
                        fk_shown_path(line->place.file), line->place.line, end);
    }
  }
  if (ranges > SHOWN_RANGES) {
    fk_strings_printf(&self->step->evidence, "and %zu more; --json lists all",
                      ranges - SHOWN_RANGES);
  }
  return count;
}

static void report_lines(const change *self, fk_change_reach *reaches, size_t count) {
  const fk_result *result = &self->session->result;
  FK_PROFILE(profile, .session = self->session);
  FK_COMMAND(export);
  fk_error error;
  bool ok = true;
  for (size_t i = 0; ok && i < count; i++) {
    ok = fk_change_reach_finish(&reaches[i], &profile, &error);
  }
  export.parsed = true;
  if (!ok || (count > 0 && !fk_profile_report(&profile, "export", "lcov", &export, &error))) {
    fk_fail(&error, "the changed lines could not be measured: %s", error.text);
    fk_conclude_obstacle(&self->step->conclusion, error.text);
    return;
  }
  read_lcov(self, export.output.data);
  size_t reached = cite_lines(self, true);
  cite_lines(self, false);
  if (result->changed_count == 0) {
    fk_conclude(&self->step->conclusion, FK_PASS,
                "no line of the fuzzed code was added or edited since %.12s", result->base);
  } else {
    fk_conclude(&self->step->conclusion, FK_PASS,
                "%zu of %zu changed lines of code are reached, since %.12s", reached,
                result->changed_count, result->base);
  }
}

static void date_finding(const change *self, fk_base_build *base, const fk_session_target *target,
                         fk_finding *finding) {
  fk_error what;
  if (!base->tried) {
    fk_say("Building %.12s, to see whether the findings are new.", self->session->result.base);
  }
  fk_date_finding(base, self->top, target, finding, &what);
  if (finding->state != FK_FINDING_ACCEPTED || finding->on_base != FK_BASE_FAILS) {
    fk_strings_printf(&self->step->evidence, "%s: %s: %s: %s",
                      finding->on_base == FK_BASE_PASSES  ? "new"
                      : finding->on_base == FK_BASE_FAILS ? "old"
                                                          : "unknown",
                      target->name, finding->failure.signature, what.text);
  }
}

/* What is known to be new is the better headline. A change cannot accept its own bug. */
static void fail_on_new(fk_target_result *target) {
  for (int certain = 1; certain >= 0; certain--) {
    for (size_t i = 0; i < target->finding_count; i++) {
      const fk_finding *finding = &target->findings[i];
      if (finding->on_base != FK_BASE_PASSES && finding->on_base != FK_BASE_FAILS &&
          fk_interrupts() > 0) {
        fk_conclude(&target->conclusion, FK_INCONCLUSIVE,
                    "the run was interrupted before its findings had been tried on the base");
      } else if (certain ? finding->on_base == FK_BASE_PASSES : finding->on_base != FK_BASE_FAILS) {
        fk_fail_for_finding(target, finding, certain ? "new: " : "taken as new: ");
      }
    }
  }
}

static void date_findings(const change *self) {
  fk_session *session = self->session;
  FK_AUTO char *folder = fk_format("%s/.base", session->run.folder);
  fk_clean_copy copy = fk_copy_in(session, self->top, session->result.base, folder);
  fk_base_build base = {.copy = &copy};
  for (size_t i = 0; i < session->target_count; i++) {
    fk_target_result *target = session->targets[i].result;
    for (size_t k = 0; k < target->finding_count && fk_interrupts() == 0; k++) {
      date_finding(self, &base, &session->targets[i], &target->findings[k]);
    }
    if (session->settings.only_new_fails) {
      fail_on_new(target);
    }
  }
  fk_base_leave(&base);
  fk_remove(copy.folder);
  fk_copy_free(&copy);
}

static void fuzz(change *self) {
  fk_session *session = self->session;
  fk_change_reach *reaches = fk_alloc(session->target_count * sizeof *reaches);
  size_t count = 0;
  fk_session_build(session);
  for (size_t i = 0; i < session->target_count && json_object_size(self->lines) > 0; i++) {
    if (session->targets[i].ready) {
      fk_change_reach_open(&reaches[count++], &session->targets[i], self->lines);
    }
  }
  fk_campaign(session);
  self->step = fk_result_add_step(&session->result, "change");
  if (count < session->target_count && json_object_size(self->lines) > 0) {
    fk_conclude(&self->step->conclusion, FK_INCONCLUSIVE,
                "the changed lines were measured for %zu of %zu targets", count,
                session->target_count);
  }
  report_lines(self, reaches, count);
  date_findings(self);
  for (size_t i = 0; i < count; i++) {
    fk_change_reach_close(&reaches[i]);
  }
  free(reaches);
}

static void cite_the_rest(const change *self) {
  const fk_strings *unaffected = &self->session->result.unaffected;
  FK_AUTO char *names = fk_strings_join(unaffected, ", ");
  const char *path = NULL;
  json_t *lines = NULL;
  size_t count = 0;
  json_object_foreach(self->lines, path, lines) {
    if (self->step->conclusion.verdict == FK_PASS && json_object_size(lines) > 0 &&
        !fk_set_has(self->measured, path) && count++ < SHOWN_RANGES) {
      fk_strings_printf(&self->step->evidence, "no fuzzed code: %s", fk_shown_path(path));
    }
  }
  if (unaffected->count > 0) {
    fk_strings_printf(&self->step->evidence, "unaffected: %s", names);
  }
}

void fk_fuzz_change(fk_session *session, const fk_strings *patterns, const char *revision) {
  change self = {.session = session, .lines = json_object(), .measured = json_object()};
  fk_strings *unaffected = &session->result.unaffected;
  FK_STRINGS(affected);
  if (find_base(&self, revision) && fk_session_select(session, patterns) && read_change(&self)) {
    fk_sort_targets(session, &self.files, &affected, unaffected);
    fk_session_set_targets(session, &affected);
    if (affected.count > 0) {
      fuzz(&self);
    } else {
      self.step = fk_result_add_step(&session->result, "change");
      fk_conclude(&self.step->conclusion, FK_PASS,
                  "the change since %.12s affects no target, so nothing was fuzzed",
                  session->result.base);
    }
    cite_the_rest(&self);
  }
  free(self.top);
  fk_strings_free(&self.files.paths);
  json_decref(self.lines);
  json_decref(self.measured);
}
