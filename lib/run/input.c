/* A fresh process and the fork server both tell of each input on a channel. */
#include "run/environment.h"
#include "run/memory_file.h"
#include "run/signals.h"
#include "run/watchdog.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>

#include <unistd.h>

enum {
  SAMPLE_ALLOWANCE_MS = 3000,
  SAMPLE_GAP_MS = 2,
  FORK_TRIALS = 4
};

static bool receive(const fk_runner *runner, fk_message *message) {
  return read(runner->channel[0], message, sizeof *message) == (ssize_t)sizeof *message &&
         message->event > 0;
}

/* Waits for the next message while the harness stays within the limits. Without one, its event is 0
 * and `cause` says why. */
static fk_message wait_for_message(fk_runner *runner, fk_cause *cause) {
  for (fk_message message = {0, 0};;) {
    *cause = fk_watchdog_check(runner);
    if (receive(runner, &message)) {
      fk_process_drain(&runner->process, &runner->outcome.output);
      *cause = FK_CAUSE_DIED; /* if it is not the message that was due */
      return message;
    }
    if (*cause != FK_CAUSE_NONE) {
      return (fk_message){0, 0};
    }
    struct pollfd fds[3] = {{runner->channel[0], POLLIN, 0}, {runner->process.output, POLLIN, 0}};
    fk_wait(fds, 2, FK_METER_TICK_MS);
  }
}

/* `last` came where the protocol has something else. If it says that the fork server's child died
 * during an input, the server lives on. Returns false. */
static bool give_up(fk_runner *runner, fk_message last, fk_cause cause) {
  fk_outcome *outcome = &runner->outcome;
  if (last.event != FK_EVENT_ENDED || outcome->phase != FK_PHASE_INPUT) {
    fk_watchdog_kill(runner);
  }
  outcome->wait_status = last.event == FK_EVENT_ENDED ? last.value : outcome->wait_status;
  fk_watchdog_conclude(runner, cause);
  if (cause == FK_CAUSE_INTERRUPT) {
    fk_failure_free(&outcome->failure);
  }
  return false;
}

static bool expect_before_input(fk_runner *runner, fk_event event, int *value) {
  fk_cause cause = FK_CAUSE_NONE;
  fk_watchdog_enter(runner, FK_PHASE_START, runner->process.id);
  fk_message message = wait_for_message(runner, &cause);
  *value = message.event == (int32_t)event ? message.value : *value;
  return message.event == (int32_t)event || give_up(runner, message, cause);
}

static bool launch_harness(fk_runner *runner, const char *mode, const char *path) {
  int requests[2];
  if (!fk_open_pipe(runner->channel) || !fk_open_pipe(requests)) {
    return fk_fail(&runner->outcome.description, "cannot make a pipe: %s", strerror(errno));
  }
  runner->requests = requests[1];
  fcntl(runner->channel[0], F_SETFL, O_NONBLOCK);
  fcntl(runner->requests, F_SETFL, O_NONBLOCK);

  FK_STRINGS(arguments);
  FK_STRINGS(environment);
  fk_harness_command(runner->target, mode, &arguments);
  fk_strings_add(&arguments, FK_FLAG_CHANNEL);
  fk_strings_add_all(&arguments, &runner->flags);
  if (path != NULL) {
    fk_strings_add(&arguments, path);
  }
  fk_harness_environment(runner, FK_QUARANTINE_MB, &environment);
  fk_strings_add(&environment, runner->in_source.count == 0 ? FK_ASK_OPTIONS "=1" : FK_ASK_OPTIONS);
  fk_launch launch = {.arguments = &arguments,
                      .environment = &environment,
                      .directory = runner->target->directory,
                      .channel = runner->channel[1],
                      .requests = requests[0],
                      .stack_kb = runner->stack_kb,
                      .image = runner->target->image};
  bool started = fk_process_start(&runner->process, &launch, &runner->outcome.description);
  close(requests[0]);
  return started ? expect_before_input(runner, FK_EVENT_READY, &runner->traits)
                 : give_up(runner, (fk_message){0, 0}, FK_CAUSE_DIED);
}

/* Fills an empty list with the rest of each line of the output that starts with `mark`. Returns
 * whether that added any. */
static bool learn(fk_runner *runner, const char *mark, fk_strings *lines) {
  FK_AUTO char *line_start = fk_format("\n%s", mark);
  fk_bytes *output = &runner->outcome.output.kept;
  size_t known = lines->count;
  fk_bytes_replace(output, '\0', ' ');
  for (const char *at = fk_bytes_text(output);
       known == 0 && (at = strstr(at, line_start)) != NULL;) {
    at += strlen(line_start);
    fk_strings_adopt(lines, fk_copy_n(at, strcspn(at, "\n")));
  }
  return lines->count > known;
}

static bool start(fk_runner *runner, const char *mode, const char *path) {
  bool started = launch_harness(runner, mode, path);
  if (!started && learn(runner, FK_MARK_OPTIONS, &runner->in_source)) {
    fk_outcome_free(&runner->outcome);
    started = launch_harness(runner, mode, path);
  }
  return started;
}

