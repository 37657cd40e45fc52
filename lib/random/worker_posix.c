#include "harness/harness.h"
#include "random/crash.h"
#include "random/worker.h"
#include "run/runner.h"
#include "run/signals.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
  KEPT_OUTPUT = 32 * 1024
};

#define FLAG_WORKER FK_FLAG "worker" /* the channel is the page */

static const size_t room = sizeof(fk_progress) + FK_MAX_TRACE_SIZE;
static fk_runner runner;
static fk_strings restart_command;

static void work_and_exit(void *context) {
  const fk_property_worker *worker = context;
  close(FK_CHANNEL_FD);
  fk_host_open(false);
  fk_host_adopt();
  fk_report_crashes(worker->page);
  worker->work(worker->context);
  if (worker->progress->headline.text[0] == '\0') {
    exit(EXIT_SUCCESS); /* which also writes coverage data */
  }
  fflush(NULL);
  _exit(EXIT_FAILURE);
}

static void prepare_restart(char **argv) {
  const fk_strings *flags = fk_harness_flags();
  for (; *argv != NULL; argv++) {
    fk_strings_add(&restart_command, *argv);
  }
  for (size_t i = 0; i < flags->count; i++) {
    if (!fk_equal(flags->items[i], FK_FLAG_CHANNEL)) {
      fk_strings_add(&restart_command, flags->items[i]);
    }
  }
  fk_strings_add(&restart_command, FLAG_WORKER);
}

bool fk_property_worker_open(fk_property_worker *worker, fk_error *error) {
  bool restarted = fk_strings_has(fk_harness_flags(), FLAG_WORKER);
  fk_runner_init(&runner, &worker->limits);
  runner.namer.name = fk_name_own_frames;
  if (restarted) {
    runner.page = mmap(NULL, sizeof *runner.page + room, PROT_READ | PROT_WRITE, MAP_SHARED,
                       FK_CHANNEL_FD, 0);
  } else if (!fk_runner_share_page(&runner, room, error)) {
    return false;
  }
  if (runner.page == MAP_FAILED) {
    return fk_fail(error, "cannot map the worker's page: %s", strerror(errno));
  }
  worker->page = runner.page;
  worker->progress = (fk_progress *)(worker->page + 1);
  worker->log = (char *)(worker->progress + 1);
  if (restarted) {
    work_and_exit(worker);
  } else if (worker->has_threads && runner.page_fd >= 0) {
    prepare_restart(worker->argv);
  }
  return true;
}

uint64_t fk_property_clock_ms(void) {
  return fk_now_ms();
}

static void describe_failure(const fk_outcome *outcome, bool by_sanitizer, fk_error *headline) {
  const fk_failure *failure = &outcome->failure;
  FK_AUTO char *reported = fk_failure_headline(failure);
  if (fk_failure_is(failure, FK_KIND_ASSERTION)) {
    bool bare = strstr(failure->signature, failure->message) != NULL; /* or it has a place */
    fk_fail(headline, bare ? "Assertion `%s' failed." : "%s", failure->message);
  } else if (fk_failure_is(failure, FK_KIND_EXCEPTION)) {
    fk_fail(headline, "the property threw '%s'", failure->message);
  } else {
    fk_fail(headline, "%s", by_sanitizer ? reported : outcome->description.text);
  }
}

bool fk_property_worker_run(fk_property_worker *worker, fk_error *error) {
  /* Under an emulator the program may fail to start again, and then the fork does the work. */
  fk_launch launch = {.arguments = &restart_command,
                      .image = "/proc/self/exe",
                      .call = work_and_exit,
                      .context = worker};
  fk_outcome *outcome = &runner.outcome;
  runner.timeout_ms =
      worker->cuts_hangs_short ? fk_hang_threshold_ms(runner.target) : runner.target->timeout_ms;
  fflush(NULL);
  if (!fk_runner_start_worker(&runner, launch, error)) {
    return false;
  }
  while (fk_runner_poll(&runner)) {
    /* A harness keeps its own signals, so only the end of the output tells of the child's. */
    struct pollfd fds[2] = {{runner.process.output, POLLIN, 0}};
    if (runner.process.output >= 0) {
      fk_wait(fds, 1, FK_METER_TICK_MS);
    } else {
      usleep(100);
    }
  }
  bool by_sanitizer = !fk_remove_crash_report(&outcome->output.kept) && outcome->reported;
  bool died = outcome->cause == FK_CAUSE_DIED;
  bool explained = died && worker->progress->headline.text[0] != '\0';
  worker->output.size = 0;
  fk_capture_text(&outcome->output, KEPT_OUTPUT, &worker->output);
  if (outcome->cause != FK_CAUSE_NONE && !explained) {
    describe_failure(outcome, by_sanitizer, &worker->progress->headline);
  }
  if (explained ? fk_failure_is(&outcome->failure, FK_KIND_LEAK)
                : outcome->cause != FK_CAUSE_NONE && (outcome->reported || !died)) {
    fk_failure_copy(&worker->failure, &outcome->failure);
  }
  return true;
}
