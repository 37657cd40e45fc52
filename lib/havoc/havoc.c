#include "havoc/havoc.h"
#include "harness/harness.h"
#include "harness/worker.h"
#include "havoc/blame.h"
#include "havoc/execute.h"
#include "havoc/files.h"
#include "havoc/fingerprint.h"
#include "havoc/loop.h"
#include "havoc/tuning.h"

#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
  TICK_NS = 10000000,
  PATIENCE_TICKS = 100 /* for a child that is to end its input, and does not run */
};

static fk_havoc worker;

static void *map(const char *path, size_t size) {
  if (path == NULL) {
    return mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  }
  int file = open(path, O_RDWR | O_CLOEXEC);
  void *memory = ftruncate(file, (off_t)size) != 0
                     ? MAP_FAILED
                     : mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
  close(file);
  return memory;
}

static bool open_havoc(fk_havoc *havoc) {
  const fk_strings *flags = fk_harness_flags();
  if ((havoc->page = fk_worker_attach()) == NULL) {
    return false;
  }
  if (!fk_parts_switch_off(getenv(FK_WITHOUT_PARTS))) {
    fk_host_print("fuzzkeep: " FK_WITHOUT_PARTS " names no part of lib/havoc/parts.h\n");
    return false;
  }
  size_t unchecked_room = FK_UNCHECKED_BATCH + havoc->page->orders.max_size;
  havoc->corpus = map(fk_strings_value(flags, FK_FLAG_CORPUS), sizeof *havoc->corpus);
  havoc->state = map(fk_strings_value(flags, FK_FLAG_HAVOC), sizeof *havoc->state);
  havoc->turn = map(NULL, sizeof *havoc->turn + unchecked_room);
  if (havoc->corpus == MAP_FAILED || havoc->state == MAP_FAILED || havoc->turn == MAP_FAILED) {
    perror("fuzzkeep: cannot map havoc's memory");
    return false;
  }
  havoc->turn->unchecked_room = unchecked_room;
  havoc->turn->random = havoc->page->orders.seed;
  havoc->fast = havoc->page->orders.fast != 0;
  havoc->usual_size = havoc->page->orders.usual_size;
  havoc->max_size = havoc->page->orders.max_size;
  havoc->seeds = fk_strings_value(flags, FK_FLAG_SEEDS);
  havoc->cache = fk_strings_value(flags, FK_FLAG_CACHE);
  havoc->work = fk_strings_value(flags, FK_FLAG_WORK);
  fk_load_dictionary(havoc, fk_strings_value(flags, FK_FLAG_DICTIONARY));
  return true;
}

static int64_t processor_ns(pid_t process) {
  clockid_t clock = 0;
  struct timespec used = {0, 0};
  if (clock_getcpuclockid(process, &clock) == 0) {
    clock_gettime(clock, &used);
  }
  return used.tv_sec * 1000000000LL + used.tv_nsec;
}

/* Returns the child's wait status. Only processor time counts here; the program watches the clock.
 */
static int watch(fk_havoc *havoc, pid_t child, const sigset_t *ending) {
  fk_havoc_state *state = havoc->state;
  uint64_t before = 0;
  pid_t watched = child;
  int64_t before_ns = 0;
  int64_t input_ns = 0;
  int64_t answer_by_ns = INT64_MAX; /* it may have blocked the signal */
  int status = SIGKILL;
  int patience = PATIENCE_TICKS;
  while (waitpid(child, &status, WNOHANG) == 0) {
    if (sigtimedwait(ending, NULL, &(struct timespec){0, TICK_NS}) > 0) {
      continue;
    }
    uint64_t running = havoc->turn->running;
    if (running == FK_CUT_SHORT && (--patience < 0 || processor_ns(watched) > answer_by_ns)) {
      kill(child, SIGKILL);
      waitpid(child, &status, 0);
      havoc->turn->running = FK_CUT_SHORT; /* even if it has just been spared */
      break;
    }
    if (running == FK_CUT_SHORT || havoc->page->orders.counts_work != 0) {
      continue;
    }
    patience = PATIENCE_TICKS;
    answer_by_ns = INT64_MAX;
    pid_t process = havoc->page->process; /* the child, or its fork that runs a program */
    int64_t now_ns = processor_ns(process);
    int64_t used_ns = process == watched ? FK_MAX(now_ns - before_ns, 0) : TICK_NS;
    bool same = running != 0 && running == before && havoc->page->in_input != 0;
    before = running;
    before_ns = now_ns;
    watched = process;
    input_ns = same ? input_ns + used_ns : 0;
    bool slow = fk_is_slow(havoc, (uint64_t)input_ns);
    state->credit_ns += used_ns / FK_COSTLY_SHARE - (slow ? used_ns : 0);
    if (slow && state->credit_ns < 0 &&
        atomic_compare_exchange_strong(&havoc->turn->running, &running, FK_CUT_SHORT)) {
      kill(process, SIGURG);
      answer_by_ns = processor_ns(process) + TICK_NS;
    }
  }
  return status;
}

