#include "run/runner.h"

#include <sys/mman.h>
#include <unistd.h>

enum {
  MIN_STARTUP_MS = 15000,
  HANG_SHARE = 40, /* of TIMEOUT */
  SHORTEST_HANG_MS = 100
};

uint64_t fk_startup_allowance_ms(const fk_target *target) {
  return FK_MAX(target->timeout_ms, (uint64_t)MIN_STARTUP_MS);
}

uint64_t fk_hang_threshold_ms(const fk_target *target) {
  return FK_MIN(target->timeout_ms,
                FK_MAX(target->timeout_ms / HANG_SHARE, (uint64_t)SHORTEST_HANG_MS));
}

void fk_runner_init(fk_runner *runner, const fk_target *target) {
  *runner = (fk_runner){.target = target,
                        .stacks = {.symbolize = true, .symbolizer = ""},
                        .timeout_ms = target->timeout_ms,
                        .startup_factor = 1,
                        .samples = 1,
                        .channel = {-1, -1},
                        .requests = -1};
}

void fk_runner_init_like(fk_runner *runner, const fk_target *target, const fk_runner *model) {
  fk_runner_init(runner, target);
  runner->stacks = model->stacks;
  runner->namer = model->namer;
  runner->samples = model->samples;
  runner->fresh_only = model->fresh_only;
  runner->fake_stack = model->fake_stack;
  runner->sweep = (fk_sweep){model->sweep.kinds, model->sweep.wants, model->sweep.context,
                             .only = model->sweep.only};
  fk_strings_add_all(&runner->in_source, &model->in_source);
}

void fk_runner_stop(fk_runner *runner) {
  if (runner->target != NULL && runner->requests >= 0) {
    close(runner->channel[0]);
    close(runner->channel[1]);
    close(runner->requests);
  }
  runner->requests = -1;
  runner->fork_is_used = false;
  fk_process_finish(&runner->process, NULL);
}

void fk_runner_free(fk_runner *runner) {
  fk_runner_stop(runner);
  fk_strings_free(&runner->flags);
  fk_strings_free(&runner->in_source);
  fk_strings_free(&runner->added_flags);
  fk_outcome_free(&runner->outcome);
  if (runner->sweep.page != NULL) {
    munmap(runner->sweep.page, sizeof *runner->sweep.page);
    close(runner->sweep.file.fd);
    runner->sweep.page = NULL;
  }
  if (runner->page != NULL) {
    munmap(runner->page, runner->page_size);
    close(runner->page_fd);
    runner->page = NULL;
  }
}
