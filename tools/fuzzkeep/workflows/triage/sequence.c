#include "workflows/triage/sequence.h"
#include "os/files.h"
#include "output/console.h"
#include "run/report.h"
#include "run/signals.h"
#include "shrink/sequence.h"
#include "target/inputs.h"
#include "target/sequence.h"
#include "workflows/triage/findings.h"
#include "workflows/triage/minimizer.h"

enum {
  TRY_MS = 20000, /* a longer sequence would be no test that anybody runs */
  SEARCH_MS = 40000,
  REDUCING_MS = 30000,
  MOST_KNOWN_INPUTS = 50000,
  MOST_KNOWN_BYTES = 32 * 1024 * 1024
};

/* The last `recent` inputs of the history, after the known inputs if `known`. With `repeated` each
 * runs so often that there are twice as many calls as the process had. */
typedef struct recipe {
  uint64_t recent;
  bool known;
  bool repeated;
} recipe;

bool fk_read_kept_input(const fk_session_target *target, const char *path, fk_bytes *input) {
  uint64_t max_len = fk_target_max_len(&target->normal);
  bool read = fk_input_read(path, input, FK_IGNORED);
  input->size = max_len != 0 ? FK_MIN(input->size, (size_t)max_len) : input->size;
  return read;
}

bool fk_add_known_inputs(const fk_session_target *target, fk_bytes *sequence) {
  FK_STRINGS(paths);
  FK_BYTES(input);
  fk_sample_folder(target->staged, MOST_KNOWN_INPUTS, &paths);
  fk_sample_folder(target->cache, MOST_KNOWN_INPUTS, &paths);
  for (size_t i = 0; i < paths.count && sequence->size < MOST_KNOWN_BYTES; i++) {
    if (fk_read_kept_input(target, paths.items[i], &input)) { /* a worker may have replaced it */
      fk_sequence_add(sequence, &input, 1);
    }
  }
  return sequence->size < MOST_KNOWN_BYTES && paths.count < MOST_KNOWN_INPUTS * 9 / 10;
}

static uint64_t count_calls(const fk_bytes *sequence) {
  uint64_t calls = 0;
  return sequence->size > 0 && fk_sequence_count(sequence, &calls, FK_IGNORED) ? calls : 0;
}

static void compose(const fk_session_target *target, const fk_past *past, recipe how,
                    fk_bytes *sequence) {
  FK_BYTES(once);
  uint64_t left = count_calls(past->history);
  if (how.known) {
    fk_add_known_inputs(target, &once);
  }
  for (fk_item item = {0}; fk_sequence_next(past->history, &item); left -= item.times) {
    if (left - item.times < how.recent) {
      fk_sequence_add(&once, &item.input, item.times);
    }
  }
  uint64_t calls = count_calls(&once);
  uint64_t factor = how.repeated && calls > 0
                        ? FK_MIN(2 * past->calls / calls + 2, FK_MAX_SEQUENCE_CALLS / calls)
                        : 1;
  sequence->size = 0;
  for (fk_item item = {0}; fk_sequence_next(&once, &item);) {
    fk_sequence_add(sequence, &item.input, item.times * factor);
  }
}

/* A worker that is stopped for its time or its memory shows no stack. */
static bool shows(fk_runner *runner, const fk_bytes *input, const fk_failure *seen) {
  const fk_failure *failure = &runner->outcome.failure;
  return fk_run_input(runner, input, FK_FRESH) == FK_INPUT_FAILED &&
         (seen->stack.functions.count == 0 || fk_failure_is(seen, FK_KIND_LEAK)
              ? fk_failure_is(failure, seen->kind)
              : fk_failure_same(failure, seen));
}

static void reduce(fk_session_target *target, fk_runner *runner, fk_bytes *found) {
  fk_failure bug = {0};
  fk_minimizer minimizer;
  FK_BYTES(fewer);
  fk_failure_copy(&bug, &runner->outcome.failure);
  fk_bytes_set(&fewer, found->data, found->size);
  if (fk_minimizer_open(&minimizer, target->session, runner, &bug, found,
                        (fk_budget){FK_BUDGET_MILLISECONDS, REDUCING_MS})) {
    fk_shrink_calls(&fewer, fk_minimizer_ask, &minimizer);
  }
  fk_minimizer_close(&minimizer);
  fk_item last = fk_sequence_last(&fewer);
  const fk_bytes *best =
      count_calls(&fewer) == 1 && !fk_is_sequence(&last.input) ? &last.input : &fewer;
  if (!fk_bytes_equal(best, found) && shows(runner, best, &bug)) {
    fk_bytes_set(found, best->data, best->size);
  }
  fk_failure_free(&bug);
}

bool fk_find_sequence(fk_session_target *target, fk_runner *runner, const fk_past *past,
                      fk_bytes *found) {
  static const recipe recipes[] = {{16, false, false},
                                   {1024, true, false},
                                   {1, false, true},
                                   {UINT64_MAX, true, false},
                                   {UINT64_MAX, true, true}};
  uint64_t deadline = fk_now_ms() + SEARCH_MS;
  bool shown = false;

  compose(target, past, (recipe){UINT64_MAX, true, fk_failure_is(past->seen, FK_KIND_OOM)}, found);
  fk_write_pending(target, past->pending, found);
  fk_say("%s: %s does not show with one input; looking for the earlier ones that it needs",
         target->name, past->seen->kind);
  runner->patience_ms = TRY_MS;
  for (size_t i = 0;
       !shown && i < FK_COUNT(recipes) && fk_now_ms() < deadline && fk_interrupts() == 0; i++) {
    /* As it was, a slow leak would only just reach the limit. */
    if (recipes[i].repeated || !fk_failure_is(past->seen, FK_KIND_OOM)) {
      fk_session_progress(target->session, "confirming",
                          TRY_MS + 4 * fk_startup_allowance_ms(&target->normal));
      compose(target, past, recipes[i], found);
      shown = shows(runner, found, past->seen);
    }
  }
  runner->patience_ms = 0;
  if (shown) {
    fk_runner_use_fake_stack(runner, runner->outcome.fake_stack);
    fk_write_pending(target, past->pending, found);
    reduce(target, runner, found);
  }
  return shown;
}
