#include "harness/harness.h"
#include "property/worker.h"
#include "run/capture.h"
#include "run/meter.h"
#include "run/signals.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>
#if defined(__linux__)
#include <sys/prctl.h>
#include <sys/syscall.h>
#endif

enum {
  STARTUP_MS = 15000,
  KEPT_OUTPUT = 32 * 1024
};

#define FLAG_ATTEMPT FK_FLAG "attempt=" /* the descriptor of the progress */

static const size_t shared_size = sizeof(fk_progress) + FK_MAX_TRACE_SIZE;
static int shared_file = -1;
static fk_strings restart_command;

static void work_and_exit(const fk_attempt *attempt) {
  attempt->work(attempt->context);
  if (attempt->progress->failure.text[0] == '\0') {
    exit(EXIT_SUCCESS); /* which also writes coverage data */
  }
  fflush(NULL);
  _exit(EXIT_FAILURE);
}

static void prepare_restart(char **argv) {
#if defined(SYS_memfd_create)
  shared_file = (int)syscall(SYS_memfd_create, "fuzzkeep", 0);
#endif
  if (shared_file < 0 || ftruncate(shared_file, (off_t)shared_size) != 0) {
    shared_file = -1;
    return;
  }
  const fk_strings *flags = fk_harness_flags();
  for (; *argv != NULL; argv++) {
    fk_strings_add(&restart_command, *argv);
  }
  for (size_t i = 0; i < flags->count; i++) {
    if (!fk_equal(flags->items[i], FK_FLAG_CHANNEL)) {
      fk_strings_add(&restart_command, flags->items[i]);
    }
  }
  fk_strings_printf(&restart_command, FLAG_ATTEMPT "%d", shared_file);
}

bool fk_attempt_open(fk_attempt *attempt, fk_error *error) {
  const char *inherited = fk_strings_value(fk_harness_flags(), FLAG_ATTEMPT);
  if (inherited != NULL) {
    shared_file = (int)strtol(inherited, NULL, 10);
  } else if (attempt->has_threads) {
    prepare_restart(attempt->argv);
  }
  void *memory = mmap(NULL, shared_size, PROT_READ | PROT_WRITE,
                      MAP_SHARED | (shared_file < 0 ? MAP_ANONYMOUS : 0), shared_file, 0);
  if (memory == MAP_FAILED) {
    return fk_fail(error, "cannot map memory for the random test: %s", strerror(errno));
  }
  attempt->progress = (fk_progress *)memory;
  attempt->log = (char *)(attempt->progress + 1);
  if (inherited != NULL) {
    close(shared_file);
    work_and_exit(attempt);
  }
  return true;
}

double fk_attempt_clock(void) {
  return (double)fk_now_ms() / 1000;
}

static void work_as_child(const fk_attempt *attempt, const int ends[2]) {
#if defined(__linux__)
  prctl(PR_SET_PDEATHSIG, SIGKILL);
#endif
  dup2(ends[1], STDOUT_FILENO);
  dup2(ends[1], STDERR_FILENO);
  close(ends[0]);
  close(ends[1]);
  if (restart_command.count > 0) {
    execv("/proc/self/exe", restart_command.items); /* under an emulator this may fail */
  }
  fk_host_open(false);
  work_and_exit(attempt);
}

/* Returns how many bytes came, or -1 at the end of the output. */
static ssize_t collect_output(int from, int wait_ms, fk_capture *output) {
  static char chunk[65536];
  struct pollfd ready = {from, POLLIN, 0};
  if (poll(&ready, 1, wait_ms) <= 0) {
    return 0;
  }
  ssize_t got = read(from, chunk, sizeof chunk);
  fk_capture_add(output, chunk, got > 0 ? (size_t)got : 0);
  return got > 0 ? got : -1;
}

