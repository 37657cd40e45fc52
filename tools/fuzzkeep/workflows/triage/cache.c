#include "workflows/triage/cache.h"
#include "output/console.h"
#include "run/signals.h"
#include "target/sequence.h"
#include "workflows/triage/replay.h"
#include "workflows/triage/sequence.h"
#include "workflows/triage/triage.h"

#include <sys/stat.h>
#include <unistd.h>

/* Those of this run come first. Their order must not depend on the clock, or a seeded run would not
 * repeat. */
static void add_cache(const fk_session_target *target, fk_strings *paths) {
  FK_STRINGS(all);
  FK_STRINGS(older);
  struct stat began = {0};
  struct stat file;
  stat(target->staged, &began);
  fk_glob_folder(target->cache, "*", &all);
  for (size_t i = 0; i < all.count; i++) {
    bool is_old =
        stat(all.items[i], &file) == 0 && (file.st_mtim.tv_sec != began.st_mtim.tv_sec
                                               ? file.st_mtim.tv_sec < began.st_mtim.tv_sec
                                               : file.st_mtim.tv_nsec < began.st_mtim.tv_nsec);
    fk_strings_add(is_old ? &older : paths, all.items[i]);
  }
  fk_strings_add_all(paths, &older);
}

/* Empties `history`, which has the inputs of that process. */
static void take_failure(fk_session_target *target, fk_runner *runner, const fk_bytes *input,
                         fk_bytes *history) {
  fk_finding *finding = NULL;
  int interrupts = runner->interrupts;
  /* A sanitizer says more, and knows a bug that has been found. */
  target->runner.interrupts = interrupts;
  bool explained = runner != &target->runner &&
                   fk_run_input(&target->runner, input, FK_FORKED) == FK_INPUT_FAILED;
  fk_triage_last(target, explained ? &target->runner : runner, input, explained ? NULL : history,
                 "fuzzing", &finding);
  runner->interrupts = interrupts;
  history->size = 0;
}

void fk_check_cache(fk_session_target *target, fk_runner *runner, uint64_t allowance_ms,
                    const char *where) {
  FK_STRINGS(paths);
  FK_BYTES(input);
  FK_BYTES(history);
  uint64_t spent_ms = 0;
  size_t at = 0;
  if (runner->fake_stack) { /* all else has run the seeds before the search */
    fk_glob_folder(target->staged, "*", &paths);
  }
  add_cache(target, &paths);
  runner->interrupts = fk_interrupts(); /* one may have ended the search */
  for (; at < paths.count && spent_ms < allowance_ms && fk_may_go_on(target); at++) {
    uint64_t began_ms = fk_now_ms();
    fk_show_progress("%s: checking kept input %zu of %zu %s", target->name, at + 1, paths.count,
                     where);
    fk_session_progress(target->session, "checking", 4 * fk_startup_allowance_ms(runner->target));
    if (!fk_read_kept_input(target, paths.items[at], &input)) {
      continue; /* another run has removed it */
    }
    fk_input_status status = fk_run_input(runner, &input, FK_SHARED);
    fk_sequence_add(&history, &input, 1);
    spent_ms += at == 0 ? runner->meter.spent_ms : fk_now_ms() - began_ms; /* but not its start */
    if (status == FK_INPUT_NOT_RUN) {
      fk_conclude_not_run(target, runner);
      return;
    }
    if (status == FK_INPUT_FAILED && !fk_runner_blame_fork(runner, &input)) {
      take_failure(target, runner, &input, &history);
      unlink(paths.items[at]);
    }
  }
  if (at < paths.count && fk_may_go_on(target)) {
    fk_note_limit(target, "%zu of %zu kept inputs were not tried %s; a larger budget tries more",
                  paths.count - at, paths.count, where);
  }
  if (!fk_runner_exit(runner) && runner->outcome.status == FK_INPUT_FAILED) {
    take_failure(target, runner, &input, &history);
  } else if (runner->outcome.status == FK_INPUT_NOT_RUN) {
    fk_conclude_not_run(target, runner);
  }
}
