#include "workflows/fuzz/slow.h"
#include "os/files.h"
#include "run/signals.h"
#include "target/inputs.h"
#include "workflows/triage/findings.h"

#include <sys/stat.h>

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

static size_t count_inputs(const fk_search *search, const char *name) {
  FK_AUTO char *folder = fk_format("%s/%s", search->havoc.work, name);
  FK_STRINGS(paths);
  size_t count = 0;
  struct stat file;
  fk_glob_folder(folder, "*", &paths);
  for (size_t i = 0; i < paths.count; i++) {
    count += stat(paths.items[i], &file) == 0 && file.st_size > 0;
  }
  return count;
}

size_t fk_unfinished_places(const fk_search *search) {
  return search->havoc.counts.cut > 0 ? count_inputs(search, FK_PLACES_FOLDER) : 0;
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

bool fk_put_off_is_due(const fk_search *search) {
  return search->budget.unit != FK_BUDGET_EXECUTIONS &&
         search->havoc.counts.cut > search->havoc.counts.finished && !fk_may_cut(search) &&
         search->havoc.put_off_ms <= search->share->used_ms / 2 &&
         !fk_has_found_a_hang(search->target) &&
         count_inputs(search, FK_SLOW_FOLDER) +
                 (!fk_has_failed(search->target) ? fk_unfinished_places(search) : 0) >
             0;
}