static bool exceeds_limits(fk_attempt *attempt, const fk_meter *meter) {
  fk_progress *progress = attempt->progress;
  bool in_input = progress->tried > 0 && !progress->finished;
  attempt->timed_out =
      meter->spent_ms > FK_MAX(attempt->timeout_ms, in_input ? 0 : (uint64_t)STARTUP_MS);
  return attempt->timed_out ||
         (attempt->rss_limit_mb != 0 && meter->rss_mb > attempt->rss_limit_mb);
}

/* Returns false if the child had to be killed. */
static bool watch_child(fk_attempt *attempt, pid_t child, int from, fk_capture *output,
                        int *status) {
  uint64_t seen = 0;
  fk_meter meter;
  fk_meter_start(&meter, child);
  while (waitpid(child, status, WNOHANG) == 0) {
    if (collect_output(from, FK_METER_TICK_MS, output) < 0) {
      usleep(100);
    }
    fk_meter_update(&meter);
    if (attempt->progress->tried != seen) {
      seen = attempt->progress->tried;
      meter.spent_ms = 0;
    }
    if (exceeds_limits(attempt, &meter)) {
      kill(child, SIGKILL);
      waitpid(child, status, 0);
      return false;
    }
  }
  return true;
}

static const char *last_of(const char *text, const char *part) {
  const char *last = NULL;
  for (; (text = strstr(text, part)) != NULL; text++) {
    last = text;
  }
  return last;
}

/* The kind of a sanitizer's report, the text of a failed assert() or the type of an exception tells
 * two deaths apart. */
static void describe_death(fk_attempt *attempt, int status) {
  static const char thrown[] = "terminate called after throwing an instance of ";
  fk_error *failure = &attempt->progress->failure;
  const char *output = fk_bytes_text(&attempt->output);
  const char *assertion = last_of(output, ": Assertion ");
  const char *summary = strstr(output, "Sanitizer: ") != NULL ? last_of(output, "SUMMARY: ") : NULL;
  const char *exception = last_of(output, thrown);
  char tool[64];
  char kind[64];
  if (assertion != NULL) {
    fk_fail(failure, "%.*s", (int)strcspn(assertion + 2, "\n"), assertion + 2);
  } else if (exception != NULL) {
    exception += strlen(thrown);
    fk_fail(failure, "the property threw %.*s", (int)strcspn(exception, "\n"), exception);
  } else if (summary != NULL && sscanf(summary, "SUMMARY: %63s %63s", tool, kind) == 2) {
    fk_fail(failure, "%s %s", tool, kind);
  } else if (WIFSIGNALED(status)) {
    fk_fail(failure, "the property ended with signal %d (%s)", WTERMSIG(status),
            strsignal(WTERMSIG(status)));
  } else {
    fk_fail(failure, "the property ended with exit code %d", WEXITSTATUS(status));
  }
}

bool fk_attempt_run(fk_attempt *attempt, fk_error *error) {
  fk_progress *progress = attempt->progress;
  int ends[2];
  fflush(NULL);
  pid_t child = pipe(ends) == 0 ? fork() : -1;
  if (child < 0) {
    return fk_fail(error, "cannot start a process: %s", strerror(errno));
  }
  if (child == 0) {
    work_as_child(attempt, ends);
  }
  close(ends[1]);
  fk_capture output = {{NULL, 0, 0}, 0};
  int status = SIGKILL;
  attempt->timed_out = false;
  bool ended = watch_child(attempt, child, ends[0], &output, &status);
  for (int i = 0; i < 16 && collect_output(ends[0], 0, &output) > 0; i++) {
  }
  close(ends[0]);
  attempt->output.size = 0;
  fk_capture_text(&output, KEPT_OUTPUT, &attempt->output);
  fk_capture_free(&output);
  if (!ended) {
    fk_fail(&progress->failure, attempt->timed_out ? "the input ran longer than TIMEOUT"
                                                   : "it used more memory than RSS_LIMIT_MB");
  } else if (progress->failure.text[0] == '\0' && (status != 0 || !progress->finished)) {
    describe_death(attempt, status);
  }
  return true;
}
