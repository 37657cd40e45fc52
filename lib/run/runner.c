#include "run/runner.h"
#include "run/meter.h"
#include "run/protocol.h"
#include "run/signals.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

enum {
  MIN_STARTUP_MS = 15000,
  SAMPLE_ALLOWANCE_MS = 3000,
  SAMPLE_GAP_MS = 2
};

/* What ended a wait, if it was no fk_event. */
enum {
  WAIT_GONE = -1,
  WAIT_TIME = -2,
  WAIT_MEMORY = -3,
  WAIT_INTERRUPT = -4
};

uint64_t fk_startup_allowance_ms(const fk_target *target) {
  return FK_MAX(target->timeout_ms, (uint64_t)MIN_STARTUP_MS);
}

void fk_runner_init(fk_runner *runner, const fk_target *target) {
  memset(runner, 0, sizeof *runner);
  runner->target = target;
  runner->stacks.symbolize = true;
  runner->stacks.symbolizer = "";
  runner->timeout_ms = target->timeout_ms;
  runner->samples = 1;
}

static int finish(fk_runner *runner, fk_capture *output) {
  if (runner->process.id != 0 && runner->channel >= 0) {
    close(runner->channel);
  }
  return fk_process_finish(&runner->process, output);
}

void fk_runner_stop(fk_runner *runner) {
  finish(runner, NULL);
}

void fk_runner_free(fk_runner *runner) {
  fk_runner_stop(runner);
  fk_strings_free(&runner->flags);
}

void fk_trial_free(fk_trial *trial) {
  fk_capture_free(&trial->output);
}

static bool over_memory_limit(const fk_runner *runner, uint64_t megabytes) {
  return runner->target->rss_limit_mb != 0 && megabytes > runner->target->rss_limit_mb;
}

static bool receive(fk_runner *runner, fk_message *message) {
  ssize_t got = runner->channel >= 0 ? read(runner->channel, message, sizeof *message) : -1;
  if (runner->channel >= 0 && (got == 0 || (got < 0 && errno != EAGAIN && errno != EINTR))) {
    close(runner->channel);
    runner->channel = -1;
  }
  return got == (ssize_t)sizeof *message && message->event > 0;
}

/* Waits for the next event while `watched` stays within the limits. Returns it, or a WAIT_*. */
static fk_message wait_for(fk_runner *runner, pid_t watched, uint64_t limit_ms, fk_trial *trial) {
  fk_message message = {0, 0};
  fk_meter meter;
  fk_meter_start(&meter, watched);
  for (;;) {
    bool gone = fk_process_ended(&runner->process);
    bool received = receive(runner, &message);
    fk_process_drain(&runner->process, &trial->output);
    if (received) {
      return message;
    }
    fk_meter_update(&meter);
    message.event = gone                                      ? WAIT_GONE
                    : fk_interrupts() > runner->interrupts    ? WAIT_INTERRUPT
                    : over_memory_limit(runner, meter.rss_mb) ? WAIT_MEMORY
                    : meter.spent_ms > limit_ms               ? WAIT_TIME
                                                              : 0;
    if (message.event != 0) {
      return message;
    }
    struct pollfd fds[3] = {{runner->channel, POLLIN, 0}, {runner->process.output, POLLIN, 0}};
    fk_wait(fds, 2, FK_METER_TICK_MS);
  }
}

static void begin(fk_trial *trial) {
  fk_capture_free(&trial->output);
  trial->outcome = FK_OUTCOME_NOT_STARTED;
  trial->status = 0;
  trial->description.text[0] = '\0';
}

/* Ends the harness because `last` came where the protocol has something else. */
static void give_up(fk_runner *runner, fk_message last, fk_outcome outcome, const char *when,
                    fk_trial *trial) {
  int status = finish(runner, &trial->output);
  trial->status = last.event == FK_EVENT_ENDED ? last.value : status;
  trial->outcome = last.event == WAIT_INTERRUPT ? FK_OUTCOME_INTERRUPTED : outcome;
  FK_AUTO char *ending = fk_describe_status(trial->status);
  if (last.event == WAIT_INTERRUPT) {
    fk_fail(&trial->description, "the run was interrupted");
  } else if (last.event == WAIT_TIME) {
    fk_fail(&trial->description, "the harness hung %s", when);
  } else if (last.event == WAIT_MEMORY) {
    fk_fail(&trial->description, "the harness went over RSS_LIMIT_MB %s", when);
  } else {
    fk_fail(&trial->description, "the harness ended with %s %s", ending, when);
  }
}

