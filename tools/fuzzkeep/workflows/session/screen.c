#include "workflows/session/screen.h"
#include "engines/features.h"
#include "output/console.h"
#include "run/signals.h"
#include "target/inputs.h"
#include "target/sequence.h"

#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
  FILES_A_WORKER = 100 /* at least, or it is not worth its start */
};

typedef enum mark {
  LEFT_OVER,
  DULL,
  NOVEL,
  FAILED
} mark;

/* What the workers share with the program. */
typedef struct board {
  _Atomic size_t done;
  fk_feature_log features; /* that they have seen */
  uint8_t marks[];
} board;

typedef struct worker {
  const fk_screen *screen;
  const fk_strings *paths;
  board *board;
  size_t first;
  size_t step;
  fk_referee *referee;
  fk_process process;
} worker;

/* A harness, and what it has to say about the last file. */
typedef struct pass {
  const fk_screen *screen;
  fk_runner *runner;
  fk_feature_reader reader;
  fk_bytes input;
  bool novel;
} pass;

static void open_pass(pass *self, const fk_screen *screen, fk_runner *runner) {
  *self = (pass){.screen = screen, .runner = runner};
  if (screen->seen != NULL) {
    fk_features_open(&self->reader, runner);
  }
}

static fk_input_status run_input(pass *self) {
  fk_edges *seen = self->screen->seen;
  if (self->screen->max_len != 0) {
    self->input.size = FK_MIN(self->input.size, self->screen->max_len);
  }
  if (seen == NULL) {
    return fk_run_input(self->runner, &self->input, self->screen->mode);
  }
  size_t before = seen->count;
  fk_input_status status =
      fk_run_for_features(&self->reader, &self->input, self->screen->mode, seen);
  self->novel = seen->count > before;
  return status;
}

static void leave_over(const worker *self, size_t from, size_t to) {
  for (size_t i = from; i < to; i += self->step) {
    self->board->marks[i] = self->board->marks[i] == FAILED ? FAILED : LEFT_OVER;
  }
}

static bool hand_over(const fk_edges *seen, fk_feature_log *all) {
  size_t end = atomic_fetch_add(&all->count, (uint32_t)seen->count) + seen->count;
  for (size_t i = 0; end <= FK_MOST_LOGGED_FEATURES && i < seen->count; i++) {
    all->items[end - 1 - i] = seen->items[i];
  }
  return end <= FK_MOST_LOGGED_FEATURES;
}

/* A failure that needs earlier inputs, or comes at the exit, leaves those inputs to the program. */
static void work(void *context) {
  const worker *self = context;
  fk_runner runner;
  pass own;
  size_t began = self->first; /* the first file of the harness's process */
  fk_signals_install();
  fk_runner_init_like(&runner, self->screen->runner->target, self->screen->runner);
  runner.namer = (fk_frame_namer){0};
  runner.stacks.symbolize = false;
  runner.samples = 0;
  open_pass(&own, self->screen, &runner);
  for (size_t i = self->first; i < self->paths->count; i += self->step, self->board->done++) {
    if (!fk_input_read(self->paths->items[i], &own.input, FK_IGNORED)) {
      continue;
    }
    fk_input_status status = run_input(&own);
    if (status == FK_INPUT_NOT_RUN || runner.outcome.phase == FK_PHASE_START) {
      break;
    }
    self->board->marks[i] = status == FK_INPUT_FAILED ? FAILED : own.novel ? NOVEL : DULL;
    if (status == FK_INPUT_FAILED) {
      if (i > began && fk_run_input(&runner, &own.input, FK_FORKED) != FK_INPUT_FAILED) {
        leave_over(self, began, i);
      }
      began = i + self->step;
    }
  }
  if (fk_interrupts() > 0 || !fk_runner_exit(&runner)) {
    leave_over(self, began, self->paths->count);
  }
  fk_runner_stop(&runner);
  _exit(self->screen->seen == NULL || hand_over(self->screen->seen, &self->board->features)
            ? EXIT_SUCCESS
            : EXIT_FAILURE);
}

static void enter_watch(void *context) {
  fk_referee_enter(((const worker *)context)->referee);
}

static void show_progress(const fk_screen *screen, size_t done, size_t count) {
  fk_show_progress("%s: %s input %zu of %zu", screen->target->name, screen->activity,
                   FK_MIN(done + 1, count), count);
  fk_session_progress(screen->target->session, screen->activity,
                      4 * fk_startup_allowance_ms(screen->runner->target));
}

static bool changes_files(const worker *self) {
  const char *path = NULL;
  return fk_referee_habit(self->referee, &path) != FK_CHANGES_NO_FILE;
}

