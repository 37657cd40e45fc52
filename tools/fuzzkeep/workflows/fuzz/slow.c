#include "workflows/fuzz/slow.h"
#include "os/files.h"
#include "run/signals.h"
#include "target/inputs.h"
#include "workflows/triage/findings.h"

#include <sys/stat.h>

enum {
  SHORTEST_LULL_MS = 3000,
  PUT_OFF_SHARE = 3
};

/* Where such an input is cannot be told, so each is a place of its own. */
void fk_cut_short(fk_search *search, fk_worker *worker) {
  fk_runner *runner = &worker->runner;
  FK_AUTO char *path =
      fk_format("%s/" FK_PLACES_FOLDER "/%s", search->havoc.work, fk_base_name(worker->scratch));
  FK_BYTES(input);
  fk_worker_input(worker, &input);
  if (input.size > 0 && fk_write_file(path, &input, FK_SCRATCH, FK_IGNORED)) {
    fk_runner_interrupt(runner);
    if (runner->outcome.cause == FK_CAUSE_INTERRUPT && !runner->outcome.reported) {
      runner->page->in_input = 0;
      runner->page->counts.cut++;
    }
  }
}

size_t fk_unfinished_places(const fk_search *search) {
  if (search->havoc.counts.cut == 0) {
    return 0;
  }
  FK_AUTO char *folder = fk_format("%s/" FK_PLACES_FOLDER, search->havoc.work);
  FK_STRINGS(paths);
  size_t count = 0;
  struct stat file;
  fk_glob_folder(folder, "*", &paths);
  for (size_t i = 0; i < paths.count; i++) {
    count += stat(paths.items[i], &file) == 0 && file.st_size > 0;
  }
  return count;
}

void fk_drop_known_places(fk_search *search, bool patiently) {
  fk_session_target *target = search->target;
  fk_runner *runner = &target->runner;
  if (fk_unfinished_places(search) == 0 || target->result->finding_count == 0 ||
      fk_has_failed(target) || (!patiently && !fk_has_found_a_hang(target))) {
    return;
  }
  FK_AUTO char *folder = fk_format("%s/" FK_PLACES_FOLDER, search->havoc.work);
  FK_STRINGS(paths);
  FK_BYTES(input);
  fk_glob_folder(folder, "*", &paths);
  runner->timeout_ms = patiently ? runner->timeout_ms : fk_hang_threshold_ms(runner->target);
  runner->interrupts = fk_interrupts();
  for (size_t i = 0; i < paths.count; i++) {
    fk_session_progress(target->session, "checking", 4 * fk_startup_allowance_ms(runner->target));
    if (fk_input_read(paths.items[i], &input, FK_IGNORED) && input.size > 0 &&
        fk_run_input(runner, &input, FK_FORKED) == FK_INPUT_FAILED &&
        fk_known_finding(target, &runner->outcome.failure) != NULL) {
      fk_write_file(paths.items[i], &(fk_bytes){0}, FK_SCRATCH, FK_IGNORED);
    }
  }
  runner->timeout_ms = runner->target->timeout_ms;
  fk_runner_stop(runner);
}

/* Once a hang is a finding, waiting for it again would take the rest of the budget. Under a budget
 * of executions, havoc itself tells whether coverage grows. */
bool fk_put_off_is_due(const fk_search *search) {
  const fk_share *share = search->share;
  bool growing = share->used_ms - share->gained_at_ms <
                 FK_MAX(share->used_ms / FK_LULL_SHARE, (uint64_t)SHORTEST_LULL_MS);
  return search->budget.unit != FK_BUDGET_EXECUTIONS && !growing &&
         search->havoc.counts.cut > search->havoc.counts.finished &&
         search->havoc.put_off_ms <= share->used_ms / PUT_OFF_SHARE &&
         !fk_has_found_a_hang(search->target);
}
