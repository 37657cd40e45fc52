#include "workflows/shard/merge.h"
#include "output/console.h"
#include "run/signals.h"
#include "workflows/session/select.h"
#include "workflows/shard/intake.h"
#include "workflows/shard/shard.h"
#include "workflows/shard/source.h"
#include "workflows/shard/summary.h"

#include <inttypes.h>
#include <stdlib.h>

typedef struct merger {
  fk_session *session;
  fk_merged_shards shards;
  json_t *source;
  const json_t *plan; /* the summary of the first shard of this source, or NULL */
} merger;

static const json_t *member_of(const fk_merged_shard *shard, const char *name) {
  return json_object_get(shard->stored.summary, name);
}

static uint64_t number_of(const fk_merged_shard *shard) {
  return fk_json_get_count(shard->stored.summary, "shard");
}

static void load_shards(merger *self, const fk_strings *folders) {
  uint64_t id = 0;
  json_auto_t *ids = json_object();
  for (size_t i = 0; i < folders->count; i++) {
    fk_merged_shard *shard = FK_APPEND(self->shards.items, self->shards.count);
    fk_shard_load(&shard->stored, folders->items[i]);
    const json_t *summary = shard->stored.summary;
    shard->name = summary == NULL ? fk_copy(folders->items[i])
                                  : fk_format("shard %" PRIu64 "/%" PRIu64, number_of(shard),
                                              fk_json_get_count(summary, "of"));
    const char *own = summary != NULL ? fk_json_get_text(summary, "id") : shard->name;
    id += fk_set_add(ids, own) ? fk_hash(own, strlen(own)) : 0;
  }
  self->session->history_id = fk_format("%016" PRIx64, id);
}

/* Whether its verdict and figures are about the same work as the plan's. */
static bool belongs(const merger *self, const fk_merged_shard *shard) {
  return shard->same_source &&
         json_equal(member_of(shard, "of"), json_object_get(self->plan, "of")) &&
         json_equal(member_of(shard, "work"), json_object_get(self->plan, "work"));
}

/* Whether an earlier folder is a copy of it. */
static bool is_repeated(const merger *self, const fk_merged_shard *shard) {
  bool found = false;
  for (const fk_merged_shard *each = self->shards.items; each < shard; each++) {
    found = found || json_equal(each->stored.summary, shard->stored.summary);
  }
  return found;
}

/* Concludes INCONCLUSIVE if anything is wrong with the folder itself. */
static void find_flaw(const merger *self, const fk_merged_shard *shard, fk_conclusion *flaw) {
  const json_t *source = member_of(shard, "source");
  const char *commit = fk_json_get_text(source, "commit");
  if (!fk_is_folder(shard->stored.folder)) {
    fk_conclude(flaw, FK_INCONCLUSIVE, "there is no such folder");
  } else if (shard->stored.damage.text[0] != '\0') {
    fk_conclude(flaw, FK_INCONCLUSIVE, "it is damaged: %s", shard->stored.damage.text);
  } else if (!json_is_true(member_of(shard, "finished"))) {
    fk_conclude(flaw, FK_INCONCLUSIVE, "it is unfinished: it is still going, or it was killed");
  } else if (source == NULL || self->source == NULL) {
    fk_conclude(flaw, FK_INCONCLUSIVE, "its source could not be compared with this one");
  } else if (!fk_equal(commit, fk_json_get_text(self->source, "commit"))) {
    fk_conclude(flaw, FK_INCONCLUSIVE, "it is from another commit, %.12s",
                commit[0] != '\0' ? commit : "or from none");
  } else if (!shard->same_source) {
    fk_conclude(flaw, FK_INCONCLUSIVE, "its source has other uncommitted changes than this one");
  } else if (!belongs(self, shard)) {
    fk_conclude(
        flaw, FK_INCONCLUSIVE,
        "it is from a run with other targets, other sanitizers or another number of shards");
  }
}

