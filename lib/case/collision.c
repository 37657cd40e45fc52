/* Under `ctest -j`, cases that write a file of one name can make each other fail, and also pass.
 * Nearly all harnesses write none. So cases run side by side, each with a shared lock. One that is
 * in doubt, and is shown to use such a file, runs again with the lock to itself. */
#include "case/case.h"
#include "case/trace.h"
#include "run/signals.h"
#include "target/inputs.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct traced_case {
  fk_case *self;
  fk_case_result (*run)(fk_case *self);
} traced_case;

static void run_traced(void *context) {
  const traced_case *traced = context;
  traced->self->quiet = true;
  traced->run(traced->self);
}

/* The caller frees it. */
static char *find_fixed_file(traced_case traced) {
  FK_STRINGS(first);
  FK_STRINGS(second);
  FK_AUTO char *own = fk_format("%s/_fuzzkeep/random", traced.self->target.build);
  fk_trace_creations(run_traced, &traced, &first);
  for (size_t i = 0, traces = 1; i < first.count; i++) {
    if (fk_can_collide(first.items[i]) && !fk_starts_with(first.items[i], own)) {
      if (traces++ == 1) {
        fk_trace_creations(run_traced, &traced, &second);
      }
      if (fk_strings_has(&second, first.items[i])) {
        return fk_copy(first.items[i]);
      }
    }
  }
  return NULL;
}

/* Writes to a mapped file are not counted. So one case is traced whenever the harness is new, and
 * if it has a fixed file, all are in doubt. Returns the path of the note that says "clean" or
 * "shares". */
static char *note_path(const fk_case *self, const char *answer) {
  return fk_format("%s/_fuzzkeep/%s.%s", self->target.build, self->target.name, answer);
}

static bool has_note(const fk_case *self, const char *answer) {
  FK_AUTO char *path = note_path(self, answer);
  struct stat note;
  struct stat harness;
  return stat(path, &note) == 0 && stat(self->target.executable, &harness) == 0 &&
         note.st_mtime >= harness.st_mtime;
}

static char *trace_and_note(traced_case traced) {
  char *file = find_fixed_file(traced);
  FK_AUTO char *path = note_path(traced.self, file != NULL ? "shares" : "clean");
  if (file != NULL || traced.self->path != NULL) {
    close(creat(path, 0666));
  }
  return file;
}

static int open_lock(const fk_case *self, const char *name) {
  FK_AUTO char *path = fk_format("%s/_fuzzkeep/%s.lock", self->target.build, name);
  return open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0666); /* until this process ends */
}

fk_case_result fk_case_without_collision(fk_case *self, fk_case_result (*run)(fk_case *self)) {
  int lock = open_lock(self, "cases"); /* holds the id of the launcher that began last */
  int door = open_lock(self, "door");  /* keeps new cases out while one waits to be alone */
  pid_t last = getpid();
  flock(door, LOCK_EX);
  bool first = flock(lock, LOCK_EX | LOCK_NB) == 0;
  bool locked = flock(lock, LOCK_SH) == 0 && pwrite(lock, &last, sizeof last, 0) > 0;
  flock(door, LOCK_UN);

  uint64_t written = fk_written_elsewhere();
  fk_case_result result = run(self);
  bool in_doubt = result == FK_CASE_FAILED
                      ? !fk_names_memory_error(fk_bytes_text(&fk_case_output))
                      : fk_written_elsewhere() > written || has_note(self, "shares") ||
                            (self->path != NULL && !has_note(self, "clean"));
  bool alone = first && pread(lock, &last, sizeof last, 0) > 0 && last == getpid();
  FK_AUTO char *file = locked && in_doubt && !alone && fk_interrupts() == 0
                           ? trace_and_note((traced_case){self, run})
                           : NULL;
  if (file == NULL) {
    return result;
  }
  flock(lock, LOCK_UN);
  flock(door, LOCK_EX);
  flock(lock, LOCK_EX);
  fk_case_output.size = result == FK_CASE_FAILED ? fk_case_output.size : 0;
  fk_case_say(
      "%sThe harness writes %s, as other cases may. The result is that of a second run, alone.",
      result == FK_CASE_FAILED ? "That was beside other cases. " : "", file);
  return run(self);
}
