#include "workflows/fuzz/collision.h"
#include "core/lines.h"
#include "run/memory_file.h"
#include "support/read.h"
#include "target/inputs.h"

#include <fcntl.h>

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
  fk_error error;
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
  fk_read_file(log.path, FK_MAX_INPUT_SIZE, &text, &error);
  fk_split_lines(&text, paths, &error);
  close(guard);
  close(log.fd);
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
