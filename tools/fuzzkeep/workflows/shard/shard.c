#include "workflows/shard/shard.h"
#include "output/console.h"
#include "run/signals.h"
#include "store/record.h"
#include "target/inputs.h"
#include "workflows/fuzz/campaign.h"
#include "workflows/session/select.h"
#include "workflows/shard/source.h"
#include "workflows/shard/summary.h"
#include "workflows/triage/findings.h"

#include <inttypes.h>
#include <unistd.h>

enum {
  COPY_EVERY_MS = 1000,
  COPYING_SHARE = 50 /* of the time, at most */
};

typedef struct writer {
  fk_session *session;
  const char *folder;
  json_t *summary;
  json_t *copied; /* the paths of cached inputs */
  uint64_t due_ms;
  fk_error error; /* the first */
} writer;

static void write_file(writer *self, const char *path, const fk_bytes *content,
                       fk_durability durability) {
  fk_error error;
  if (!fk_exists(path) && !fk_write_file(path, content, durability, &error) &&
      self->error.text[0] == '\0') {
    self->error = error;
  }
}

/* The whole cache goes, since the one that it is merged into may lack any of it. */
static void copy_inputs(writer *self, const fk_session_target *target, const char *folder) {
  FK_STRINGS(paths);
  FK_BYTES(input);
  fk_glob_folder(target->cache, "*", &paths);
  for (size_t i = 0; i < paths.count; i++) {
    if (fk_set_add(self->copied, paths.items[i]) &&
        fk_input_read(paths.items[i], &input, FK_IGNORED)) {
      FK_AUTO char *name = fk_shard_file_name(FK_SHARD_INPUT, &input);
      FK_AUTO char *path = fk_format("%s/%s", folder, name);
      write_file(self, path, &input, FK_SCRATCH);
    }
  }
}

/* One input may be that of several findings. */
static void write_finding(writer *self, const char *folder, const fk_bytes *input,
                          const json_t *record, json_t *wanted) {
  FK_AUTO char *name = fk_shard_file_name(FK_SHARD_FINDING, input);
  FK_BYTES(text);
  fk_json_print(&text, record);
  FK_AUTO char *path =
      fk_format("%s/%s-%08" PRIx32, folder, name, (uint32_t)fk_hash(text.data, text.size));
  FK_AUTO char *record_path = fk_format("%s.json", path);
  write_file(self, path, input, FK_DURABLE);
  if (record != NULL) {
    write_file(self, record_path, &text, FK_DURABLE);
  }
  fk_set_add(wanted, path);
  fk_set_add(wanted, record_path);
}

static void copy_findings(writer *self, const fk_session_target *target, const char *folder) {
  FK_AUTO char *pending = fk_format("%s/pending", target->findings);
  json_auto_t *wanted = json_object();
  FK_STRINGS(paths);
  FK_BYTES(input);
  for (size_t i = 0; i < target->result->finding_count; i++) {
    const fk_finding *finding = &target->result->findings[i];
    json_auto_t *record = fk_summarize_finding(&self->session->project, finding);
    write_finding(self, folder, &finding->input, record, wanted);
  }
  fk_glob_folder(pending, "*", &paths);
  for (size_t i = 0; i < paths.count; i++) {
    if (fk_input_read(paths.items[i], &input, FK_IGNORED)) {
      json_auto_t *record = fk_pending_record(paths.items[i]);
      write_finding(self, folder, &input, record, wanted);
    }
  }
  fk_strings_free(&paths);
  fk_glob_folder(folder, FK_SHARD_FINDING "*", &paths);
  for (size_t i = 0; i < paths.count && self->error.text[0] == '\0'; i++) {
    if (!fk_set_has(wanted, paths.items[i])) {
      unlink(paths.items[i]);
    }
  }
}

static void finish(writer *self) {
  fk_result *result = &self->session->result;
  if (self->error.text[0] == '\0') {
    fk_summarize_result(&self->session->project, result, self->summary);
    json_object_set_new(
        self->summary, "finished",
        json_boolean(fk_interrupts() == 0 || result->conclusion.verdict == FK_PASS));
    fk_shard_save(self->folder, self->summary, &self->error);
  }
  if (self->error.text[0] != '\0') {
    fk_complain("%s", self->error.text);
    fk_conclude(&result->conclusion, FK_BLOCKED, "%s", self->error.text);
  }
}

static void update(void *context, fk_moment moment) {
  writer *self = context;
  uint64_t began_ms = fk_now_ms();
  bool due = began_ms >= self->due_ms || moment == FK_AT_THE_END;
  for (size_t i = 0; (due || moment == FK_AT_A_FINDING) && i < self->session->target_count; i++) {
    const fk_session_target *target = &self->session->targets[i];
    FK_AUTO char *folder = fk_shard_target_path(self->folder, target->name);
    copy_findings(self, target, folder);
    if (due) {
      copy_inputs(self, target, folder);
    }
  }
  if (due) {
    self->due_ms = fk_now_ms() +
                   FK_MIN(FK_MAX((fk_now_ms() - began_ms) * COPYING_SHARE, (uint64_t)COPY_EVERY_MS),
                          (uint64_t)COPY_EVERY_MS * COPYING_SHARE);
  }
  if (moment == FK_AT_THE_END) {
    finish(self);
  }
}