/* Returns whether all ended as planned. */
static bool follow_workers(worker *workers, size_t count) {
  bool stopping = false;
  bool well = true;
  for (size_t running = count; running > 0;) {
    struct pollfd none[1];
    bool stops = fk_interrupts() > 0;
    fk_wait(none, 0, FK_METER_TICK_MS);
    running = 0;
    for (worker *each = workers; each < workers + count; each++) {
      if (each->process.id != 0 && fk_process_ended(&each->process)) {
        well = fk_process_finish(&each->process, NULL) == 0 && well;
      }
      running += each->process.id != 0;
      stops = stops || changes_files(each);
    }
    for (worker *each = workers; stops && !stopping && each < workers + count; each++) {
      if (each->process.id != 0) {
        kill(each->process.id, SIGTERM);
      }
    }
    stopping = stops;
    show_progress(workers->screen, workers->board->done, workers->paths->count);
  }
  return well && !stopping;
}

static void run_workers(const fk_screen *screen, const fk_strings *paths, board *shared,
                        size_t count) {
  worker *workers = fk_alloc(count * sizeof *workers);
  FK_STRINGS(own);
  fk_strings_printf(&own, "%s/_fuzzkeep/scratch", screen->runner->target->build);
  for (size_t i = 0; i < count; i++) {
    worker *each = &workers[i];
    *each =
        (worker){screen, paths, shared, i, count, fk_referee_new(FK_CHANGES_NO_FILE, &own), {0}};
    fk_launch launch = {
        .arguments = &(fk_strings){0}, .call = work, .prepare = enter_watch, .context = each};
    if (fk_process_start(&each->process, &launch, FK_IGNORED)) {
      fk_referee_start(each->referee);
    }
  }
  if (!follow_workers(workers, count)) {
    memset(shared->marks, LEFT_OVER, paths->count);
    shared->features.count = 0;
  }
  for (size_t i = 0; i < count; i++) {
    fk_referee_free(workers[i].referee);
  }
  free(workers);
}

/* `history` has the inputs of the harness's process. */
static bool run_file(pass *self, const char *path, bool failed_before, fk_bytes *history) {
  const fk_screen *screen = self->screen;
  fk_error error;
  if (!fk_input_read(path, &self->input, &error)) {
    return !fk_exists(path) ||
           fk_conclude_obstacle(&screen->target->result->conclusion, error.text);
  }
  fk_input_status status = run_input(self);
  if (status == FK_INPUT_FAILED && fk_runner_blame_fork(self->runner, &self->input)) {
    status = run_input(self);
    failed_before = false;
  }
  if (status == FK_INPUT_NOT_RUN) {
    return fk_conclude_not_run(screen->target, self->runner);
  }
  bool shared = screen->mode == FK_SHARED && !self->runner->fresh_only;
  history->size = shared ? history->size : 0;
  fk_sequence_add(history, &self->input, 1);
  if (status == FK_INPUT_FAILED) {
    screen->take_failure(screen->context,
                         &(fk_screened_failure){path, &self->input, history, self->runner});
    history->size = 0;
    return true;
  }
  if (failed_before && !self->runner->fresh_only) {
    screen->take_failure(screen->context,
                         &(fk_screened_failure){path, &self->input, history, NULL});
  }
  if (self->novel) {
    fk_strings_add(screen->novel, path);
  }
  return true;
}

static bool run_the_rest(const fk_screen *screen, const fk_strings *paths, const board *shared) {
  fk_runner *runner = screen->runner;
  FK_BYTES(history);
  pass own;
  bool going = true;
  open_pass(&own, screen, runner);
  for (size_t i = 0; going && i < paths->count; i++) {
    if (shared->marks[i] != DULL) {
      show_progress(screen, i, paths->count);
      going = run_file(&own, paths->items[i], shared->marks[i] == FAILED, &history);
    }
  }
  if (going && !fk_runner_exit(runner)) {
    if (runner->outcome.status == FK_INPUT_FAILED) {
      screen->take_failure(screen->context,
                           &(fk_screened_failure){NULL, &own.input, &history, runner});
    } else {
      going = fk_conclude_not_run(screen->target, runner);
    }
  }
  fk_features_close(&own.reader);
  fk_bytes_free(&own.input);
  return going;
}

bool fk_screen_files(const fk_screen *screen, const fk_strings *paths) {
  size_t size = sizeof(board) + paths->count;
  size_t workers = FK_MIN(screen->target->session->settings.jobs, paths->count / FILES_A_WORKER);
  board *shared = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (shared == MAP_FAILED) {
    abort(); /* as when other memory runs out */
  }
  fk_runner_stop(screen->runner);
  if (workers > 1) {
    run_workers(screen, paths, shared, workers);
  }
  bool going = run_the_rest(screen, paths, shared);
  if (screen->seen != NULL) {
    fk_edges_add(screen->seen, shared->features.items, shared->features.count);
  }
  munmap(shared, size);
  return going;
}
