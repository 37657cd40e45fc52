/* The end of a search: the last checks, and the verdict. */
#include "os/files.h"
#include "output/console.h"
#include "run/signals.h"
#include "workflows/fuzz/inject.h"
#include "workflows/fuzz/reach.h"
#include "workflows/fuzz/search.h"
#include "workflows/fuzz/slow.h"
#include "workflows/triage/cache.h"
#include "workflows/triage/findings.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
  SHORTEST_MEASURE_MS = 3000,
  SHORTEST_CHECK_MS = 5000,
  LAST_CHECK_MS = 300,
  SHORTEST_SLOW_MS = 1000,
  MOST_LAST_WORKERS = 3
};

/* Lets havoc in the sanitized build run what it has not seen yet. Returns whether it came to the
 * end. */
static bool run_last_worker(fk_search *search, uint64_t slow_ms, int interrupts) {
  fk_turn turn = {.engine = FK_HAVOC,
                  .check_ms = LAST_CHECK_MS,
                  .slow_ms = slow_ms,
                  .counts_slow = slow_ms > 0 && search->budget.unit == FK_BUDGET_EXECUTIONS,
                  .only_checks = true,
                  .finishes_places = !fk_has_failed(search->target)};
  fk_worker worker = {0};
  bool loaded = false;
  for (fk_search_start_worker(search, &worker, turn); worker.engine != NULL;) {
    struct pollfd fds[2] = {{worker.runner.process.output, POLLIN, 0}};
    worker.runner.page->orders.may_cut = fk_may_cut(search, &turn);
    fk_session_progress(search->target->session, "checking",
                        8 * fk_startup_allowance_ms(worker.runner.target));
    fk_wait(fds, 1, FK_METER_TICK_MS);
    if (fk_interrupts() > interrupts) {
      fk_runner_interrupt(&worker.runner);
    }
    bool ended = !fk_worker_poll(&worker) || fk_runner_is_held(&worker.runner);
    loaded = worker.log.loaded;
    if (ended) {
      fk_search_end_worker(search, &worker);
    }
    if (ended && worker.runner.process.id == 0) {
      fk_search_free_worker(search, &worker);
    }
  }
  return loaded;
}

/* Returns whether nothing is left unchecked. */
static bool check_leftovers(fk_search *search) {
  fk_session_target *target = search->target;
  int interrupts = fk_interrupts();
  bool checked = search->havoc.fast_executions == 0 && search->havoc.counts.cut == 0;
  for (int i = 0;
       !checked && !search->closed && i < MOST_LAST_WORKERS && fk_interrupts() == interrupts; i++) {
    uint64_t slow_ms = i == 0 && !fk_has_found_a_hang(target)
                           ? FK_MAX(search->share->used_ms / 10 / target->session->settings.jobs,
                                    (uint64_t)SHORTEST_SLOW_MS)
                           : 0;
    fk_drop_known_places(search, i > 0);
    checked = run_last_worker(search, slow_ms, interrupts) &&
              (fk_has_failed(target) || fk_unfinished_places(search) == 0);
  }
  checked = checked && (search->havoc.counts.cut == 0 ||
                        search->havoc.counts.unkept == 0); /* or a place may be missing */
  if (!checked) {
    fk_conclude(
        &target->result->conclusion, FK_INCONCLUSIVE,
        "inputs that were found last or cut short could not be run to their end with sanitizers");
  }
  return checked;
}

static void note_scope(const fk_search *search, bool checked) {
  fk_session_target *target = search->target;
  if (fk_target_max_len(&target->normal) == 0 && search->mutated && target == target->first) {
    fk_note_limit(target, "generated inputs had at most %s bytes; MAX_LEN sets that",
                  fk_count_label(search->longest).text);
  }
  if (search->havoc.fast_executions > 0) {
    fk_note_limit(
        target,
        "%s executions had no sanitizers; %s that added coverage, and %s more, ran again with them",
        fk_count_label(search->havoc.fast_executions).text,
        checked && search->havoc.counts.unkept == 0 ? "those" : "some of those",
        fk_count_label(search->havoc.counts.checked).text);
  }
  if (search->havoc.counts.unkept > 0) {
    fk_note_limit(target, "%s new inputs could not be written to %s",
                  fk_count_label(search->havoc.counts.unkept).text, fk_shown_path(target->cache));
  }
  if (search->havoc.counts.dropped > 0) {
    fk_note_limit(target,
                  "havoc had no room to keep mutating %s inputs; it has a sixteenth of "
                  "RSS_LIMIT_MB for them, "
                  "and at most 64 MB",
                  fk_count_label(search->havoc.counts.dropped).text);
  }
  if (search->havoc.counts.cut > search->havoc.counts.finished) {
    fk_note_limit(target,
                  "%s inputs were cut short for the time or memory that they took; %s of them were "
                  "not tried again",
                  fk_count_label(search->havoc.counts.cut).text,
                  fk_count_label(search->havoc.counts.cut - search->havoc.counts.finished).text);
  }
}

