/* Under `ctest -j`, cases that change a file of one name could make each other fail, and also pass.
 * Nearly all harnesses change none, or only files of their own. So cases run side by side, each
 * with a shared lock, and one that is about to change any other file is ended before it does. It
 * then runs with the lock to itself.
 *
 * Its wait for that lock counts against `ctest --timeout`. */
#include "case/case.h"
#include "run/file_watch.h"
#include "run/signals.h"

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>
#if defined(__linux__)
#include <sys/prctl.h>
#endif

enum {
  NO_RESULT = 2, /* an exit code beside those of fk_case_result */
  KEPT_NAMES = 64
};

/* The files that an attempt has lately made under names of its own. */
typedef struct own_files {
  char paths[KEPT_NAMES][FK_LONGEST_PATH];
  size_t count;
  int locks; /* a file in which it has locked one byte for each name */
} own_files;

static int open_lock(const fk_case *self, const char *name) {
  FK_AUTO char *path = fk_format("%s/_fuzzkeep/%s.lock", self->target.build, name);
  return open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0666); /* until this process ends */
}

static int attempt(fk_case *self, fk_case_run *run, int socket) {
#if defined(__linux__)
  prctl(PR_SET_PDEATHSIG, SIGKILL);
#endif
  fk_signals_install();
  fk_case_result result = fk_watch_me(socket, false) ? run(self) : (fk_case_result)NO_RESULT;
  if (fk_interrupts() > 0 && !fk_case_saw_failure) {
    return NO_RESULT;
  }
  fputs(fk_bytes_text(&fk_case_output), stdout);
  fflush(stdout);
  return (int)result;
}

/* A name is its own if it is new, and comes from mkstemp() or has its process id. That could be
 * chance, so the name is locked too. */
static bool claim(own_files *own, const fk_file_call *call, const char *path) {
  for (size_t i = 0; i < FK_MIN(own->count, (size_t)KEPT_NAMES); i++) {
    if (fk_equal(own->paths[i], path)) {
      return true;
    }
  }
  FK_AUTO char *process = fk_format("%u", call->process);
  struct flock byte = {
      .l_type = F_WRLCK, .l_start = (off_t)(fk_hash(path, strlen(path)) >> 34), .l_len = 1};
  if ((call->use != FK_FILE_TEMPORARY && strstr(fk_base_name(path), process) == NULL) ||
      fcntl(own->locks, F_SETLK, &byte) != 0 || access(path, F_OK) == 0 ||
      fk_watch_may_disturb(call)) {
    return false;
  }
  memcpy(own->paths[own->count++ % KEPT_NAMES], path, strlen(path) + 1);
  return true;
}

/* Returns when the attempt has ended. A call that could harm another case is never answered. */
static void follow_attempt(const fk_case *self, pid_t child, int watch) {
  static fk_file_call call;
  static own_files own;
  FK_AUTO char *random = fk_format("%s/_fuzzkeep/random", self->target.build);
  bool stopping = false;
  own.locks = open_lock(self, "names");
  while (!fk_process_ended(&(fk_process){.id = child})) {
    struct pollfd fds[2] = {{watch, POLLIN, 0}};
    fk_wait(fds, 1, -1);
    bool called = (fds[0].revents & POLLIN) != 0;
    bool harmless = called && fk_watch_read(watch, &call); /* or a signal has disturbed it */
    for (size_t i = 0; harmless && call.use != FK_FILE_LOOKED_UP && i < call.count; i++) {
      harmless = fk_starts_with(call.paths[i], random) || claim(&own, &call, call.paths[i]);
    }
    if (harmless) {
      fk_watch_allow(watch, &call);
    }
    if (!stopping && ((called && !harmless) || fk_interrupts() > 0)) {
      stopping = kill(child, SIGTERM) == 0;
    }
  }
  for (size_t i = 1; stopping && i <= FK_MIN(own.count, (size_t)KEPT_NAMES); i++) {
    remove(own.paths[(own.count - i) % KEPT_NAMES]); /* since it cannot do so itself */
  }
  close(own.locks);
}

/* Returns an fk_case_result, whose output has been printed, or NO_RESULT. */
static int run_beside_others(fk_case *self, fk_case_run *run) {
  int ends[2] = {-1, -1};
  int status = 0;
  pid_t child = socketpair(AF_UNIX, SOCK_STREAM, 0, ends) == 0 ? fork() : -1;
  if (child == 0) {
    close(ends[0]);
    fcntl(ends[1], F_SETFD, FD_CLOEXEC);
    _exit(attempt(self, run, ends[1]));
  }
  close(ends[1]);
  int watch = fk_watch_receive(ends[0]);
  close(ends[0]);
  if (child < 0) {
    return NO_RESULT;
  }
  follow_attempt(self, child, watch);
  close(watch);
  return waitpid(child, &status, 0) == child && WIFEXITED(status) ? WEXITSTATUS(status)
                                                                  : FK_CASE_FAILED;
}

fk_case_result fk_case_without_collision(fk_case *self, fk_case_run *run) {
  int lock = open_lock(self, "cases");
  int door = open_lock(self, "door"); /* keeps new cases out while one waits to be alone */
  flock(door, LOCK_EX);
  flock(lock, LOCK_SH);
  flock(door, LOCK_UN);
  int result = run_beside_others(self, run);
  if (result != NO_RESULT) {
    return (fk_case_result)result;
  }
  flock(lock, LOCK_UN);
  if (fk_interrupts() == 0) {
    flock(door, LOCK_EX);
    flock(lock, LOCK_EX);
  }
  return run(self);
}
