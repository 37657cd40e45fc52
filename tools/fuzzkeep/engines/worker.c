#include "engines/worker.h"
#include "os/files.h"
#include "support/text.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
  LOGGED_LIVE = 128 * 1024, /* of one worker's output; its end is added when it has ended */
  LOGGED_END = 64 * 1024,
  MAX_LOG_FILE = 2 * 1024 * 1024, /* then it becomes <log>.old */
  LOADING_FACTOR = 4              /* before its first input, an engine lists the whole cache */
};

static const size_t page_size = sizeof(fk_worker_page) + FK_MAX_INPUT_SIZE;

static void write_log(const fk_worker *worker, const char *data, size_t size) {
  FK_BYTES(text);
  struct stat status;
  fk_error error; /* fuzzing goes on without a log */
  if (stat(worker->log_file, &status) == 0 && status.st_size > MAX_LOG_FILE) {
    FK_AUTO char *old = fk_format("%s.old", worker->log_file);
    rename(worker->log_file, old);
  }
  fk_bytes_add(&text, data, size);
  fk_append_file(worker->log_file, &text, &error);
}

static void log_command(const fk_worker *worker, const fk_plan *plan, const fk_strings *arguments) {
  FK_BYTES(line);
  fk_bytes_printf(&line, "fuzzkeep: worker %d, strategy \"%s\":", (int)worker->process.id,
                  plan->strategy.name);
  for (size_t i = 0; i < arguments->count; i++) {
    fk_bytes_add_text(&line, " ");
    fk_text_shell_word(&line, arguments->items[i]);
  }
  fk_bytes_add_text(&line, "\n");
  write_log(worker, line.data, line.size);
}

static int map_page(fk_worker *worker, const fk_plan *plan) {
  int fd = memfd_create("worker", MFD_CLOEXEC);
  void *memory = ftruncate(fd, (off_t)page_size) == 0
                     ? mmap(NULL, page_size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0)
                     : MAP_FAILED;
  if (memory != MAP_FAILED) {
    worker->page = memory;
    worker->page->limit = plan->executions;
    worker->page->comparisons = plan->strategy.comparisons;
    worker->page->comparison_limit = fk_comparison_limit(&plan->strategy, plan->executions);
    worker->page->mutations = (plan->strategy.length != 0 ? FK_MUTATION_STRETCH : 0) |
                              (plan->strategy.substitutes ? FK_MUTATION_SUBSTITUTE : 0);
    worker->page->rule_count = (uint32_t)plan->rule_count;
    memcpy(worker->page->rules, plan->rules, plan->rule_count * sizeof(fk_rule));
  }
  return fd;
}

bool fk_worker_start(fk_worker *worker, const fk_engine *engine, const fk_plan *plan,
                     fk_error *error) {
  FK_STRINGS(arguments);
  FK_STRINGS(environment);
  *worker = (fk_worker){.engine = engine, .target = plan->target, .log_file = fk_copy(plan->log)};
  engine->command(plan, &arguments);
  fk_harness_environment(plan->target, &plan->stacks,
                         fk_is_extra_strategy(&plan->strategy) ? FK_QUARANTINE_MB
                                                               : FK_QUICK_QUARANTINE_MB,
                         &environment);
  if (engine->prepare != NULL && !engine->prepare(plan, &environment, error)) {
    fk_worker_free(worker);
    return false;
  }
  bool feeds = engine->dictionary_on_input && plan->dictionary != NULL;
  int input = feeds ? open(plan->dictionary, O_RDONLY | O_CLOEXEC) : -1;
  fk_launch launch = {
      .arguments = &arguments,
      .environment = &environment,
      .directory = plan->target->directory,
      .image = fk_equal(arguments.items[0], plan->target->executable) ? plan->target->image : NULL,
      .input = FK_MAX(input, 0),
      .channel = map_page(worker, plan)};
  bool started = worker->page != NULL
                     ? fk_process_start(&worker->process, &launch, error)
                     : fk_fail(error, "cannot share memory with a worker: %s", strerror(errno));
  close(launch.channel);
  close(input);
  if (!started) {
    fk_worker_free(worker);
    return false;
  }
  fk_meter_start(&worker->meter, worker->process.id);
  log_command(worker, plan, &arguments);
  return true;
}

static void read_output(fk_worker *worker) {
  char chunk[65536];
  size_t size = 0;
  for (int i = 0; i < 16 && (size = fk_process_read(&worker->process, chunk, sizeof chunk)) > 0;
       i++) {
    worker->engine->read_log(&worker->log, chunk, size);
    fk_capture_add(&worker->trial.output, chunk, size);
    if (worker->logged < LOGGED_LIVE) {
      write_log(worker, chunk, size);
      worker->logged += size;
    }
  }
}