static void hold(fk_havoc *havoc, int status) {
  havoc->page->status = status;
  havoc->page->held = 1;
  fk_host_print("\n"); /* wakes the program */
  while (havoc->page->held != 0) {
    poll(NULL, 0, 1);
  }
  havoc->turn->began_ns = fk_now_ns();
}

static uint8_t *finding_of(fk_havoc_state *state, uint64_t fingerprint) {
  static uint8_t none;
  const uint64_t *item = fk_set_place(&state->failures, fingerprint);
  return item != NULL ? &state->findings[item - state->failures.items] : &none;
}

static void recover(fk_havoc *havoc, int status) {
  fk_havoc_turn *turn = havoc->turn;
  fk_worker_page *page = havoc->page;
  uint64_t cost_ns =
      page->orders.counts_work != 0 ? FK_FAILURE_NS + turn->cut_ns : fk_now_ns() - turn->began_ns;
  if (turn->running == FK_CUT_SHORT && page->input_size > havoc->usual_size) {
    havoc->state->parts[FK_PART_STRETCH].spent_ns += cost_ns;
  }
  if (turn->running == FK_CUT_SHORT) {
    fk_put_off(havoc, (const uint8_t *)(page + 1) + page->input_start, page->input_size);
  } else if (turn->fingerprint == 0 || page->executions == page->earlier ||
             fk_set_add(&havoc->state->failures, turn->fingerprint) || turn->took_new_edge) {
    hold(havoc, status);
    *finding_of(havoc->state, turn->fingerprint) = (uint8_t)page->finding;
  } else {
    uint8_t finding = *finding_of(havoc->state, turn->fingerprint);
    page->counts.known_hits[finding]++;
    fk_set_add(&havoc->state->failures, turn->stack);
    *finding_of(havoc->state, turn->stack) = finding;
    fk_blame_failed(havoc, cost_ns);
    fk_host_print("\n" FK_MARK_KNOWN "\n");
  }
  if (turn->phase == FK_SEARCHING) {
    page->counts.mutants += turn->running != FK_CUT_SHORT;
    havoc->corpus->entries[turn->entry].spent_ns += FK_FAILURE_FACTOR * cost_ns;
  }
  if (page->stopped == 0) {
    fk_set_add(&havoc->corpus->files, turn->file);
  }
  turn->lost = turn->running != FK_CUT_SHORT;
  turn->running = turn->fingerprint = turn->stack = turn->place = turn->cut_ns = 0;
  turn->trait_count = 0;
  turn->reported = turn->took_new_edge = false;
  page->in_input = page->stopped = page->wrapped_at = 0;
  page->earlier = page->executions;
}

static void end_turn(void) {
  if (worker.page->stopped == 0) {
    return;
  }
  if (worker.fast) {
    fk_flush_unchecked(&worker);
  }
  for (int part = 0; part < FK_PARTS; part++) {
    const fk_part_count *count = &worker.state->parts[part];
    FK_AUTO char *line =
        fk_format("havoc: %s: %llu executions so far, %llu with new edges, %llu ms\n",
                  fk_part_names[part], (unsigned long long)count->executions,
                  (unsigned long long)count->finds, (unsigned long long)count->spent_ns / 1000000);
    fk_host_print(count->executions > 0 ? line : "");
  }
}

/* The harness is initialized here, because its threads would not survive a fork. */
static void run_inputs(int argc, char **argv) {
  uint64_t began_ns = fk_now_ns();
  worker.page->process = getpid();
  atexit(end_turn);
  fk_harness_initialize(&argc, &argv);
  worker.turn->initializing_ns = worker.page->orders.counts_work != 0 ? 0 : fk_now_ns() - began_ns;
  fk_havoc_loop(&worker);
}

int fk_run_havoc(int argc, char **argv) {
  struct sigaction own_action; /* a constructor may have set one that reaps the child */
  sigset_t own_mask;
  sigset_t ending;
  pid_t parent = getpid();
  if (!open_havoc(&worker)) {
    return EXIT_FAILURE;
  }
  fk_take_fingerprints(&worker);
  if (worker.page->orders.forks == 0) {
    run_inputs(argc, argv);
  }
  sigemptyset(&ending);
  sigaddset(&ending, SIGCHLD);
  sigprocmask(SIG_BLOCK, &ending, &own_mask);
  sigaction(SIGCHLD, &(struct sigaction){.sa_handler = SIG_DFL}, &own_action);
  fflush(NULL);
  for (pid_t child = 0; (child = fork()) >= 0;) {
    if (child == 0) {
      prctl(PR_SET_PDEATHSIG, SIGKILL);
      if (getppid() != parent) {
        _exit(EXIT_FAILURE);
      }
      sigaction(SIGCHLD, &own_action, NULL);
      sigprocmask(SIG_SETMASK, &own_mask, NULL);
      run_inputs(argc, argv);
    }
    int status = watch(&worker, child, &ending);
    if (status == 0 && worker.page->stopped != 0) {
      _exit(EXIT_SUCCESS);
    }
    recover(&worker, status);
  }
  perror("fuzzkeep: cannot fork");
  _exit(EXIT_FAILURE);
}
