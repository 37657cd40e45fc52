/* Under `ctest -j`, cases that write a file of one name can make each other fail, and also pass.
 * Nearly all harnesses write none. So cases run side by side, each with a shared lock, and one
 * whose result is in doubt runs again with the lock to itself. */
#include "case/case.h"
#include "run/signals.h"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

/* The numbers in the lock file. */
typedef enum note {
  LAST_STARTED, /* the id of a launcher */
  LAST_WROTE    /* when a case that had written a file ended */
} note;

static bool write_note(int lock, note which, uint64_t value) {
  return pwrite(lock, &value, sizeof value, (off_t)(which * sizeof value)) == (ssize_t)sizeof value;
}

static uint64_t read_note(int lock, note which) {
  uint64_t value = 0;
  return pread(lock, &value, sizeof value, (off_t)(which * sizeof value)) > 0 ? value : 0;
}

static fk_case_result run_and_watch(fk_case *self, fk_case_result (*run)(fk_case *self),
                                    bool *wrote) {
  uint64_t before = fk_written_elsewhere();
  self->reported = false;
  fk_case_result result = run(self);
  *wrote =
      fk_written_elsewhere() > before && !self->reported; /* a sanitizer writes to its symbolizer */
  return result;
}

fk_case_result fk_case_without_collision(fk_case *self, fk_case_result (*run)(fk_case *self)) {
  FK_AUTO char *path = fk_format("%s/_fuzzkeep/cases.lock", self->target.build);
  int lock = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0666); /* held until this process ends */
  uint64_t began_ms = fk_now_ms();
  bool first =
      flock(lock, LOCK_EX | LOCK_NB) == 0 && write_note(lock, LAST_STARTED, (uint64_t)getpid());
  if (flock(lock, LOCK_SH) != 0 || (!first && !write_note(lock, LAST_STARTED, 0))) {
    return run(self);
  }
  bool wrote = false;
  fk_case_result result = run_and_watch(self, run, &wrote);
  if (wrote) {
    write_note(lock, LAST_WROTE, fk_now_ms());
  }
  bool alone = first && read_note(lock, LAST_STARTED) == (uint64_t)getpid();
  if (alone || (result != FK_CASE_FAILED && !wrote) || flock(lock, LOCK_EX) != 0 ||
      fk_interrupts() > 0) {
    return result;
  }

  uint64_t wrote_ms = read_note(lock, LAST_WROTE);
  fk_bytes doubted = fk_case_output;
  fk_case_output = (fk_bytes){0};
  fk_case_result again = run_and_watch(self, run, &wrote);
  if (again == FK_CASE_FAILED || wrote || (wrote_ms >= began_ms && wrote_ms <= fk_now_ms())) {
    fk_bytes_free(&doubted);
    return again;
  }
  /* No file explains the failure, so it stands. */
  fk_bytes_free(&fk_case_output);
  fk_case_output = doubted;
  fk_case_say("It passed when it ran again, with no other case running.");
  return result;
}
