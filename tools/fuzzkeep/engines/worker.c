#include "engines/worker.h"
#include "os/files.h"
#include "run/environment.h"
#include "support/text.h"
#include "target/sequence.h"

#include <fcntl.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
  LOGGED_LIVE = 128 * 1024, /* of one worker's output; its end is added when it has ended */
  LOGGED_END = 64 * 1024,
  PIPE_SIZE = 1024 * 1024,        /* a worker seldom has to wait until its output is read */
  MAX_LOG_FILE = 2 * 1024 * 1024, /* then it becomes <log>.old */
  ROOM_SHARE = 16,                /* of RSS_LIMIT_MB, for the inputs that havoc keeps in memory */
  LOADING_FACTOR = 4              /* before its first input, an engine lists the whole cache */
};

static void write_log(const fk_worker *worker, const char *data, size_t size) {
  FK_BYTES(text);
  struct stat status;
  if (stat(worker->log_file, &status) == 0 && status.st_size > MAX_LOG_FILE) {
    FK_AUTO char *old = fk_format("%s.old", worker->log_file);
    rename(worker->log_file, old);
  }
  fk_bytes_add(&text, data, size);
  fk_append_file(worker->log_file, &text, FK_IGNORED); /* fuzzing goes on without a log */
}

static void log_command(const fk_worker *worker, const fk_plan *plan, const fk_strings *arguments) {
  FK_BYTES(line);
  fk_bytes_printf(&line, "fuzzkeep: worker %d, engine \"%s%s\"%s: ", (int)worker->runner.process.id,
                  plan->turn.engine == FK_FAST_HAVOC ? "fast " : "", worker->engine->name,
                  plan->turn.focused ? ", focused" : "");
  fk_text_command(&line, arguments);
  fk_bytes_add_text(&line, "\n");
  write_log(worker, line.data, line.size);
}

bool fk_may_fork(const fk_runner *model) {
  return !model->fresh_only && !fk_is_set(model->target->valgrind);
}

static void fill_page(fk_worker_page *page, const fk_plan *plan) {
  page->limit = plan->executions;
  page->orders.seed = plan->seed;
  page->orders.rss_limit_mb = (uint32_t)plan->target->rss_limit_mb;
  page->orders.may_cut = plan->may_cut;
  page->orders.only_checks = plan->turn.only_checks;
  page->orders.finishes_places = plan->turn.finishes_places;
  page->orders.usual_size = (uint32_t)fk_usual_length(plan);
  page->orders.max_size = (uint32_t)fk_stretched_length(plan);
  page->orders.fast = plan->turn.engine == FK_FAST_HAVOC;
  page->orders.forks = fk_may_fork(plan->model);
  page->orders.counts_work = plan->executions != UINT64_MAX;
  page->orders.room = (uint32_t)FK_MIN((plan->target->rss_limit_mb << 20) / ROOM_SHARE - 1,
                                       (uint64_t)FK_HAVOC_ROOM);
  page->orders.check_ms = plan->turn.check_ms;
  page->orders.slow_ms = plan->turn.slow_ms;
  page->orders.counts_slow = plan->turn.counts_slow;
}

static void read_output(void *context, const char *data, size_t size) {
  fk_worker *worker = context;
  worker->engine->read_log(&worker->log, data, size);
  if (worker->logged < LOGGED_LIVE) {
    write_log(worker, data, size);
    worker->logged += size;
  }
}

static void meet_referee(void *worker) {
  fk_referee_enter(((fk_worker *)worker)->referee);
}

