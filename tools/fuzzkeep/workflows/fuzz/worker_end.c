/* Decides what the end of a worker means. */
#include "output/console.h"
#include "target/inputs.h"
#include "target/sequence.h"
#include "workflows/fuzz/engines.h"
#include "workflows/fuzz/fast.h"
#include "workflows/fuzz/sample.h"
#include "workflows/fuzz/search.h"
#include "workflows/triage/triage.h"

#include <signal.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
  SHOWN_OUTPUT = 2000
};

static void close_search(fk_search *search, fk_verdict verdict, const char *what,
                         const char *detail) {
  if (search->target->result->conclusion.verdict == FK_FAIL && !search->closed) {
    fk_warn(search->target, "the run ended early, because %s: %s", what, detail);
  }
  fk_conclude(&search->target->result->conclusion, verdict, "%s: %s (see %s)", what, detail,
              fk_shown_path(search->target->result->log));
  search->closed = true;
}

static bool timed_out(const fk_outcome *outcome) {
  return outcome->cause == FK_CAUSE_TIME && outcome->phase == FK_PHASE_INPUT;
}

static bool may_be_from_outside(const fk_outcome *outcome) {
  int status = outcome->cause == FK_CAUSE_DIED ? outcome->wait_status : 0;
  static const int numbers[] = {SIGKILL, SIGTERM, SIGINT,  SIGHUP,
                                SIGQUIT, SIGUSR1, SIGUSR2, SIGXCPU};
  for (size_t i = 0; WIFSIGNALED(status) && i < FK_COUNT(numbers); i++) {
    if (WTERMSIG(status) == numbers[i]) {
      return true;
    }
  }
  return false;
}

/* A cached input that has come to fail would end every worker before its first mutation. */
static void evict(const fk_session_target *target, const fk_bytes *input) {
  FK_STRINGS(paths);
  FK_BYTES(cached);
  fk_glob_folder(target->cache, "*", &paths);
  for (size_t i = 0; i < paths.count; i++) {
    const char *path = paths.items[i];
    struct stat status;
    if (stat(path, &status) == 0 && (size_t)status.st_size == input->size &&
        fk_input_read(path, &cached, FK_IGNORED) && fk_bytes_equal(&cached, input)) {
      unlink(path);
    }
  }
}

/* The cache only saves time, so an input that cannot be put there is no error. */
static void cache_new_inputs(fk_search *search, const fk_worker *worker) {
  const fk_session_target *target = search->target;
  FK_AUTO char *own_inputs = fk_format("%s/" FK_OWN_INPUTS, worker->scratch);
  FK_STRINGS(paths);
  FK_STRINGS(hashes);
  FK_BYTES(input);
  fk_error error;
  bool is_guest = fk_is_guest(search, &worker->turn);
  if (is_guest && worker->log.new_edges == 0) {
    return; /* it has found again what it was not given */
  }
  if (worker->engine->list_new_inputs != NULL) {
    worker->engine->list_new_inputs(worker->scratch, &paths);
  }
  /* Most of what a focused turn finds, the cache has in another form. */
  if (worker->turn.focused && worker->log.coverage > search->focused.coverage) {
    search->focused.coverage = worker->log.coverage;
    fk_glob_folder(own_inputs, "*", &paths);
  } else if (is_guest) {
    fk_glob_folder(own_inputs, "*", &paths);
    target->result->new_inputs += paths.count;
  }
  if (paths.count > 0) {
    fk_sha1_of_files(target->session->project.cmake, &paths, &hashes, &error);
  }
  for (size_t i = 0; i < hashes.count; i++) {
    if (fk_input_read(paths.items[i], &input, &error)) {
      FK_AUTO char *path = fk_format("%s/%s", target->cache, hashes.items[i]);
      fk_write_file(path, &input, FK_SCRATCH, &error);
    }
  }
}

static void blame_outside(fk_search *search, const fk_outcome *outcome) {
  close_search(search, FK_INCONCLUSIVE, "an outside signal ended or stopped a worker",
               outcome->description.text);
}

