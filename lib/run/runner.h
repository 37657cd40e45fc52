/* The one way to run a harness: it starts the process, keeps the target's limits, and says what the
 * outcome was.
 *
 * libFuzzer's -fork, -jobs and -minimize_crash lose findings and turn one bug into another, and it
 * can hang in its own report of a limit. So FuzzKeep runs plain engine processes, keeps the limits
 * itself, and minimizes against a fork server. */
#ifndef FUZZKEEP_RUN_RUNNER_H
#define FUZZKEEP_RUN_RUNNER_H

#include "run/memory_file.h"
#include "run/meter.h"
#include "run/options.h"
#include "run/outcome.h"
#include "run/process.h"
#include "run/protocol.h"

typedef enum fk_mode {
  FK_FRESH,  /* a new process, as in ctest: 30 ms */
  FK_FORKED, /* a new fork of the initialized harness: 2 ms */
  FK_SHARED  /* the fork that the last passing FK_SHARED input ran in */
} fk_mode;

typedef struct fk_runner fk_runner;

/* Whether the runner's failure ends a sweep. If not, it is as a pass, and the outcome may be taken.
 */
typedef bool fk_sweep_judge(void *context, fk_runner *runner);

/* How a runner makes calls fail, in a build that can. */
typedef struct fk_sweep {
  unsigned kinds;        /* of fk_inject_kind; with 0 it makes none fail */
  fk_sweep_judge *wants; /* NULL wants any */
  void *context;
  const fk_failure *only; /* if set, it alone is wanted, and only its context is harmed */

  uint64_t runs;
  const char *gap;         /* why the last fk_run_sweep() that passed proves nothing, or NULL */
  fk_injection_page *page; /* NULL until the first */
  fk_memory_file file;
} fk_sweep;

/* The first group of members may be changed between inputs. All zero can be stopped and freed. */
struct fk_runner {
  const fk_target *target;
  fk_stacks stacks;
  fk_frame_namer namer;
  fk_strings flags;        /* more arguments for the harness; owned */
  uint64_t timeout_ms;     /* starts as the target's */
  uint64_t patience_ms;    /* unless 0, a sequence that takes longer is not run, and a sweep ends */
  unsigned startup_factor; /* it may take so many times the usual allowance to start */
  unsigned repeats;        /* an input that passes runs so often, if that is more than once */
  int samples;             /* how many stacks to ask of an input that is over that */
  int interrupts;          /* an input is interrupted once there are more interrupts than this */
  uint64_t stack_kb;       /* as in fk_launch */
  /* ASan keeps local variables on a fake stack, where it sees a use after return. Code that
   * compares their addresses then takes other paths, so neither way is enough, and FK_FRESH tries
   * both. */
  bool fake_stack;
  bool fresh_only;  /* forks would not behave as the harness does, so every mode is FK_FRESH */
  const char *path; /* if set, FK_FRESH replays this file, which must hold the input */
  const char *feature_file; /* see features.h; or NULL */
  fk_sweep sweep;

  fk_outcome outcome;     /* of the last input, or of a worker that has ended */
  int traits;             /* FK_TRAIT_*, known once the fork server has started */
  fk_strings in_source;   /* the sanitizer options that the harness has told of */
  fk_strings added_flags; /* by LLVMFuzzerInitialize; known as the traits are */

  fk_process process;
  int channel[2]; /* both ends stay open, so that the harness can open its own again */
  int requests;
  bool fork_is_used;
  fk_meter meter; /* the time is that of the current input or phase */
  fk_worker_page *page;
  size_t page_size;
  int page_fd;
  uint64_t metered_step;
};

/* runner.c */

void fk_runner_init(fk_runner *runner, const fk_target *target);
/* The same, but with the sanitizer options of `model`, and stacks taken and named as its are. */
void fk_runner_init_like(fk_runner *runner, const fk_target *target, const fk_runner *model);
/* Ends its process, if there is one. The runner can be used again. */
void fk_runner_stop(fk_runner *runner);
void fk_runner_free(fk_runner *runner);