bool fk_worker_start(fk_worker *worker, const fk_plan *plan, fk_error *error) {
  const fk_engine *engine = fk_engines[plan->turn.engine];
  const fk_target *target = plan->target;
  FK_STRINGS(arguments);
  FK_STRINGS(environment);
  *worker = (fk_worker){.engine = engine,
                        .turn = plan->turn,
                        .executions = plan->executions,
                        .referee = plan->referee,
                        .artifact = fk_copy(plan->artifact),
                        .scratch = fk_copy(plan->scratch),
                        .log_file = fk_copy(plan->log)};
  fk_runner_init_like(&worker->runner, target, plan->model);
  worker->runner.fake_stack = plan->fake_stack;
  worker->runner.startup_factor = LOADING_FACTOR;
  worker->runner.namer =
      plan->turn.engine == FK_FAST_HAVOC ? (fk_frame_namer){0} : worker->runner.namer;
  engine->command(plan, &arguments);
  fk_harness_environment(&worker->runner,
                         fk_is_havoc(plan->turn.engine) ? FK_QUICK_QUARANTINE_MB : FK_QUARANTINE_MB,
                         &environment);
  if (!engine->prepare(plan, &environment, error) ||
      !fk_runner_share_page(&worker->runner, FK_WORKER_ROOM, error)) {
    return false;
  }
  fill_page(worker->runner.page, plan);
  bool feeds = engine->dictionary_on_input && plan->dictionary != NULL;
  int input = feeds ? open(plan->dictionary, O_RDONLY | O_CLOEXEC) : -1;
  fk_launch launch = {.arguments = &arguments,
                      .environment = &environment,
                      .directory = target->directory,
                      .image =
                          fk_equal(arguments.items[0], target->executable) ? target->image : NULL,
                      .input = FK_MAX(input, 0),
                      .prepare = plan->referee != NULL ? meet_referee : NULL,
                      .on_output = read_output,
                      .context = worker};
  bool started = fk_runner_start_worker(&worker->runner, launch, error);
  close(input);
  if (started && worker->referee != NULL) {
    fk_referee_start(worker->referee);
  }
  if (started) {
    fcntl(worker->runner.process.output, F_SETPIPE_SZ, PIPE_SIZE);
    log_command(worker, plan, &arguments);
  }
  return started;
}

void fk_worker_log_end(const fk_worker *worker) {
  const fk_capture *output = &worker->runner.outcome.output;
  uint64_t missing = output->dropped + output->kept.size - worker->logged;
  size_t size = (size_t)FK_MIN(missing, (uint64_t)LOGGED_END);
  if (missing > size) {
    write_log(worker, "\n[...]\n", strlen("\n[...]\n"));
  }
  write_log(worker, fk_bytes_text(&output->kept) + output->kept.size - size, size);
}

bool fk_worker_poll(fk_worker *worker) {
  if (fk_referee_holds(worker->referee)) {
    fk_runner_interrupt(&worker->runner);
  }
  return fk_runner_poll(&worker->runner);
}

void fk_worker_release(fk_worker *worker) {
  worker->logged = 0;
  fk_runner_release(&worker->runner);
}

void fk_worker_request_stop(fk_worker *worker) {
  worker->runner.page->limit = 0;
}

/* The harness may have written anything to the page. */
static fk_bytes last_input(const fk_worker_page *page) {
  return (fk_bytes){(char *)(page + 1) + FK_MIN(page->input_start, (uint32_t)FK_HISTORY_SIZE),
                    FK_MIN(page->input_size, (uint32_t)FK_MAX_INPUT_SIZE), 0};
}

void fk_worker_input(const fk_worker *worker, fk_bytes *input) {
  fk_bytes last = last_input(worker->runner.page);
  fk_bytes_set(input, last.data, last.size);
}

/* Appends the whole inputs between `start` and `end`, oldest first. */
static void add_inputs(fk_bytes *sequence, const char *start, const char *end) {
  FK_BYTES(sizes);
  uint32_t size = 0;
  while (end - start >= (ptrdiff_t)sizeof size) {
    memcpy(&size, end - sizeof size, sizeof size);
    if (size > (size_t)(end - start) - sizeof size) {
      break;
    }
    fk_bytes_add(&sizes, &size, sizeof size);
    end -= size + sizeof size;
  }
  for (; sizes.size > 0; end += size + sizeof size) {
    sizes.size -= sizeof size;
    memcpy(&size, sizes.data + sizes.size, sizeof size);
    fk_sequence_add(sequence, &(fk_bytes){(char *)end, size, 0}, 1);
  }
}

void fk_worker_history(const fk_worker *worker, fk_bytes *sequence) {
  const fk_worker_page *page = worker->runner.page;
  const char *room = (const char *)(page + 1);
  fk_bytes last = last_input(page);
  add_inputs(sequence, last.data + last.size + sizeof(uint32_t),
             room + FK_MIN(page->wrapped_at, FK_WORKER_ROOM));
  add_inputs(sequence, room, last.data);
  fk_sequence_add(sequence, &last, 1);
}

bool fk_worker_mutated(const fk_worker *worker) {
  const fk_worker_page *page = worker->runner.page;
  if (fk_is_havoc(worker->turn.engine)) {
    return page->counts.mutants > 0;
  }
  return worker->log.loaded && page->executions > 0 &&
         page->executions - (page->in_input != 0) > worker->log.loaded_runs;
}

void fk_worker_free(fk_worker *worker) {
  fk_runner_free(&worker->runner);
  fk_referee_free(worker->referee);
  unlink(worker->artifact);
  fk_remove(worker->scratch);
  free(worker->artifact);
  free(worker->scratch);
  free(worker->log_file);
  *worker = (fk_worker){0};
}