/* It was held before it could change a file, so the next worker is to run it. */
static void cache_held_input(const fk_search *search, const fk_worker *worker) {
  FK_BYTES(input);
  fk_worker_input(worker, &input);
  FK_AUTO char *path = fk_format("%s/%016llx", search->target->cache,
                                 (unsigned long long)fk_hash(input.data, input.size));
  if (worker->log.loaded && worker->runner.page->in_input != 0 && input.size > 0) {
    fk_write_file(path, &input, FK_SCRATCH, FK_IGNORED);
  }
}

static void add_history(const void *worker, fk_bytes *sequence) {
  fk_worker_history(worker, sequence);
}

/* The engine ran these bytes as they are. */
static void as_one_call(fk_bytes *input) {
  if (fk_is_sequence(input)) {
    FK_AUTO char *bytes = fk_copy_n(input->data, input->size);
    fk_bytes plain = {bytes, input->size, 0};
    input->size = 0;
    fk_sequence_add(input, &plain, 1);
  }
}

/* In its last process. */
static uint64_t calls_of(const fk_worker *worker) {
  return worker->runner.page->executions - worker->runner.page->earlier;
}

static bool is_in_triage(const fk_search *search, const fk_failure *failure) {
  return search->in_triage != NULL && fk_faulty_place(failure) != NULL &&
         fk_failure_same(search->in_triage, failure);
}

/* libFuzzer holds all its inputs, and tables of its own. */
static bool may_be_the_engines_memory(const fk_search *search, const fk_worker *worker) {
  return worker->runner.outcome.cause == FK_CAUSE_MEMORY && !worker->runner.outcome.reported &&
         worker->turn.engine == FK_LIBFUZZER && search->first_engine != FK_LIBFUZZER;
}

static fk_ending handle_failure(fk_search *search, const fk_worker *worker) {
  const fk_outcome *outcome = &worker->runner.outcome;
  if (is_in_triage(search, &outcome->failure)) {
    worker->runner.page->finding = 0;
    return FK_ENDING_KNOWN_FAILURE;
  }
  fk_session_target *target = search->target;
  fk_finding *finding = NULL;
  FK_BYTES(input);
  fk_worker_input(worker, &input);
  as_one_call(&input);
  bool doubtful = !outcome->reported && (timed_out(outcome) ? worker->runner.meter.suspended
                                                            : may_be_from_outside(outcome));
  bool may_be_the_engine = may_be_the_engines_memory(search, worker);
  fk_failing_input failing = {.input = &input,
                              .seen = &outcome->failure,
                              .output = &outcome->output,
                              .origin = "fuzzing",
                              .history = doubtful ? NULL : add_history,
                              .context = worker,
                              .calls = calls_of(worker),
                              .only_if_repeated = doubtful || may_be_the_engine};
  /* A sanitizer would only be slower to time out. */
  bool unexplained = worker->turn.engine == FK_FAST_HAVOC && !doubtful && !timed_out(outcome);
  const char *outer_finder = target->result->finder;
  const fk_failure *outer_failure = search->in_triage;
  search->in_triage = &outcome->failure;
  target->result->finder = worker->engine->name;
  bool must_be_new = target->result->finding_count == 0 && !may_be_the_engine;
  search->closed = search->closed || (must_be_new && !target->session->settings.keep_going);
  fk_triage_result result = (unexplained ? fk_triage_fast : fk_triage)(target, &failing, &finding);
  target->result->finder = outer_finder;
  search->in_triage = outer_failure;
  if (result == FK_TRIAGE_VANISHED) {
    if (may_be_the_engine) {
      fk_drop_engine(search, FK_LIBFUZZER,
                     "it used more memory than RSS_LIMIT_MB, and its inputs without it do not");
    } else {
      blame_outside(search, outcome);
    }
    return FK_ENDING_ORDINARY;
  }
  search->closed = search->closed || !fk_may_go_on(target);
  size_t number = (size_t)(finding - target->result->findings) + 1;
  worker->runner.page->finding = number < FK_COUNTED_FINDINGS ? (uint32_t)number : 0;
  bool single = fk_finding_reproducible(finding) && !fk_is_sequence(&finding->input);
  if (single && !worker->log.loaded && worker->runner.page->held == 0) {
    evict(target, &input);
  }
  return result == FK_TRIAGE_NEW ? FK_ENDING_NEW_FAILURE : FK_ENDING_KNOWN_FAILURE;
}

