#include "run/memory_file.h"
#include "run/watchdog.h"

#include <errno.h>
#include <limits.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

bool fk_runner_share_page(fk_runner *runner, size_t room, fk_error *error) {
  int fd = fk_memory_file_open(&(fk_bytes){0}).fd; /* without one, only a fork has the page */
  runner->page_size = sizeof(fk_worker_page) + room;
  void *memory = fd >= 0 && ftruncate(fd, (off_t)runner->page_size) != 0
                     ? MAP_FAILED
                     : mmap(NULL, runner->page_size, PROT_READ | PROT_WRITE,
                            MAP_SHARED | (fd < 0 ? MAP_ANONYMOUS : 0), fd, 0);
  if (memory == MAP_FAILED) {
    fk_fail(error, "cannot share memory with a worker: %s", strerror(errno));
    close(fd);
    return false;
  }
  runner->page = memory;
  runner->page_fd = fd;
  return true;
}

bool fk_runner_start_worker(fk_runner *runner, fk_launch launch, fk_error *error) {
  fk_outcome_free(&runner->outcome);
  runner->interrupts = INT_MAX;
  launch.channel = FK_MAX(runner->page_fd, 0);
  bool started = fk_process_start(&runner->process, &launch, error);
  fk_watchdog_enter(runner, FK_PHASE_START, runner->process.id);
  return started;
}

static void end_worker(fk_runner *runner, fk_cause cause) {
  fk_outcome *outcome = &runner->outcome;
  fk_watchdog_kill(runner);
  outcome->wait_status = runner->page->ended != 0 ? runner->page->status : outcome->wait_status;
  bool clean = cause == FK_CAUSE_DIED && outcome->wait_status == 0 && runner->page->stopped != 0;
  fk_watchdog_conclude(runner, clean ? FK_CAUSE_NONE : cause);
}

bool fk_runner_poll(fk_runner *runner) {
  fk_cause cause = runner->process.id != 0 ? fk_watchdog_check(runner) : FK_CAUSE_NONE;
  if (cause != FK_CAUSE_NONE) {
    end_worker(runner, cause);
  }
  return runner->process.id != 0;
}

bool fk_runner_is_held(fk_runner *runner) {
  bool held = runner->process.id != 0 && runner->page->held != 0;
  if (held) {
    fk_watchdog_check(runner);
    runner->outcome.wait_status = runner->page->status;
    fk_watchdog_conclude(runner, FK_CAUSE_DIED);
  }
  return held;
}

void fk_runner_release(fk_runner *runner) {
  fk_outcome_free(&runner->outcome);
  fk_watchdog_enter(runner, FK_PHASE_BETWEEN, runner->process.id);
  runner->page->held = 0;
}

void fk_runner_interrupt(fk_runner *runner) {
  if (fk_runner_poll(runner)) {
    end_worker(runner, FK_CAUSE_INTERRUPT);
  }
}