static bool expect_before_input(fk_runner *runner, fk_event event, int *value, fk_trial *trial) {
  uint64_t limit_ms = fk_startup_allowance_ms(runner->target);
  fk_message message = wait_for(runner, runner->process.id, limit_ms, trial);
  if (message.event != (int32_t)event) {
    give_up(runner, message, FK_OUTCOME_NOT_STARTED,
            "before any input ran (in the runtime, a static constructor, LLVMFuzzerInitialize, or "
            "a main() of its own)",
            trial);
    return false;
  }
  *value = message.value;
  return true;
}

static bool start(fk_runner *runner, const char *mode, const char *path, fk_trial *trial) {
  int ends[2];
  if (socketpair(AF_UNIX, SOCK_STREAM, 0, ends) != 0) {
    return fk_fail(&trial->description, "cannot make a socket pair: %s", strerror(errno));
  }
  fcntl(ends[0], F_SETFD, FD_CLOEXEC);
  fcntl(ends[1], F_SETFD, FD_CLOEXEC);
  fcntl(ends[0], F_SETFL, O_NONBLOCK);
  FK_STRINGS(arguments);
  FK_STRINGS(environment);
  fk_harness_command(runner->target, mode, &arguments);
  fk_strings_add(&arguments, FK_FLAG_CHANNEL);
  fk_strings_add_all(&arguments, &runner->flags);
  if (path != NULL) {
    fk_strings_add(&arguments, path);
  }
  fk_harness_environment(runner->target, &runner->stacks, FK_QUARANTINE_MB, &environment);
  fk_launch launch = {&arguments, &environment, runner->target->directory, 0,
                      ends[1],    false,        runner->target->image};
  bool started = fk_process_start(&runner->process, &launch, &trial->description);
  close(ends[1]);
  runner->channel = ends[0];
  if (!started) {
    close(ends[0]);
  }
  return started && expect_before_input(runner, FK_EVENT_READY, &runner->traits, trial);
}

static void take_samples(fk_runner *runner, pid_t child, fk_trial *trial) {
  for (int i = 0; (runner->traits & FK_TRAIT_STACKS) != 0 && i < runner->samples; i++) {
    kill(child, SIGURG);
    if (wait_for(runner, 0, SAMPLE_ALLOWANCE_MS, trial).event != FK_EVENT_SAMPLED) {
      return;
    }
    poll(NULL, 0, SAMPLE_GAP_MS);
  }
}

static void exceed_limit(fk_runner *runner, fk_outcome outcome, fk_trial *trial) {
  trial->status = finish(runner, &trial->output);
  trial->outcome = outcome;
  if (outcome == FK_OUTCOME_TIMED_OUT) {
    fk_fail(&trial->description, "the input ran longer than TIMEOUT (%g s)",
            (double)runner->timeout_ms / 1000);
  } else {
    fk_fail(&trial->description, "the input used more memory than RSS_LIMIT_MB (%lu)",
            (unsigned long)runner->target->rss_limit_mb);
  }
}

/* A process that the harness started may have failed without the harness minding. */
static bool has_report(const fk_trial *trial) {
  static const char *const marks[] = {"\nSUMMARY: AddressSanitizer: ",
                                      "\nSUMMARY: UndefinedBehaviorSanitizer: "};
  const fk_bytes *output = &trial->output.kept;
  for (size_t i = 0; i < FK_COUNT(marks); i++) {
    if (memmem(fk_bytes_text(output), output->size, marks[i], strlen(marks[i])) != NULL) {
      return true;
    }
  }
  return false;
}

