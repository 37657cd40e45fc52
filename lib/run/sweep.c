/* Runs an input again and again, and harms another of its calls each time.
 *
 * Each run has a fork of its own, so no failure hides those behind it. */
#include "run/memory_file.h"
#include "run/runner.h"
#include "run/signals.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
  CHECKING_LINES = 8
};

void fk_set_sweep(fk_runner *runner, unsigned kinds, fk_sweep_judge *wants, void *context) {
  runner->sweep.kinds = kinds;
  runner->sweep.wants = wants;
  runner->sweep.context = context;
}

static void name_own_files(const fk_target *target, fk_injection_page *page) {
  FK_BYTES(lines);
  for (size_t i = 0; i < target->harness_files.count; i++) {
    FK_AUTO char *real = realpath(target->harness_files.items[i], NULL);
    fk_bytes_printf(&lines, "\n%s\n", real != NULL ? real : "");
  }
  memcpy(page->own_files, fk_bytes_text(&lines), FK_MIN(lines.size, sizeof page->own_files - 1));
}

static bool share_page(fk_runner *runner) {
  fk_sweep *sweep = &runner->sweep;
  if (sweep->page != NULL) {
    return true;
  }
  fk_runner_stop(runner);
  fk_outcome_free(&runner->outcome);
  sweep->file = fk_memory_file_open(&(fk_bytes){0});
  void *page =
      ftruncate(sweep->file.fd, sizeof *sweep->page) == 0
          ? mmap(NULL, sizeof *sweep->page, PROT_READ | PROT_WRITE, MAP_SHARED, sweep->file.fd, 0)
          : MAP_FAILED;
  if (page == MAP_FAILED) {
    close(sweep->file.fd);
    return fk_fail(&runner->outcome.description, "cannot share memory with the harness");
  }
  sweep->page = page;
  name_own_files(runner->target, page);
  return true;
}

static bool is_in_harness(const fk_runner *runner, const char *place) {
  FK_AUTO char *file = fk_copy_n(place, (size_t)(strrchr(place, ':') - place));
  FK_AUTO char *real = realpath(file, NULL);
  FK_AUTO char *line = fk_format("\n%s\n", real != NULL ? real : file);
  return fk_contains(runner->sweep.page->own_files, line);
}

/* Whether the code stopped at `stop` on a branch for a failure of its call at `call`. `wrapped`
 * says that a function lay between that and the allocation. */
static bool is_check_of_call(const fk_runner *runner, const char *stop, const char *call,
                             bool wrapped) {
  const fk_injection_page *page = runner->sweep.page;
  const char *lines[] = {strrchr(stop, ':'), strrchr(call, ':')};
  uint32_t edge = page->last_edges[wrapped && page->last_edges[1] != FK_NO_EDGE];
  return lines[0] != NULL && lines[1] != NULL && !is_in_harness(runner, stop) &&
         strtoul(lines[0] + 1, NULL, 10) - strtoul(lines[1] + 1, NULL, 10) <= CHECKING_LINES &&
         (edge == FK_ERROR_EDGE || page->edges == 0); /* gcc counts none */
}

/* Accepting such a stop excuses all others, so it must be the check of the allocation itself. A
 * helper may do the stopping, but its assertion is about something else. */
static bool stops_on_purpose(const fk_runner *runner) {
  const fk_failure *failure = &runner->outcome.failure;
  const fk_stack *stack = &failure->stack;
  const fk_stack *related = &failure->related;
  if (fk_failure_is(failure, FK_KIND_EXCEPTION)) {
    return fk_contains(failure->message, "bad_alloc");
  }
  size_t depth = fk_kind_is_stop(failure->kind)              ? stack->places.count
                 : fk_failure_is(failure, FK_KIND_ASSERTION) ? FK_MIN(stack->places.count, 1)
                                                             : 0;
  size_t first = fk_harmed_call(failure) + 1;
  for (size_t call = first; call < FK_MIN(first + 2, related->places.count); call++) {
    for (size_t stop = 0; stop < depth; stop++) {
      if (fk_equal(stack->functions.items[stop], related->functions.items[call])) {
        return is_check_of_call(runner, stack->places.items[stop], related->places.items[call],
                                call > first);
      }
    }
  }
  return false;
}

/* It is another bug than one that the input causes alone at that place. */
static void blame(fk_runner *runner, fk_injection injection) {
  fk_failure *failure = &runner->outcome.failure;
  bool allocates = injection.kind == FK_INJECT_ALLOCATION;
  failure->injection = injection;
  if (allocates && stops_on_purpose(runner)) {
    fk_string_replace(&failure->kind, fk_copy(FK_KIND_OOM_ABORT));
    fk_string_replace(&failure->outline, fk_copy(FK_KIND_OOM_ABORT));
    fk_string_replace(&failure->site, fk_copy(""));
    fk_string_replace(
        &failure->message,
        fk_copy("the code under test aborts or exits when memory runs out; this one finding "
                "stands for every place where it does"));
  }
  fk_string_replace(&failure->outline, fk_format("%s (%s failed)", failure->outline,
                                                 allocates ? "an allocation" : "I/O"));
  fk_string_replace(&failure->signature, fk_copy(failure->outline));
}