/* A part of the time that the search took. Under a budget of executions no result depends on the
 * clock. */
static uint64_t allowance_ms(const fk_search *search, unsigned divisor, uint64_t least_ms) {
  const fk_session_target *target = search->target;
  return search->budget.unit == FK_BUDGET_EXECUTIONS
             ? UINT32_MAX
             : FK_MAX(target->result->worker_ms / target->session->settings.jobs / divisor,
                      least_ms);
}

/* Each build sees what the others have kept. */
static void check_kept_inputs(fk_search *search) {
  fk_session_target *target = search->target;
  uint64_t brief_ms = allowance_ms(search, 10, SHORTEST_MEASURE_MS);
  uint64_t whole_ms = allowance_ms(search, 1, SHORTEST_CHECK_MS);
  FK_AUTO char *under = fk_format("under the sanitizer %s", fk_sanitizer_names[target->sanitizer]);
  if (target->sanitizer == FK_ADDRESS) {
    fk_runner_use_fake_stack(&target->runner, true);
    fk_check_cache(target, &target->runner, search->part < 1 ? whole_ms : brief_ms,
                   "for a use of the stack after return");
    fk_runner_use_fake_stack(&target->runner, false);
  } else if (search->part < 1) {
    fk_check_cache(target, &target->runner, search->sampled ? brief_ms : whole_ms, under);
  }
  if (target == target->first && !target->in_place) {
    fk_check_cache(target, &target->normal_runner, allowance_ms(search, 4, SHORTEST_CHECK_MS),
                   "in your normal build");
  }
  if (target->sanitizer == FK_ADDRESS && target->result->executions > 0 && fk_may_go_on(target)) {
    fk_measure_reach(target, brief_ms);
  }
}

void fk_search_check_leftovers(fk_search *search, bool spent) {
  search->all_checked = spent && !search->closed && check_leftovers(search);
}

void fk_search_conclude(fk_search *search, bool spent) {
  fk_target_result *result = search->target->result;
  fk_conclusion *conclusion = &result->conclusion;
  bool shares = search->part < 1;
  for (int engine = 0; engine < FK_ENGINES; engine++) {
    fk_memory_free(&search->havoc.memories[engine]);
  }
  if (search->focused.executions > 0) {
    fk_say("%s: %s executions started from the %zu input%s with changed lines",
           search->target->name, fk_count_label(search->focused.executions).text,
           FK_PLURAL(search->focused.inputs.count));
  }
  fk_strings_free(&search->focused.inputs);
  fk_remove(search->havoc.work != NULL ? search->havoc.work : "");
  free(search->havoc.work);
  note_scope(search, search->all_checked);
  fk_close_injection(search, spent ? allowance_ms(search, 10, SHORTEST_MEASURE_MS) : 0);
  if (spent && !search->closed) {
    check_kept_inputs(search);
  }
  if (!spent) {
    fk_conclude(conclusion, FK_INCONCLUSIVE, "%s ended the run before its budget was spent (%s)",
                fk_interrupt_signal() == SIGINT ? "the user" : "an outside signal",
                strsignal(fk_interrupt_signal()));
  } else if (!search->mutated && shares && search->target->sanitizer != FK_ADDRESS &&
             result->executions > 0) {
    if (!search->closed) {
      fk_note_limit(
          search->target,
          "the sanitizer %s checked the seeds, but had no time to search; raise the budget",
          fk_sanitizer_names[search->target->sanitizer]);
    }
    return;
  } else if (!search->mutated) {
    fk_conclude(conclusion, FK_INCONCLUSIVE,
                "the budget ended before any mutation ran: the known inputs used it up, so raise "
                "it; or a custom mutator made no input");
  } else if (!search->passed && result->finding_count > 0) {
    fk_conclude(conclusion, FK_INCONCLUSIVE,
                "every input hit a known failure or was rejected, so the sanitizers checked "
                "nothing behind that; fix it, or switch its check off");
  } else if (!search->passed && fk_is_set(search->target->normal.program)) {
    fk_conclude(conclusion, FK_INCONCLUSIVE,
                "the program read no input; check ARGS, where @@ is the input's path");
  } else if (!search->passed) {
    fk_conclude(
        conclusion, FK_INCONCLUSIVE,
        "the harness rejected every input, by -1, a skip or FK_ASSUME; add a seed that it accepts");
  }
  fk_conclude(conclusion, FK_PASS, "nothing %sfailed in %s executions, until %s",
              result->finding_count > 0 ? "new " : "", fk_count_label(result->executions).text,
              fk_interrupts() > 0 ? "the user ended the run" : "the budget was spent");
}