static void log_end(const fk_worker *worker) {
  const fk_capture *output = &worker->trial.output;
  uint64_t missing = output->dropped + output->kept.size - worker->logged;
  size_t size = (size_t)FK_MIN(missing, (uint64_t)LOGGED_END);
  if (missing > size) {
    write_log(worker, "\n[...]\n", strlen("\n[...]\n"));
  }
  write_log(worker, fk_bytes_text(&output->kept) + output->kept.size - size, size);
}

static void end(fk_worker *worker, fk_worker_state state) {
  fk_trial *trial = &worker->trial;
  read_output(worker);
  trial->status = fk_process_finish(&worker->process, &trial->output);
  trial->status = worker->page->ended != 0 ? worker->page->status : trial->status;
  log_end(worker);
  FK_AUTO char *ending = fk_describe_status(trial->status);
  bool clean = state == FK_WORKER_DIED && trial->status == 0 && worker->page->stopped != 0;
  worker->state = clean ? FK_WORKER_STOPPED : state;
  trial->outcome = FK_OUTCOME_DIED;
  if (state == FK_WORKER_TIMED_OUT) {
    trial->outcome = FK_OUTCOME_TIMED_OUT;
    fk_fail(&trial->description, "an input ran longer than TIMEOUT");
  } else if (state == FK_WORKER_OUT_OF_MEMORY) {
    trial->outcome = FK_OUTCOME_OUT_OF_MEMORY;
    fk_fail(&trial->description, "the worker used more memory than RSS_LIMIT_MB");
  } else {
    fk_fail(&trial->description, "the worker ended with %s", ending);
  }
}

static bool has_ended(const fk_worker *worker) {
  return worker->page->ended != 0 || fk_process_ended(&worker->process);
}

/* Limits apply to the process that runs the inputs. */
static void measure(fk_worker *worker) {
  pid_t process = worker->page->process;
  if (process != 0 && process != worker->meter.process) {
    worker->meter.process = process;
    worker->meter.cpu_ms = UINT64_MAX;
  }
  fk_meter_update(&worker->meter);
}

void fk_worker_poll(fk_worker *worker) {
  const fk_worker_page *page = worker->page;
  if (worker->state != FK_WORKER_RUNNING) {
    return;
  }
  if (has_ended(worker)) {
    end(worker, FK_WORKER_DIED);
    return;
  }
  read_output(worker);
  measure(worker);
  bool in_input = page->in_input != 0;
  uint64_t execution = page->executions * 2 + !in_input;
  if (execution != worker->metered_execution) {
    worker->metered_execution = execution;
    worker->meter.spent_ms = worker->meter.busy_ms = 0;
  }
  uint64_t allowance_ms =
      fk_startup_allowance_ms(worker->target) * (execution > 1 ? 1 : LOADING_FACTOR);
  if (worker->target->rss_limit_mb != 0 && worker->meter.rss_mb > worker->target->rss_limit_mb) {
    end(worker, FK_WORKER_OUT_OF_MEMORY);
  } else if (in_input && worker->meter.spent_ms > worker->target->timeout_ms) {
    end(worker, FK_WORKER_TIMED_OUT);
  } else if (worker->meter.spent_ms > allowance_ms) {
    end(worker, FK_WORKER_STALLED);
  }
}

void fk_worker_request_stop(fk_worker *worker) {
  worker->page->limit = 0;
}

void fk_worker_abandon(fk_worker *worker) {
  if (worker->state == FK_WORKER_RUNNING) {
    end(worker, has_ended(worker) ? FK_WORKER_DIED : FK_WORKER_ABANDONED);
  }
}

void fk_worker_suspend(fk_worker *worker, bool suspended) {
  if (worker->process.id != 0) {
    kill(-worker->process.id, suspended ? SIGSTOP : SIGCONT);
    fk_meter_start(&worker->meter, worker->process.id);
  }
}

void fk_worker_input(const fk_worker *worker, fk_bytes *input) {
  fk_bytes_set(input, worker->page + 1,
               FK_MIN(worker->page->input_size, (uint32_t)FK_MAX_INPUT_SIZE));
}

bool fk_worker_mutated(const fk_worker *worker) {
  const fk_worker_page *page = worker->page;
  return worker->log.loaded && page->executions > 0 &&
         page->executions + page->avoided - (page->in_input != 0) > worker->log.loaded_runs;
}

void fk_worker_free(fk_worker *worker) {
  fk_process_finish(&worker->process, NULL);
  if (worker->page != NULL) {
    munmap(worker->page, page_size);
  }
  fk_trial_free(&worker->trial);
  free(worker->log_file);
  *worker = (fk_worker){0};
}