static fk_input_status run_with(fk_runner *runner, const fk_bytes *input, fk_injection plan) {
  const char *path = runner->path; /* with which a property would insist on all its draws */
  runner->sweep.page->plan = plan;
  runner->sweep.page->kinds = runner->sweep.kinds;
  runner->sweep.page->done = 0;
  memset(runner->sweep.page->last_edges, 0, sizeof runner->sweep.page->last_edges);
  runner->sweep.page->listing += plan.kind == 0;
  runner->sweep.runs++;
  runner->path = NULL;
  fk_run_plainly(runner, input, FK_FORKED);
  runner->path = path;
  if (runner->outcome.status == FK_INPUT_FAILED && runner->sweep.page->done != 0) {
    blame(runner, plan);
  }
  return runner->outcome.status;
}

fk_input_status fk_list_contexts(fk_runner *runner, const fk_bytes *input, fk_contexts *contexts) {
  contexts->count = 0;
  if (runner->sweep.page != NULL) {
    runner->sweep.page->has_threads = 0;
  }
  if (!share_page(runner) || run_with(runner, input, (fk_injection){0}) != FK_INPUT_PASSED) {
    return runner->outcome.status;
  }
  const fk_injection_page *page = runner->sweep.page;
  contexts->count = FK_MIN(page->context_count, (uint32_t)FK_MOST_CONTEXTS);
  contexts->overflowed = page->overflowed != 0;
  contexts->has_threads = page->has_threads != 0;
  memcpy(contexts->items, page->contexts, contexts->count * sizeof *contexts->items);
  return FK_INPUT_PASSED;
}

bool fk_sweep_wants(fk_runner *runner) {
  const fk_sweep *sweep = &runner->sweep;
  return sweep->only != NULL ? fk_failure_same(sweep->only, &runner->outcome.failure)
                             : sweep->wants == NULL || sweep->wants(sweep->context, runner);
}

/* The first of many calls that failed may have nothing to do with the failure. So the outcome is
 * replaced if the first call of some context gives it alone. */
static void blame_one_call(fk_runner *runner, const fk_bytes *input) {
  static fk_contexts contexts;
  fk_outcome many = runner->outcome;
  runner->outcome = (fk_outcome){0};
  fk_list_contexts(runner, input, &contexts);
  for (const fk_context *each = contexts.items; each < contexts.items + contexts.count; each++) {
    if (run_with(runner, input, (fk_injection){each->hash, 0, each->kind, FK_HARM_ONCE}) ==
            FK_INPUT_FAILED &&
        fk_failure_same(&runner->outcome.failure, &many.failure)) {
      fk_outcome_free(&many);
      return;
    }
  }
  fk_outcome_free(&runner->outcome);
  runner->outcome = many;
}

fk_input_status fk_harm_call(fk_runner *runner, const fk_bytes *input, const fk_context *context,
                             uint32_t earlier) {
  const fk_failure *only = runner->sweep.only;
  unsigned harms = context->harms & (only != NULL ? only->injection.harm : ~0U);
  for (unsigned harm = 1; harm <= harms; harm <<= 1) {
    fk_injection plan = {context->hash, earlier, context->kind, (uint16_t)harm};
    fk_input_status status = (harms & harm) != 0 ? run_with(runner, input, plan) : FK_INPUT_PASSED;
    if (status == FK_INPUT_NOT_RUN || (status == FK_INPUT_FAILED && fk_sweep_wants(runner))) {
      if (status == FK_INPUT_FAILED && harm == FK_HARM_FROM_HERE && only == NULL &&
          !fk_failure_is_over_limit(&runner->outcome.failure)) {
        blame_one_call(runner, input);
      }
      return status;
    }
  }
  fk_outcome_free(&runner->outcome);
  return runner->outcome.status = FK_INPUT_PASSED;
}

/* The contexts take turns, and each goes inwards from its first and its last call. So a failure
 * comes early, and what an edit adds to one context delays no other's calls. */
fk_input_status fk_run_sweep(fk_runner *runner, const fk_bytes *input, fk_mode mode) {
  static fk_contexts contexts;
  const fk_failure *only = runner->sweep.only;
  uint64_t end_ms = fk_now_ms() + (runner->patience_ms != 0 ? runner->patience_ms : FK_SWEEP_MS);
  bool is_late = false;
  if (mode == FK_FRESH) {
    fk_runner_stop(runner);
  }
  fk_input_status status = fk_list_contexts(runner, input, &contexts);
  for (uint32_t turn = 0, more = 1; more != 0; turn++) {
    more = 0;
    for (const fk_context *each = contexts.items; each < contexts.items + contexts.count; each++) {
      if (status == FK_INPUT_PASSED && each->calls > turn &&
          (only == NULL || only->injection.context == each->hash) &&
          !(is_late = fk_now_ms() > end_ms)) {
        status = fk_harm_call(runner, input, each,
                              turn % 2 == 0 ? turn / 2 : each->calls - 1 - turn / 2);
        more = 1;
      }
    }
  }
  runner->sweep.gap = status != FK_INPUT_PASSED ? NULL
                      : is_late ? "not all of its calls could be made to fail in five minutes"
                      : contexts.overflowed ? "it has too many calling contexts to make all fail"
                      : contexts.has_threads && contexts.count == 0
                          ? "its calls come on other threads, where none is made to fail"
                          : NULL;
  return status;
}