/* Gives `flaw` to each target that the shard of that number has in the plan, or to all for 0. */
static void taint_targets(const merger *self, uint64_t number, const char *name,
                          const fk_conclusion *flaw) {
  const json_t *work = json_object_get(self->plan, "work");
  uint64_t count = fk_json_get_count(self->plan, "of");
  for (size_t i = 0; i < self->session->result.target_count; i++) {
    fk_target_result *target = &self->session->result.targets[i];
    bool has = number == 0;
    for (size_t k = 0; !has && k < json_array_size(work); k++) {
      has = fk_shard_has_piece(number, count, k, json_array_size(work)) &&
            fk_equal(fk_json_get_text(json_array_get(work, k), "target"), target->name);
    }
    if (has) {
      fk_conclude(&target->conclusion, flaw->verdict, "%s: %s", name, flaw->reason.text);
    }
  }
}

static void add_shard_step(const merger *self, const fk_merged_shard *shard) {
  const json_t *summary = shard->stored.summary;
  fk_step *step = fk_result_add_step(&self->session->result, shard->name);
  bool speaks = summary != NULL && (shard->same_source || member_of(shard, "source") == NULL);
  if (speaks && fk_summarized_verdict(summary) > FK_INCONCLUSIVE) {
    fk_conclude(&step->conclusion, fk_summarized_verdict(summary), "%s",
                fk_json_get_text(summary, "reason"));
  }
  fk_conclusion flaw = {0};
  find_flaw(self, shard, &flaw);
  taint_targets(self, belongs(self, shard) ? number_of(shard) : 0, shard->name, &flaw);
  if (flaw.verdict != FK_UNDECIDED && step->conclusion.verdict != FK_UNDECIDED) {
    fk_strings_add(&step->evidence, flaw.reason.text);
  }
  fk_conclude(&step->conclusion, flaw.verdict, "%s", flaw.reason.text);
  fk_conclude(&step->conclusion,
              fk_summarized_verdict(summary) == FK_PASS ? FK_PASS : FK_INCONCLUSIVE, "%s",
              fk_json_get_text(summary, "reason"));
  if (summary != NULL && step->conclusion.verdict != FK_PASS) {
    fk_strings_printf(&step->evidence, "folder: %s", shard->stored.folder);
  }
}

static void add_steps(const merger *self) {
  uint64_t count = fk_json_get_count(self->plan, "of");
  bool present[FK_MOST_SHARDS + 1] = {false};
  for (size_t i = 0; i < self->shards.count; i++) {
    const fk_merged_shard *shard = &self->shards.items[i];
    present[number_of(shard)] |= fk_json_get_count(shard->stored.summary, "of") == count;
    if (!is_repeated(self, shard) || shard->stored.damage.text[0] != '\0') {
      add_shard_step(self, shard);
    }
  }
  for (uint64_t number = 1; number <= count; number++) {
    if (!present[number]) {
      FK_AUTO char *name = fk_format("shard %" PRIu64 "/%" PRIu64, number, count);
      fk_step *step = fk_result_add_step(&self->session->result, name);
      fk_conclude(&step->conclusion, FK_INCONCLUSIVE, "it is missing");
      taint_targets(self, number, name, &step->conclusion);
    }
  }
}

static void add_up_target(const merger *self, fk_target_result *total) {
  size_t count = 0;
  for (size_t i = 0; i < self->shards.count; i++) {
    const fk_merged_shard *shard = &self->shards.items[i];
    const json_t *part = json_object_get(member_of(shard, "targets"), total->name);
    if (part == NULL || !shard->same_source || is_repeated(self, shard)) {
      continue;
    }
    count++;
    fk_add_summarized_target(total, part);
    if (fk_summarized_verdict(part) != FK_PASS) {
      fk_conclude(&total->conclusion, fk_summarized_verdict(part), "%s: %s", shard->name,
                  fk_json_get_text(part, "reason"));
    }
  }
  if (total->executions > 0 && fk_interrupts() == 0) {
    fk_conclude(&total->conclusion, FK_PASS, "nothing %sfailed in %s executions of %zu shard%s",
                total->finding_count > 0 ? "new " : "", fk_count_label(total->executions).text,
                FK_PLURAL(count));
  }
}

static void leave_findings(merger *self, const char *name) {
  size_t count = 0;
  fk_error error;
  for (size_t i = 0; i < self->shards.count; i++) {
    fk_shard *shard = &self->shards.items[i].stored;
    const fk_shard_target *files = fk_shard_target_of(shard, name);
    count += files != NULL ? files->findings.count : 0;
    if (files != NULL && !fk_leave_pending(&self->session->project, shard, files, &error)) {
      fk_complain("%s", error.text);
    }
  }
  if (count > 0) {
    FK_AUTO char *path = fk_project_path(&self->session->project, "findings/%s/pending", name);
    fk_say("%s: %zu finding%s could not be tried; the next run takes them from %s", name,
           FK_PLURAL(count), fk_shown_path(path));
  }
}