static void take_samples(fk_runner *runner, pid_t child) {
  uint64_t timeout_ms = runner->timeout_ms;
  fk_cause cause = FK_CAUSE_NONE;
  runner->timeout_ms = SAMPLE_ALLOWANCE_MS;
  for (int i = 0; (runner->traits & FK_TRAIT_STACKS) != 0 && i < runner->samples; i++) {
    kill(child, SIGURG);
    fk_watchdog_enter(runner, FK_PHASE_INPUT, 0);
    if (wait_for_message(runner, &cause).event != FK_EVENT_SAMPLED) {
      break;
    }
    poll(NULL, 0, SAMPLE_GAP_MS);
  }
  runner->timeout_ms = timeout_ms;
}

/* A process that the harness started may have failed without the harness minding. */
static bool has_report(const fk_bytes *output) {
  static const char *const marks[] = {
      "\nSUMMARY: AddressSanitizer: ", "\nSUMMARY: UndefinedBehaviorSanitizer: ",
      "\nSUMMARY: MemorySanitizer: ", "\nSUMMARY: ThreadSanitizer: ",
      "== Exit program on first error"};
  for (size_t i = 0; i < FK_COUNT(marks); i++) {
    if (memmem(fk_bytes_text(output), output->size, marks[i], strlen(marks[i])) != NULL) {
      return true;
    }
  }
  return false;
}

/* A call that is killed may leave a file behind, on which later inputs fail. Without a reader, the
 * harness ends by SIGPIPE when it announces its next call. */
static fk_cause end_between_calls(fk_runner *runner) {
  fk_cause cause = FK_CAUSE_NONE;
  close(runner->channel[0]);
  runner->channel[0] = -1;
  wait_for_message(runner, &cause);
  return FK_CAUSE_INTERRUPT;
}

/* Follows one input from its start, and returns whether it passed so far. */
static bool follow_input(fk_runner *runner) {
  fk_outcome *outcome = &runner->outcome;
  fk_cause cause = FK_CAUSE_NONE;
  int child = 0;
  if (!expect_before_input(runner, FK_EVENT_STARTED, &child)) {
    return false;
  }
  uint64_t began_ms = fk_now_ms();
  fk_watchdog_enter(runner, FK_PHASE_INPUT, child);
  fk_message end = wait_for_message(runner, &cause);
  while (end.event == FK_EVENT_NEXT) {
    runner->meter.spent_ms = 0;
    if (end.value != 0) {
      fk_watchdog_enter(runner, FK_PHASE_INPUT, child = end.value);
    }
    bool too_long = runner->patience_ms != 0 && fk_now_ms() - began_ms > runner->patience_ms;
    cause = too_long ? end_between_calls(runner) : fk_watchdog_check(runner);
    if (cause != FK_CAUSE_NONE && cause != FK_CAUSE_DIED) {
      break;
    }
    end = wait_for_message(runner, &cause);
  }
  if (end.event == FK_EVENT_RETURNED && has_report(&outcome->output.kept)) {
    fk_fail(&outcome->description, "the harness returned, but a sanitizer reported an error");
  } else if (end.event == FK_EVENT_RETURNED && !fk_over_memory_limit(runner, (uint64_t)end.value)) {
    outcome->status = FK_INPUT_PASSED;
    outcome->peak_mb = (uint64_t)end.value;
    return true;
  } else if (end.event == FK_EVENT_RETURNED) {
    cause = FK_CAUSE_MEMORY;
  } else if (cause == FK_CAUSE_TIME) {
    take_samples(runner, child);
  }
  return give_up(runner, end, cause);
}

/* `process` is the fresh one, or 0 for the fork server's child. */
static void follow_exit(fk_runner *runner, pid_t process) {
  fk_cause cause = FK_CAUSE_NONE;
  fk_watchdog_enter(runner, FK_PHASE_EXIT, process);
  fk_message end = wait_for_message(runner, &cause);
  if (process != 0 && end.event == 0 && cause == FK_CAUSE_DIED) {
    end =
        (fk_message){FK_EVENT_ENDED, fk_process_finish(&runner->process, &runner->outcome.output)};
  }
  if (end.event != FK_EVENT_ENDED || end.value != 0) {
    give_up(runner, end, cause);
  }
}

static fk_input_status run_fresh(fk_runner *runner, const char *path) {
  fk_runner fresh = *runner; /* the fork server stays as it is */
  fresh.process.id = 0;
  fresh.requests = -1;
  for (int fake = 0; fake <= 1; fake++) {
    fk_outcome_free(&fresh.outcome);
    fresh.fake_stack = fake != 0;
    if (start(&fresh, FK_FLAG_REPLAY, path) && follow_input(&fresh)) {
      follow_exit(&fresh, fresh.process.id);
    }
    fk_runner_stop(&fresh);
    if (fresh.outcome.status != FK_INPUT_PASSED || (fresh.traits & FK_TRAIT_ASAN) == 0) {
      break;
    }
  }
  runner->outcome = fresh.outcome;
  runner->in_source = fresh.in_source;
  return fresh.outcome.status;
}