bool fk_leave_pending(const fk_project *project, fk_shard *shard, const fk_shard_target *target,
                      fk_error *error) {
  FK_BYTES(input);
  bool ok = true;
  for (size_t i = 0; ok && i < target->findings.count; i++) {
    if (fk_shard_read(shard, target->findings.items[i], &input)) {
      json_auto_t *record = fk_shard_record(shard, target->findings.items[i]);
      FK_AUTO char *path =
          fk_project_path(project, "findings/%s/pending/shard~%s", target->name,
                          fk_base_name(target->findings.items[i]) + strlen(FK_SHARD_FINDING));
      FK_AUTO char *record_path = fk_pending_record_path(path);
      json_object_del(record, "state"); /* which the next run finds out */
      ok = (record == NULL || fk_json_save(record_path, record, FK_DURABLE, error)) &&
           fk_write_file(path, &input, FK_DURABLE, error);
    }
  }
  return ok;
}

/* An earlier shard in the folder may never have been merged. So this run tries its findings, and
 * those of other targets stay. */
static bool take_over_folder(writer *self) {
  const fk_session *session = self->session;
  fk_shard earlier;
  bool ok = true;
  fk_shard_load(&earlier, self->folder);
  for (const fk_shard_target *each = earlier.targets;
       ok && each < earlier.targets + earlier.target_count; each++) {
    ok = !fk_set_has(session->assigned, each->name) ||
         fk_leave_pending(&session->project, &earlier, each, &self->error);
    for (size_t i = 0; i < each->inputs.count; i++) {
      unlink(each->inputs.items[i]);
    }
  }
  fk_shard_free(&earlier);
  return ok && fk_shard_save(self->folder, self->summary, &self->error);
}

static json_t *list_work(const fk_session *session) {
  json_t *work = json_array();
  json_auto_t *listed = json_object();
  FK_STRINGS(names);
  for (size_t i = 0; i < session->target_count; i++) {
    const fk_session_target *target = &session->targets[i];
    fk_strings_add(&names, target->name);
    json_object_set_new(listed, target->name, fk_json_count(fk_listed_sanitizers(target)));
  }
  fk_strings_sort(&names);
  for (size_t sanitizer = 0; sanitizer < FK_SANITIZERS; sanitizer++) {
    for (size_t i = 0; i < names.count; i++) {
      if ((fk_json_get_count(listed, names.items[i]) >> sanitizer & 1) != 0) {
        json_array_append_new(work, json_pack("{s:s, s:s}", "target", names.items[i], "sanitizer",
                                              fk_sanitizer_names[sanitizer]));
      }
    }
  }
  return work;
}

static void take_share(writer *self, uint64_t number, uint64_t count) {
  fk_session *session = self->session;
  json_t *work = list_work(session);
  FK_STRINGS(names);
  FK_STRINGS(shown);
  json_object_set_new(self->summary, "source", fk_describe_source(&session->project));
  json_object_set_new(self->summary, "work", work);
  for (size_t i = 0; i < json_array_size(work); i++) {
    if (fk_shard_has_piece(number, count, i, json_array_size(work))) {
      const char *name = fk_json_get_text(json_array_get(work, i), "target");
      const char *sanitizer = fk_json_get_text(json_array_get(work, i), "sanitizer");
      fk_assign_sanitizer(session, name, fk_sanitizer_named(sanitizer));
      fk_strings_add_once(&names, name);
      fk_strings_printf(&shown, "%s (%s)", name, sanitizer);
    }
  }
  FK_AUTO char *list = fk_strings_join(&shown, ", ");
  fk_say("Shard %" PRIu64 " of %" PRIu64 " has: %s", number, count, list);
  fk_session_set_targets(session, &names);
}

int fk_run_shard(fk_session *session, const fk_strings *patterns, uint64_t number, uint64_t count) {
  FK_AUTO char *folder = fk_absolute_path(session->settings.out);
  uint64_t state = (uint64_t)session->settings.seed << 32 | number;
  session->settings.seed = (uint32_t)(fk_random(&state) % UINT32_MAX) + 1;
  json_auto_t *copied = json_object();
  json_auto_t *summary = json_pack(
      "{s:o, s:o, s:o, s:b, s:o}", "shard", fk_json_count(number), "of", fk_json_count(count), "id",
      json_sprintf("%016" PRIx64, fk_hash(session->run.id, strlen(session->run.id)) + state),
      "finished", false, "inject", fk_json_text(session->settings.inject));
  writer self = {.session = session, .folder = folder, .summary = summary, .copied = copied};
  bool open = fk_make_folder(folder, &self.error) &&
              (!fk_is_locked(folder) ||
               fk_fail(&self.error, "another shard is writing to %s; give each its own", folder));
  int lock = open ? fk_lock(folder) : -1;
  if (!open || !fk_shard_save(folder, summary, &self.error)) {
    fk_conclude_obstacle(&session->result.conclusion, self.error.text);
  } else if (!fk_session_select(session, patterns)) {
    session->listener = (fk_listener){update, &self};
  } else {
    take_share(&self, number, count);
    bool taken = take_over_folder(&self);
    session->listener = (fk_listener){update, &self};
    if (taken) {
      fk_session_build(session);
      fk_campaign(session);
    }
  }
  int exit_code = fk_session_end(session);
  close(lock);
  return exit_code;
}