#define FK_RUNNER(name) __attribute__((cleanup(fk_runner_free))) fk_runner name = {0}

/* How long a harness may take to initialize, and again to exit: TIMEOUT, and at least 15 s. */
uint64_t fk_startup_allowance_ms(const fk_target *target);
/* How long a variation of an input that hangs may run before it is taken to hang too. */
uint64_t fk_hang_threshold_ms(const fk_target *target);

/* input.c: one input at a time. Each function replaces the outcome. */

/* If the runner's sweep has kinds, this is fk_run_sweep(), and otherwise fk_run_plainly(). */
fk_input_status fk_run_input(fk_runner *runner, const fk_bytes *input, fk_mode mode);
fk_input_status fk_run_plainly(fk_runner *runner, const fk_bytes *input, fk_mode mode);
/* Runs the file at the absolute `path`, or the empty input for NULL, as FK_FRESH. */
fk_input_status fk_run_file(fk_runner *runner, const char *path);
/* Call for an input that has failed in a fork. If it always does so and never in a fresh process,
 * sets `fresh_only` and returns true. The outcome stays as it is. */
bool fk_runner_blame_fork(fk_runner *runner, const fk_bytes *input);
/* Starts the fork server unless it runs, and adapts to its traits. */
bool fk_runner_serve(fk_runner *runner);
/* Sets `fake_stack`, and ends a fork server that has the other kind. */
void fk_runner_use_fake_stack(fk_runner *runner, bool fake);
/* Lets the FK_SHARED fork exit as a program does, through its destructors, and ends the fork
 * server. Returns whether that went well. */
bool fk_runner_exit(fk_runner *runner);

/* sweep.c: one input, with its calls made to fail. */

enum {
  FK_SWEEP_MS = 300000
};

typedef struct fk_contexts {
  fk_context items[FK_MOST_CONTEXTS];
  size_t count;
  bool overflowed;
  bool has_threads; /* whose calls are not among them */
} fk_contexts;

void fk_set_sweep(fk_runner *runner, unsigned kinds, fk_sweep_judge *wants, void *context);
/* Runs the input unharmed, and lists the calls that could fail. */
fk_input_status fk_list_contexts(fk_runner *runner, const fk_bytes *input, fk_contexts *contexts);
/* Runs it with each harm that the call of `context` after `earlier` others can take. */
fk_input_status fk_harm_call(fk_runner *runner, const fk_bytes *input, const fk_context *context,
                             uint32_t earlier);
/* Does both, for every call. A failure of the unharmed input is always wanted. The runs are forks,
 * which under FK_FRESH have a new server. */
fk_input_status fk_run_sweep(fk_runner *runner, const fk_bytes *input, fk_mode mode);
bool fk_sweep_wants(fk_runner *runner);

/* worker.c: a process that chooses its own inputs, and tells of them in a shared page. */

/* Makes the page, with `room` bytes after it. It lasts until the runner is freed. */
bool fk_runner_share_page(fk_runner *runner, size_t room, fk_error *error);
/* The page becomes the channel of `launch`. A worker is not ended by interrupts. */
bool fk_runner_start_worker(fk_runner *runner, fk_launch launch, fk_error *error);
/* Reads its output and applies the limits, without waiting; call once in FK_METER_TICK_MS. Returns
 * whether it still runs. If not, the outcome is set: a pass if it ended well after the page said
 * `stopped`. Even then the failure is what any report in the output says. */
bool fk_runner_poll(fk_runner *runner);
/* Whether its page says `held`. Then the outcome is that of the process that it has lost. */
bool fk_runner_is_held(fk_runner *runner);
void fk_runner_release(fk_runner *runner);
/* Ends it now, as FK_CAUSE_INTERRUPT, unless it has already ended. */
void fk_runner_interrupt(fk_runner *runner);

#endif
