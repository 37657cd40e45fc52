#include "workflows/fuzz/collision.h"
#include "core/lines.h"
#include "os/files.h"
#include "output/console.h"
#include "run/memory_file.h"
#include "support/read.h"
#include "target/inputs.h"

#include <fcntl.h>

#include <stdlib.h>
#include <unistd.h>

enum {
  PATIENCE_MS = 1000
};

static void list_created(fk_session_target *target, const fk_bytes *inputs, fk_strings *paths) {
  fk_target watched = target->instrumented;
  const char *preloaded = fk_strings_value(&watched.environment, "LD_PRELOAD=");
  fk_memory_file log = fk_memory_file_open(&(fk_bytes){0});
  int guard = open(target->tree.guard, O_RDONLY | O_CLOEXEC); /* its path may hold a space */
  FK_STRINGS(environment);
  FK_BYTES(text);
  fk_runner runner;
  fk_strings_add_all(&environment, &watched.environment);
  fk_strings_printf(&environment, "LD_PRELOAD=/proc/%d/fd/%d:%s", (int)getpid(), guard,
                    preloaded != NULL ? preloaded : "");
  fk_strings_printf(&environment, "FUZZKEEP_GUARD_LOG=%s", log.path);
  watched.environment = environment;
  fk_runner_init_like(&runner, &watched, &target->runner);
  runner.namer = (fk_frame_namer){0};
  runner.samples = 0;
  runner.patience_ms = runner.timeout_ms = PATIENCE_MS;
  fk_run_input(&runner, inputs, FK_FORKED);
  fk_runner_free(&runner);
  fk_read_file(log.path, FK_MAX_INPUT_SIZE, &text, FK_IGNORED);
  fk_split_lines(&text, paths, FK_IGNORED);
  close(guard);
  close(log.fd);
}

bool fk_creates_files(fk_session_target *target, const fk_bytes *inputs) {
  FK_STRINGS(paths);
  bool creates = false;
  list_created(target, inputs, &paths);
  for (size_t i = 0; i < paths.count; i++) {
    creates = creates || fk_can_collide(paths.items[i]);
  }
  return creates;
}

char *fk_fixed_file(fk_session_target *target, const fk_bytes *inputs) {
  FK_STRINGS(first);
  FK_STRINGS(second);
  list_created(target, inputs, &first);
  if (first.count > 0) {
    list_created(target, inputs, &second);
  }
  for (size_t i = 0; i < second.count; i++) {
    const char *path = second.items[i];
    if (fk_can_collide(path) && fk_strings_has(&first, path)) {
      return fk_copy(path);
    }
  }
  return NULL;
}

struct fk_postponed {
  char *pending; /* holds the input, in case the run is killed */
  fk_bytes input;
  fk_bytes history;
  uint64_t calls;
  fk_failure seen;
  fk_capture output;
  fk_postponed *next;
};

void fk_postpone(fk_postponed **list, fk_session_target *target, const fk_failing_input *failing) {
  fk_postponed *added = fk_alloc(sizeof *added);
  *added =
      (fk_postponed){.pending = fk_pending_path(target), .calls = failing->calls, .next = *list};
  fk_bytes_set(&added->input, failing->input->data, failing->input->size);
  failing->history(failing->context, &added->history);
  fk_failure_copy(&added->seen, failing->seen);
  fk_capture_add(&added->output, fk_bytes_text(&failing->output->kept), failing->output->kept.size);
  fk_write_file(added->pending, &added->input, FK_SCRATCH, FK_IGNORED); /* it is in memory too */
  *list = added;
}

static void copy_history(const void *postponed, fk_bytes *sequence) {
  const fk_bytes *history = &((const fk_postponed *)postponed)->history;
  fk_bytes_set(sequence, history->data, history->size);
}

static bool try_one(const fk_postponed *self, fk_session_target *target) {
  fk_finding *finding = NULL;
  fk_failing_input failing = {.input = &self->input,
                              .seen = &self->seen,
                              .output = &self->output,
                              .origin = "fuzzing",
                              .history = copy_history,
                              .context = self,
                              .calls = self->calls,
                              .may_have_collided = !fk_names_memory_error(self->seen.kind)};
  if (fk_triage(target, &failing, &finding) != FK_TRIAGE_VANISHED) {
    return true;
  }
  FK_AUTO char *kept = fk_keep_input(target, &self->seen, &self->input);
  fk_note_limit(target,
                "a failure (%s) that came only while workers shared a file was not counted: %s",
                self->seen.kind, kept != NULL ? fk_shown_path(kept) : "not kept");
  return false;
}

bool fk_try_postponed(fk_postponed **list, fk_session_target *target) {
  bool failed = false;
  for (fk_postponed *first = NULL; (first = *list) != NULL; free(first)) {
    failed = try_one(first, target) || failed;
    *list = first->next;
    unlink(first->pending);
    free(first->pending);
    fk_bytes_free(&first->input);
    fk_bytes_free(&first->history);
    fk_failure_free(&first->seen);
    fk_capture_free(&first->output);
  }
  return failed;
}