/* An engine's process can also end for reasons of its own, but not in these ways. */
static bool is_failure_of_the_harness(const fk_worker *worker) {
  const fk_outcome *outcome = &worker->runner.outcome;
  const fk_worker_page *page = worker->runner.page;
  bool crashed = outcome->cause == FK_CAUSE_DIED && WIFSIGNALED(outcome->wait_status) &&
                 !may_be_from_outside(outcome);
  return (crashed && worker->turn.engine == FK_FAST_HAVOC) ||
         (calls_of(worker) > 0 && (outcome->reported || page->in_input != 0 || page->stopped != 0 ||
                                   outcome->cause == FK_CAUSE_MEMORY));
}

static bool was_ended_by_us(const fk_outcome *outcome) {
  return outcome->cause == FK_CAUSE_INTERRUPT || outcome->cause == FK_CAUSE_NONE;
}

bool fk_needs_triage(const fk_search *search, const fk_worker *worker) {
  const fk_outcome *outcome = &worker->runner.outcome;
  return (outcome->reported || !was_ended_by_us(outcome)) &&
         !is_in_triage(search, &outcome->failure) &&
         (worker->turn.engine == FK_FAST_HAVOC ||
          fk_failure_is(&outcome->failure, FK_KIND_TIMEOUT) ||
          fk_known_finding(search->target, &outcome->failure) == NULL);
}

static fk_ending handle_end(fk_search *search, const fk_worker *worker) {
  const fk_outcome *outcome = &worker->runner.outcome;
  const fk_failure *seen = &outcome->failure;
  bool in_input = worker->runner.page->in_input != 0;
  bool by_us = was_ended_by_us(outcome);
  if (fk_broken_tool(seen) != NULL && !by_us) {
    close_search(search, FK_BLOCKED, fk_broken_tool(seen), seen->message);
  } else if (by_us && (!outcome->reported || (seen->stack.functions.count == 0 &&
                                              worker->turn.engine != FK_FAST_HAVOC))) {
    if (fk_referee_holds(worker->referee)) {
      cache_held_input(search, worker);
    } else if (in_input && !search->closed) {
      close_search(search, FK_INCONCLUSIVE, "the run was interrupted", "an input had not returned");
    }
  } else if (is_failure_of_the_harness(worker)) {
    return handle_failure(search, worker);
  } else if (may_be_from_outside(outcome)) {
    blame_outside(search, outcome);
  } else if (worker->turn.engine != search->first_engine) {
    fk_drop_engine(search, worker->turn.engine, outcome->description.text);
  } else if (outcome->cause == FK_CAUSE_TIME && worker->runner.page->executions > 0) {
    close_search(search, FK_INCONCLUSIVE, "our watchdog ended a worker", "the engine had stalled");
  } else {
    fk_say_quoted(&outcome->output.kept, SHOWN_OUTPUT);
    close_search(search, FK_BLOCKED, "the engine could not go on", outcome->description.text);
  }
  return FK_ENDING_ORDINARY;
}

fk_ending fk_search_end_worker(fk_search *search, fk_worker *worker) {
  fk_search_note_habit(search, worker);
  search->mutated = search->mutated || fk_worker_mutated(worker);
  search->passed |= worker->runner.page->passed != 0 && worker->turn.engine != FK_FAST_HAVOC;
  fk_worker_log_end(worker);
  cache_new_inputs(search, worker);
  if (worker->log.complaint[0] != '\0') {
    close_search(search, FK_BLOCKED, "the engine cannot fuzz this target", worker->log.complaint);
  }
  /* Even after a clean stop, the output may hold a report from the harness's child. */
  fk_ending ending = handle_end(search, worker);
  if (worker->runner.page->held != 0 && ending != FK_ENDING_ORDINARY && !search->closed) {
    fk_worker_release(worker);
  } else {
    fk_runner_stop(&worker->runner);
  }
  return ending;
}