fk_input_status fk_run_file(fk_runner *runner, const char *path) {
  for (unsigned runs = 1; run_fresh(runner, path) == FK_INPUT_PASSED && runs < runner->repeats;) {
    runs++;
  }
  return runner->outcome.status;
}

void fk_runner_use_fake_stack(fk_runner *runner, bool fake) {
  if (runner->fake_stack != fake) {
    runner->fake_stack = fake;
    fk_runner_stop(runner);
  }
}

bool fk_runner_serve(fk_runner *runner) {
  fk_outcome_free(&runner->outcome);
  if (runner->process.id == 0 && !start(runner, FK_FLAG_SERVE, NULL)) {
    return false;
  }
  runner->fresh_only = runner->fresh_only || (runner->traits & FK_TRAIT_THREADS) != 0;
  learn(runner, FK_MARK_ADDED_FLAG, &runner->added_flags);
  fk_capture_free(&runner->outcome.output);
  return true;
}

/* A request that cannot be sent shows as an input that never starts. */
static void send_all(fk_runner *runner, const void *data, size_t size) {
  uint64_t deadline = fk_now_ms() + fk_startup_allowance_ms(runner->target);
  for (size_t done = 0; done < size && fk_now_ms() < deadline;) {
    ssize_t sent = write(runner->requests, (const char *)data + done, size - done);
    if (sent >= 0) {
      done += (size_t)sent;
    } else if (errno == EAGAIN || errno == EINTR) {
      struct pollfd fds[2] = {{runner->requests, POLLOUT, 0}};
      fk_process_drain(&runner->process, &runner->outcome.output);
      fk_wait(fds, 1, FK_METER_TICK_MS);
    } else {
      return;
    }
  }
}

static void run_in_fork(fk_runner *runner, const fk_bytes *input, bool keep) {
  fk_request request = {(uint32_t)input->size, keep ? FK_REQUEST_KEEP : 0};
  send_all(runner, &request, sizeof request);
  send_all(runner, input->data, input->size);
  bool passed = follow_input(runner);
  runner->fork_is_used = passed && keep;
  if (passed && !keep) {
    follow_exit(runner, 0);
  }
}

fk_input_status fk_run_input(fk_runner *runner, const fk_bytes *input, fk_mode mode) {
  return (runner->sweep.kinds != 0 ? fk_run_sweep : fk_run_plainly)(runner, input, mode);
}

fk_input_status fk_run_plainly(fk_runner *runner, const fk_bytes *input, fk_mode mode) {
  if (mode == FK_FORKED && runner->fork_is_used) {
    fk_runner_stop(runner);
  }
  if (mode != FK_FRESH && !runner->fresh_only && !fk_runner_serve(runner)) {
    return runner->outcome.status;
  }
  if (mode != FK_FRESH && !runner->fresh_only) {
    unsigned runs = 0;
    do {
      fk_outcome_free(&runner->outcome);
      run_in_fork(runner, input, mode == FK_SHARED);
    } while (runner->outcome.status == FK_INPUT_PASSED && ++runs < runner->repeats);
  } else if (runner->path != NULL) {
    fk_run_file(runner, runner->path);
  } else {
    fk_memory_file file = fk_memory_file_open(input);
    fk_run_file(runner, file.path);
    close(file.fd);
  }
  return runner->outcome.status;
}

bool fk_runner_blame_fork(fk_runner *runner, const fk_bytes *input) {
  FK_RUNNER(other);
  bool blamed = !runner->fresh_only && runner->outcome.phase != FK_PHASE_START &&
                !fk_failure_is(&runner->outcome.failure, FK_KIND_RACE);
  fk_runner_init_like(&other, runner->target, runner);
  other.stacks.symbolize = false;
  other.samples = 0;
  for (int i = 0; blamed && i < FORK_TRIALS; i++) {
    blamed = fk_run_input(&other, input, FK_FRESH) == FK_INPUT_PASSED &&
             fk_run_input(&other, input, FK_FORKED) == FK_INPUT_FAILED;
  }
  if (blamed) {
    runner->fresh_only = true;
    fk_runner_stop(runner);
  }
  return blamed;
}

bool fk_runner_exit(fk_runner *runner) {
  fk_request request = {0, FK_REQUEST_EXIT};
  fk_outcome_free(&runner->outcome);
  runner->outcome.status = FK_INPUT_PASSED;
  if (runner->process.id != 0 && (runner->traits & FK_TRAIT_THREADS) == 0) {
    send_all(runner, &request, sizeof request);
    follow_exit(runner, 0);
  }
  fk_runner_stop(runner);
  return runner->outcome.status == FK_INPUT_PASSED;
}
