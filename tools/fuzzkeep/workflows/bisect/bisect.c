#include "workflows/bisect/bisect.h"
#include "core/lines.h"
#include "output/console.h"
#include "run/signals.h"
#include "store/corpus.h"
#include "store/git.h"
#include "workflows/bisect/probe.h"
#include "workflows/session/cases.h"
#include "workflows/session/sanitizers.h"
#include "workflows/session/select.h"

enum {
  SHOWN_COMMITS = 20
};

typedef struct bisection {
  fk_session *session;
  fk_step *step;
  fk_probe probe;
  fk_strings history; /* HEAD, its first parent, and so on */
  size_t bad;         /* the oldest of those that is known to have the bug */
} bisection;

static bool obstacle(bisection *self, const fk_error *error) {
  return fk_conclude_obstacle(&self->step->conclusion, error->text);
}

static void split_ids(const fk_bytes *output, fk_strings *ids) {
  FK_STRINGS(lines);
  fk_split_lines(output, &lines, FK_IGNORED);
  fk_strings_free(ids);
  for (size_t i = 0; i < lines.count && lines.items[i][0] != '\0'; i++) {
    fk_strings_add(ids, lines.items[i]);
  }
}

static bool read_history(bisection *self) {
  const char *source = self->session->project.source;
  FK_BYTES(output);
  fk_error error;
  if (fk_git_find(source, &self->probe.top, &error) && self->probe.top == NULL) {
    fk_fail(&error, "bisect needs a git repository, and %s is in none", source);
  }
  bool ok = self->probe.top != NULL && fk_git(self->probe.top, &output, &error, "rev-list",
                                              "--first-parent", "HEAD", "--", NULL);
  split_ids(&output, &self->history);
  return ok || obstacle(self, &error);
}

static bool fails_today(bisection *self, const char *test) {
  fk_probe *probe = &self->probe;
  fk_session_target *target = probe->target = self->session->targets;
  FK_AUTO char *path = NULL;
  fk_error error;
  if (!fk_read_case(self->session, test, &path, &probe->input)) {
    return false;
  }
  if (!fk_prepare_target(target, &error)) {
    return obstacle(self, &error);
  }
  probe->record = fk_replay_record(target, path);
  fk_input_status status = fk_run_as_recorded(target, probe->record, path, &probe->input);
  if (status == FK_INPUT_NOT_RUN) {
    return obstacle(self, &target->last->outcome.description);
  }
  if (status == FK_INPUT_PASSED) {
    fk_fail(&error, "%s passes; check out a commit at which it fails, and keep the input", test);
    return fk_session_misused(self->session, error.text);
  }
  fk_failure_copy(&probe->failure, &target->last->outcome.failure);
  fk_failure_quote(&probe->failure);
  fk_say("Looking for the commit that brought %s", probe->failure.signature);
  return true;
}

static bool fails_at_head(bisection *self) {
  const char *head = self->history.items[0];
  fk_mark mark = fk_probe_commit(&self->probe, head);
  fk_error error;
  if (mark == FK_GOOD) {
    fk_conclude(&self->step->conclusion, FK_INCONCLUSIVE,
                "HEAD does not have the bug, so it is in changes that are not committed");
  } else if (mark == FK_SKIP) {
    fk_fail(&error, "a clean checkout of HEAD cannot run the input: %s",
            fk_json_get_text(self->probe.notes, head));
    obstacle(self, &error);
  }
  return mark == FK_BAD;
}

/* Steps back twice as far each time. If that finds no good commit, one may lie just after those
 * that cannot be run. Returns its id, or NULL. */
static const char *step_back(bisection *self) {
  size_t last = self->history.count - 1;
  size_t edge = last + 1; /* the newest commit before `bad` that was skipped */
  for (size_t at = self->bad, stride = 1; fk_interrupts() == 0; stride *= 2) {
    bool stepping = at < last;
    if (!stepping && edge - self->bad <= 1) {
      break;
    }
    size_t next = stepping ? FK_MIN(at + stride, last) : self->bad + (edge - self->bad) / 2;
    at = stepping ? next : last;
    fk_mark mark = fk_probe_commit(&self->probe, self->history.items[next]);
    if (mark == FK_GOOD) {
      return self->history.items[next];
    }
    if (mark == FK_BAD) {
      self->bad = next;
      edge = edge > next ? edge : last + 1;
    } else {
      edge = FK_MIN(edge, next);
    }
  }
  return NULL;
}