/* Follows one input from its start, and returns whether it returned. */
static bool follow_input(fk_runner *runner, fk_trial *trial) {
  int child = 0;
  if (!expect_before_input(runner, FK_EVENT_STARTED, &child, trial)) {
    return false;
  }
  fk_message end = wait_for(runner, child, runner->timeout_ms, trial);
  if (end.event == FK_EVENT_RETURNED && has_report(trial)) {
    finish(runner, &trial->output);
    trial->outcome = FK_OUTCOME_DIED;
    fk_fail(&trial->description, "the harness returned, but a sanitizer reported an error");
  } else if (end.event == FK_EVENT_RETURNED && !over_memory_limit(runner, (uint64_t)end.value)) {
    trial->outcome = FK_OUTCOME_PASSED;
  } else if (end.event == FK_EVENT_RETURNED || end.event == WAIT_MEMORY) {
    exceed_limit(runner, FK_OUTCOME_OUT_OF_MEMORY, trial);
  } else if (end.event == WAIT_TIME) {
    take_samples(runner, child, trial);
    exceed_limit(runner, FK_OUTCOME_TIMED_OUT, trial);
  } else if (end.event == FK_EVENT_ENDED) { /* the fork server lives on */
    FK_AUTO char *ending = fk_describe_status(end.value);
    trial->outcome = FK_OUTCOME_DIED;
    trial->status = end.value;
    fk_fail(&trial->description, "the harness ended with %s instead of returning", ending);
  } else {
    give_up(runner, end, FK_OUTCOME_DIED, "instead of returning", trial);
  }
  return trial->outcome == FK_OUTCOME_PASSED;
}

void fk_runner_replay(const fk_runner *runner, const char *path, fk_trial *trial) {
  fk_runner fresh = *runner;
  fresh.process.id = 0;
  begin(trial);
  if (start(&fresh, FK_FLAG_REPLAY, path, trial) && follow_input(&fresh, trial)) {
    fk_message end =
        wait_for(&fresh, fresh.process.id, fk_startup_allowance_ms(fresh.target), trial);
    give_up(&fresh, end, FK_OUTCOME_DIED_AT_EXIT, "after the input had returned", trial);
    if (end.event == WAIT_GONE && trial->status == 0) {
      trial->outcome = FK_OUTCOME_PASSED;
    }
  }
}

bool fk_runner_serve(fk_runner *runner, fk_trial *trial) {
  begin(trial);
  return runner->process.id != 0 || start(runner, FK_FLAG_SERVE, NULL, trial);
}

/* A request that cannot be sent shows as an input that never starts. */
static void send_all(fk_runner *runner, const void *data, size_t size, fk_trial *trial) {
  uint64_t deadline = fk_now_ms() + fk_startup_allowance_ms(runner->target);
  for (size_t done = 0; done < size && fk_now_ms() < deadline;) {
    ssize_t sent = write(runner->channel, (const char *)data + done, size - done);
    if (sent >= 0) {
      done += (size_t)sent;
    } else if (errno == EAGAIN || errno == EINTR) {
      struct pollfd fds[2] = {{runner->channel, POLLOUT, 0}};
      fk_process_drain(&runner->process, &trial->output);
      fk_wait(fds, 1, FK_METER_TICK_MS);
    } else {
      return;
    }
  }
}

static void expect_clean_exit(fk_runner *runner, fk_trial *trial) {
  fk_message end = wait_for(runner, 0, fk_startup_allowance_ms(runner->target), trial);
  if (end.event != FK_EVENT_ENDED || end.value != 0) {
    give_up(runner, end, FK_OUTCOME_DIED_AT_EXIT, "after the input had returned", trial);
  }
}

void fk_runner_request(fk_runner *runner, const fk_bytes *input, uint32_t flags, fk_trial *trial) {
  fk_request request = {(uint32_t)input->size, flags};
  if (!fk_runner_serve(runner, trial)) {
    return;
  }
  fk_capture_free(&trial->output);
  send_all(runner, &request, sizeof request, trial);
  send_all(runner, input->data, input->size, trial);
  if (follow_input(runner, trial) && (flags & FK_REQUEST_KEEP) == 0) {
    expect_clean_exit(runner, trial);
  }
}

bool fk_runner_exit(fk_runner *runner, fk_trial *trial) {
  fk_request request = {0, FK_REQUEST_EXIT};
  begin(trial);
  trial->outcome = FK_OUTCOME_PASSED;
  if (runner->process.id != 0 && (runner->traits & FK_TRAIT_THREADS) == 0) {
    send_all(runner, &request, sizeof request, trial);
    expect_clean_exit(runner, trial);
  }
  fk_runner_stop(runner);
  return trial->outcome == FK_OUTCOME_PASSED;
}
