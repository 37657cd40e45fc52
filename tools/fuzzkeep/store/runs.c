#include "store/runs.h"
#include "run/meter.h"
#include "run/signals.h"

#include <errno.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum {
  KEPT_RUNS = 20,
  WRITE_EVERY_MS = 250
};

bool fk_run_is_alive(const fk_project *project, const char *id) {
  FK_AUTO char *lock = fk_project_path(project, "runs/%s/.lock", id);
  FK_AUTO char *unlisted = fk_project_path(project, "scratch/%s/.lock", id);
  return fk_is_locked(lock) || fk_is_locked(unlisted);
}

bool fk_another_run_is_alive(const fk_project *project, const fk_run *own, fk_strings *ended) {
  FK_AUTO char *runs = fk_project_path(project, "runs");
  FK_STRINGS(folders);
  bool found = false;
  fk_glob_folder(runs, "*", &folders);
  for (size_t i = 0; i < folders.count; i++) {
    if (!fk_run_is_alive(project, fk_base_name(folders.items[i]))) {
      fk_strings_add(ended, folders.items[i]);
    } else {
      found = found || !fk_equal(fk_base_name(folders.items[i]), own->id);
    }
  }
  return found;
}

bool fk_run_begin(fk_run *run, const fk_project *project, bool listed, fk_error *error) {
  struct timespec now;
  char date[32];
  clock_gettime(CLOCK_REALTIME, &now);
  strftime(date, sizeof date, "%Y%m%d-%H%M%S", gmtime(&now.tv_sec));
  FK_AUTO char *id = fk_format("%s.%03ld-%07d", date, now.tv_nsec / 1000000, (int)getpid());
  FK_AUTO char *folder = fk_project_path(project, "%s/%s", listed ? "runs" : "scratch", id);
  FK_AUTO char *lock = fk_format("%s/.lock", folder);
  if (!fk_make_folder(folder, error)) {
    return false;
  }
  run->lock = fk_lock(lock);
  if (run->lock < 0) {
    return fk_fail(error, "cannot lock %s: %s", lock, strerror(errno));
  }
  run->listed = listed;
  run->id = fk_copy(id);
  run->folder = fk_copy(folder);
  fk_run_progress(run, "starting", 0, 60000);
  FK_STRINGS(ended);
  fk_another_run_is_alive(project, run, &ended);
  for (size_t i = 0; i + KEPT_RUNS < ended.count + listed; i++) {
    fk_remove(ended.items[i]);
  }
  return true;
}

void fk_run_progress(fk_run *run, const char *phase, uint64_t executions, uint64_t patience_ms) {
  uint64_t now = fk_now_ms();
  if (!run->listed || (phase == run->phase && now - run->written_ms < WRITE_EVERY_MS)) {
    return;
  }
  FK_AUTO char *path = fk_format("%s/status.json", run->folder);
  fk_error error; /* a run goes on without its status */
  json_auto_t *status =
      json_pack("{s:i, s:i, s:s, s:o, s:o, s:o}", "format", 1, "pid", (int)getpid(), "phase", phase,
                "executions", fk_json_count(executions), "progress_ms", fk_json_count(now),
                "patience_ms", fk_json_count(patience_ms + WRITE_EVERY_MS));
  fk_json_save(path, status, FK_SCRATCH, &error);
  run->phase = phase;
  run->written_ms = now;
}

void fk_run_end(fk_run *run, const fk_conclusion *conclusion) {
  if (run->folder == NULL) {
    return;
  }
  FK_AUTO char *path = fk_format("%s/status.json", run->folder);
  json_auto_t *status = fk_json_load(path, FK_IGNORED);
  json_object_set_new(status, "verdict", json_string(fk_verdict_word(conclusion->verdict)));
  json_object_set_new(status, "reason", fk_json_text(conclusion->reason.text));
  if (run->listed) {
    fk_json_save(path, status, FK_SCRATCH, FK_IGNORED);
  } else {
    fk_remove(run->folder);
  }
  close(run->lock);
  fk_string_free(&run->id);
  fk_string_free(&run->folder);
}

/* `alive` was found out first, so a run that ends in between has written its verdict. */
static json_t *inspect(const fk_project *project, const char *id, bool alive) {
  FK_AUTO char *path = fk_project_path(project, "runs/%s/status.json", id);
  json_t *status = fk_json_load(path, FK_IGNORED);
  const char *state = alive ? "running" : "died";
  if (json_object_get(status, "verdict") != NULL) {
    state = "finished";
  } else if (alive && status != NULL) {
    uint64_t age_ms = fk_now_ms() - fk_json_get_count(status, "progress_ms");
    bool stalled = age_ms > fk_json_get_count(status, "patience_ms") ||
                   fk_process_facts_of((pid_t)fk_json_get_count(status, "pid")).suspended;
    json_object_set_new(status, "progress_age_ms", fk_json_count(age_ms));
    state = stalled ? "stalled" : state;
  }
  status = status != NULL ? status : json_pack("{s:s}", "phase", "starting");
  json_object_del(status, "format");
  json_object_del(status, "progress_ms");
  json_object_del(status, "patience_ms");
  json_object_set_new(status, "id", fk_json_text(id));
  json_object_set_new(status, "state", json_string(state));
  return status;
}

json_t *fk_runs_inspect(const fk_project *project) {
  FK_AUTO char *folder = fk_project_path(project, "runs");
  FK_STRINGS(ids);
  json_t *runs = json_array();
  fk_list_folder(folder, &ids);
  for (size_t i = 0; i < ids.count; i++) {
    bool alive = fk_run_is_alive(project, ids.items[i]);
    if (alive || i + 1 == ids.count) {
      json_array_append_new(runs, inspect(project, ids.items[i], alive));
    }
  }
  return runs;
}