static void conclude_without_good(bisection *self) {
  const char *oldest = self->history.items[self->bad];
  FK_AUTO char *title = fk_commit_title(&self->probe, oldest);
  FK_BYTES(shallow);
  fk_git(self->probe.top, &shallow, FK_IGNORED, "rev-parse", "--is-shallow-repository", NULL);
  bool is_first = self->bad + 1 == self->history.count;
  fk_conclude(&self->step->conclusion, FK_INCONCLUSIVE, "the bug is as old as %s: it is in %s",
              fk_interrupts() > 0 ? "the search had come when it was interrupted"
              : !is_first         ? "the harness can reach"
              : fk_starts_with(fk_bytes_text(&shallow), "true")
                  ? "the harness can reach in this shallow clone"
                  : "the harness can reach, and as the repository",
              title);
  fk_strings_add(&self->session->result.candidates, oldest);
}

static void conclude_with_candidates(bisection *self) {
  fk_result *result = &self->session->result;
  const fk_strings *candidates = &result->candidates;
  FK_AUTO char *newest = fk_commit_title(&self->probe, candidates->items[0]);
  if (candidates->count > 1) {
    fk_conclude(&self->step->conclusion, FK_INCONCLUSIVE,
                "the bug came with one of %zu commits, %.12s to %.12s; %s", candidates->count,
                candidates->items[candidates->count - 1], candidates->items[0],
                fk_interrupts() > 0 ? "the search was interrupted"
                                    : "all but the last were skipped");
    for (size_t i = 0; i < FK_MIN(candidates->count, (size_t)SHOWN_COMMITS); i++) {
      fk_strings_adopt(&self->step->evidence, fk_commit_title(&self->probe, candidates->items[i]));
    }
    return;
  }
  FK_AUTO char *before = fk_format("%s^", candidates->items[0]);
  FK_AUTO char *parent = fk_git_commit(self->probe.top, before, FK_IGNORED);
  const char *note = fk_json_get_text(self->probe.notes, parent != NULL ? parent : "");
  result->commit = fk_copy(candidates->items[0]);
  fk_conclude(&self->step->conclusion, FK_PASS, "the bug came with %s", newest);
  if (note[0] != '\0') {
    fk_strings_printf(&self->step->evidence, "in the commit before, %s", note);
  }
}

/* git chooses the commits. It is done when it chooses none that is new. */
static void narrow_down(bisection *self, const char *good) {
  FK_AUTO char *clone = fk_format("%s/.bisect", self->session->run.folder);
  fk_strings *candidates = &self->session->result.candidates;
  const char *bad = self->history.items[self->bad];
  json_auto_t *told = json_object();
  FK_BYTES(output);
  fk_error error;
  bool ok = fk_git_checkout(self->probe.top, bad, clone, &error) &&
            fk_git(clone, NULL, &error, "bisect", "start", "--no-checkout", bad, good, "--", NULL);
  while (ok && (ok = fk_git(clone, &output, &error, "rev-list", "--topo-order", "refs/bisect/bad",
                            "--not", "--glob=refs/bisect/good-*", "--", NULL))) {
    FK_AUTO char *next = fk_git_commit(clone, "BISECT_HEAD", &error);
    split_ids(&output, candidates);
    if (next == NULL || candidates->count == 1 || fk_equal(next, candidates->items[0]) ||
        !fk_set_add(told, next)) {
      break;
    }
    fk_say("     %zu commits are left", candidates->count);
    fk_mark mark = fk_probe_commit(&self->probe, next);
    /* It fails when only skipped commits are left. */
    fk_git(clone, NULL, FK_IGNORED, "bisect", fk_mark_words[mark], next, NULL);
  }
  if (candidates->count > 0 && (ok || fk_interrupts() > 0)) {
    conclude_with_candidates(self);
  } else {
    obstacle(self, &error);
  }
  fk_remove(clone);
}

static void search(bisection *self, const char *named) {
  fk_mark mark = named != NULL ? fk_probe_commit(&self->probe, named) : FK_SKIP;
  if (mark == FK_BAD) {
    fk_say("The revision that --good names has the bug too.");
    for (size_t i = 0; i < self->history.count; i++) {
      self->bad = fk_equal(self->history.items[i], named) ? i : self->bad;
    }
  }
  const char *good = mark == FK_GOOD ? named : step_back(self);
  if (good != NULL) {
    narrow_down(self, good);
  } else {
    conclude_without_good(self);
  }
}

void fk_bisect(fk_session *session, const char *word, const char *good) {
  bisection self = {.session = session, .probe = {.marks = json_object(), .notes = json_object()}};
  FK_AUTO char *test = fk_select_case(session, word);
  FK_AUTO char *named = NULL;
  fk_error error;
  self.step = fk_result_add_step(&session->result, "bisect");
  if (test != NULL && read_history(&self) &&
      (good == NULL || (named = fk_git_base(self.probe.top, good, &error)) != NULL ||
       fk_session_misused(session, error.text)) &&
      fails_today(&self, test) && fails_at_head(&self)) {
    search(&self, named);
  }
  fk_session_drop_targets(session);
  fk_probe_free(&self.probe);
  fk_strings_free(&self.history);
}