/* Those of the plan, under its sanitizers, and any other that a folder has files of. */
static void list_targets(const merger *self, json_t *names) {
  for (size_t i = 0; i < self->shards.count; i++) {
    const fk_merged_shard *shard = &self->shards.items[i];
    const json_t *work = shard->same_source ? member_of(shard, "work") : NULL;
    for (size_t k = 0; k < json_array_size(work); k++) {
      const char *name = fk_json_get_text(json_array_get(work, k), "target");
      fk_set_add(names, name);
      fk_assign_sanitizer(
          self->session, name,
          fk_sanitizer_named(fk_json_get_text(json_array_get(work, k), "sanitizer")));
    }
    for (size_t k = 0; k < shard->stored.target_count; k++) {
      const fk_shard_target *files = &shard->stored.targets[k];
      if (files->findings.count + files->inputs.count > 0) {
        fk_set_add(names, files->name);
      }
    }
  }
}

static void choose_targets(merger *self, bool selected) {
  fk_session *session = self->session;
  json_auto_t *wanted = json_object();
  FK_STRINGS(names);
  FK_STRINGS(others);
  list_targets(self, wanted);
  for (size_t i = 0; i < session->target_count; i++) {
    const char *name = session->targets[i].name;
    fk_strings_add(json_object_del(wanted, name) == 0 ? &names : &others, name);
  }
  fk_session_set_targets(session, &names);
  const char *name = NULL;
  json_t *value = NULL;
  json_object_foreach(wanted, name, value) {
    leave_findings(self, name);
    if (selected) {
      fk_conclude(&fk_result_add_step(&session->result, name)->conclusion, FK_BLOCKED,
                  "a shard has this target, but this build does not; configure both alike");
    }
  }
  if (others.count > 0 && names.count > 0 && self->plan != NULL) {
    FK_AUTO char *list = fk_strings_join(&others, ", ");
    fk_note_limit(session->targets, "no shard was given these other targets: %s", list);
  }
}

static void compare_sources(merger *self) {
  self->source = fk_describe_source(&self->session->project);
  for (size_t i = 0; i < self->shards.count; i++) {
    fk_merged_shard *shard = &self->shards.items[i];
    shard->same_source = json_equal(member_of(shard, "source"), self->source);
    if (shard->same_source && self->plan == NULL) {
      self->plan = shard->stored.summary;
    }
  }
  if (json_is_string(json_object_get(self->plan, "inject"))) {
    self->session->settings.inject =
        fk_inject_name(fk_inject_named(fk_json_get_text(self->plan, "inject")));
  }
}

static void merge_target(merger *self, fk_session_target *target) {
  fk_error error;
  bool ready = target->ready && fk_interrupts() == 0 &&
               (fk_make_folder(target->staged, &error) ||
                fk_conclude_obstacle(&target->result->conclusion, error.text));
  if (ready && fk_take_findings(target, &self->shards)) {
    fk_take_inputs(target, &self->shards);
  } else {
    leave_findings(self, target->name);
    fk_conclude(&target->result->conclusion, FK_INCONCLUSIVE, "not all could be tried here");
  }
  add_up_target(self, target->result);
  fk_runner_stop(&target->runner);
  fk_runner_stop(&target->normal_runner);
}

void fk_merge_shards(fk_session *session, const fk_strings *folders) {
  merger self = {.session = session};
  session->settings.keep_going = true;
  load_shards(&self, folders);
  bool selected = fk_session_select(session, &(fk_strings){0});
  compare_sources(&self);
  choose_targets(&self, selected);
  fk_session_build(session);
  for (size_t i = 0; i < session->target_count; i++) {
    merge_target(&self, &session->targets[i]);
  }
  add_steps(&self);
  for (size_t i = 0; i < self.shards.count; i++) {
    fk_shard_free(&self.shards.items[i].stored);
    free(self.shards.items[i].name);
  }
  free(self.shards.items);
  json_decref(self.source);
}
