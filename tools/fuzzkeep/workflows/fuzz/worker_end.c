/* Decides what the end of a worker means. */
#include "output/console.h"
#include "run/signals.h"
#include "target/inputs.h"
#include "workflows/fuzz/length.h"
#include "workflows/fuzz/search.h"
#include "workflows/triage/triage.h"

#include <signal.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
  SHOWN_OUTPUT = 2000,
  SEARCH_MS = 10000,
  SEARCHED_INPUTS = 10000,
  HANGS_THAT_ARE_NO_CHANCE = 3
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

static bool may_be_from_outside(int status) {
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
  FK_STRINGS(names);
  FK_BYTES(cached);
  fk_error error;
  fk_list_folder(target->cache, &names);
  for (size_t i = 0; i < names.count; i++) {
    FK_AUTO char *path = fk_format("%s/%s", target->cache, names.items[i]);
    struct stat status;
    if (stat(path, &status) == 0 && (size_t)status.st_size == input->size &&
        fk_input_read(path, &cached, &error) && fk_bytes_equal(&cached, input)) {
      unlink(path);
    }
  }
}

/* The cache only saves time, so an input that cannot be put there is no error. */
static void cache_new_inputs(const fk_shift *shift) {
  const fk_session_target *target = shift->search->target;
  FK_STRINGS(paths);
  FK_STRINGS(hashes);
  FK_BYTES(input);
  fk_error error;
  if (shift->worker.engine->list_new_inputs != NULL) {
    shift->worker.engine->list_new_inputs(shift->scratch, &paths);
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
  fk_remove(shift->scratch);
}

/* What shows only when the worker ends, such as a leak, has no input of its own. Its path was new
 * coverage once, so an input that takes it is probably in the cache. */
static void find_culprit(fk_session_target *target, fk_bytes *input) {
  FK_STRINGS(paths);
  FK_BYTES(cached);
  fk_error error;
  uint64_t deadline = fk_now_ms() + SEARCH_MS;
  fk_sample_folder(target->cache, SEARCHED_INPUTS, &paths);
  for (size_t i = 0; i < paths.count && fk_now_ms() < deadline && fk_interrupts() == 0; i++) {
    if (fk_input_read(paths.items[i], &cached, &error) &&
        fk_execute(&target->runner, &cached, FK_SHARED) == FK_RAN_FAILED) {
      fk_bytes_set(input, cached.data, cached.size);
      return;
    }
  }
}

static void handle_vanished(fk_shift *shift, const fk_failure *seen) {
  fk_search *search = shift->search;
  if (shift->worker.state == FK_WORKER_TIMED_OUT) {
    FK_BYTES(input);
    fk_worker_input(&shift->worker, &input);
    FK_AUTO char *kept = fk_keep_input(search->target, seen, &input);
    search->passing_hangs++;
    fk_warn(search->target,
            "an input waited past TIMEOUT in a worker and not alone, so it is no finding: %s",
            kept != NULL ? fk_shown_path(kept) : "not kept");
  } else {
    close_search(search, FK_INCONCLUSIVE, "an outside signal killed a worker",
                 shift->worker.trial.description.text);
  }
}

static fk_ending handle_failure(fk_shift *shift, const fk_failure *seen, bool reported,
                                uint64_t remaining_ms) {
  fk_search *search = shift->search;
  fk_session_target *target = search->target;
  const fk_worker *worker = &shift->worker;
  fk_finding *finding = NULL;
  FK_BYTES(input);
  fk_worker_input(worker, &input);
  bool slow = worker->state == FK_WORKER_TIMED_OUT && !reported;
  bool large = fk_failure_is(seen, FK_KIND_OOM);
  if ((slow || large) && fk_is_only_long(target, &input, slow ? FK_NEED_TIME : FK_NEED_MEMORY)) {
    FK_AUTO char *kept = fk_keep_input(target, seen, &input);
    search->rotation.stays_short = true;
    fk_warn(target,
            "the harness needs more %s the longer its input is, and %zu bytes ran over %s, so this "
            "run makes no more long ones; set MAX_LEN to require that length: %s",
            slow ? "time" : "memory", input.size, slow ? "TIMEOUT" : "RSS_LIMIT_MB",
            kept != NULL ? fk_shown_path(kept) : "not kept");
    return FK_ENDING_ORDINARY;
  }
  if (worker->page->stopping != 0) {
    find_culprit(target, &input);
  }
  /* A slow disk or a stop signal can make an input wait, but nothing outside makes it compute. */
  bool waited = worker->meter.busy_ms < target->normal.timeout_ms / 2;
  bool doubtful =
      worker->state == FK_WORKER_TIMED_OUT
          ? worker->meter.suspended ||
                (waited && search->passing_hangs + 1 < HANGS_THAT_ARE_NO_CHANCE)
          : worker->state == FK_WORKER_DIED && may_be_from_outside(worker->trial.status);
  fk_failing_input failing = {.input = &input,
                              .seen = seen,
                              .output = &worker->trial.output,
                              .origin = "fuzzing",
                              .only_if_repeated = doubtful && !reported};
  fk_triage_result result = fk_triage(target, &failing, &finding);
  if (result == FK_TRIAGE_VANISHED) {
    handle_vanished(shift, seen);
    return FK_ENDING_ORDINARY;
  }
  search->closed = search->closed || !target->session->settings.keep_going;
  if (fk_finding_reproducible(finding) && !worker->log.loaded) {
    evict(target, &input);
  }
  if (result == FK_TRIAGE_AGAIN && fk_finding_reproducible(finding) && !search->closed) {
    fk_avoid_learn(&search->avoidance, target, finding, &input, remaining_ms);
  }
  return result == FK_TRIAGE_NEW ? FK_ENDING_NEW_FAILURE : FK_ENDING_KNOWN_FAILURE;
}

static fk_ending handle_end(fk_shift *shift, uint64_t remaining_ms) {
  fk_search *search = shift->search;
  const fk_worker *worker = &shift->worker;
  const char *description = worker->trial.description.text;
  fk_failure seen = {0};
  fk_ending ending = FK_ENDING_ORDINARY;
  bool reported = fk_classify(&search->target->session->symbolizer, &worker->trial, &seen);
  bool killed = worker->state == FK_WORKER_DIED && may_be_from_outside(worker->trial.status);
  bool in_input = worker->page->in_input != 0;
  bool by_us = worker->state == FK_WORKER_ABANDONED || worker->state == FK_WORKER_STOPPED;
  if (fk_failure_is(&seen, FK_KIND_RUNTIME) && !by_us) {
    close_search(search, FK_BLOCKED, "the sanitizer runtime failed", seen.message);
  } else if (by_us && (!reported || seen.stack.functions.count == 0)) {
    if (in_input && !search->closed) {
      close_search(search, FK_INCONCLUSIVE, "the run was interrupted", "an input had not returned");
    }
  } else if (worker->page->executions > 0 &&
             (reported || in_input || worker->state == FK_WORKER_OUT_OF_MEMORY)) {
    ending = handle_failure(shift, &seen, reported, remaining_ms);
  } else if (killed) {
    handle_vanished(shift, &seen);
  } else if (worker->state == FK_WORKER_STALLED && worker->page->executions > 0) {
    close_search(search, FK_INCONCLUSIVE, "our watchdog ended a worker", "the engine had stalled");
  } else {
    fk_say_quoted(&worker->trial.output.kept, SHOWN_OUTPUT);
    close_search(search, FK_BLOCKED, "the engine could not go on",
                 worker->state == FK_WORKER_STALLED ? "it hung while starting" : description);
  }
  fk_failure_free(&seen);
  return ending;
}

fk_ending fk_search_end_worker(fk_shift *shift, uint64_t remaining_ms) {
  fk_search *search = shift->search;
  const fk_worker *worker = &shift->worker;
  search->mutated = search->mutated || fk_worker_mutated(worker);
  search->accepted = search->accepted || worker->page->executions > worker->page->rejected;
  if (search->budget.unit == FK_BUDGET_EXECUTIONS) {
    search->unassigned += shift->executions - FK_MIN(worker->page->executions, shift->executions);
  }
  cache_new_inputs(shift);
  if (worker->log.complaint[0] != '\0') {
    close_search(search, FK_BLOCKED, "the engine cannot fuzz this target", worker->log.complaint);
  }
  /* Even after a clean stop, the output may hold the report of a process that the harness started.
   */
  fk_ending ending = handle_end(shift, remaining_ms);
  unlink(shift->artifact);
  free(shift->artifact);
  free(shift->scratch);
  fk_worker_free(&shift->worker);
  *shift = (fk_shift){0};
  return ending;
}
