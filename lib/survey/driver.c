/* Tries drafts of harnesses under libFuzzer, each in a process that can change no file. */
#include "survey/bait.h"
#include "survey/confine.h"
#include "survey/edges.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum {
  MOST_LEAKS = 200,
  MOST_GUESSES = 32,
  MOST_LEAD = 4,  /* of the crashes over the passes */
  MOST_COST = 32, /* of a trial's crashes; each costs 1 */
  MOST_THOROUGH_COST = 128,
  TIMEOUT_COST = 11,
  LIBFUZZER_OOM = 71,
  LIBFUZZER_ERROR = 77,
  SETTLING_RUNS = 3, /* what a library makes in its first calls, and keeps, is no leak */
  LEAST_PATIENCE_MS = 400,
  TICK_MS = 100,
  LONGEST_INPUT_MS = 600,
  LONGEST_SET_UP_MS = 6000,
  RUNS_A_MILLISECOND = 40, /* so that quick code gets the same work on any machine */
  PATIENCE = 4             /* given inputs may take so many times as long as the search */
};

size_t __sanitizer_get_current_allocated_bytes(void);
const char *__asan_get_report_description(void);
void *__asan_get_report_address(void);
size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t max_size);
__attribute__((weak)) int fk_draft_initialize(int *argc, char ***argv);

/* What outlasts a crash of the process that runs the draft. */
typedef struct progress {
  fk_trial_entry entry;
  uint8_t input[FK_LARGEST_SAMPLE];
  uint32_t next_number;
  off_t given; /* bytes of them that were run */
  off_t kept;  /* bytes of the inputs that passed through a new edge */
  long spent_ms;
  long search_end_ms; /* 0 before the search */
  long runs;          /* of the search */
  long passes;
  long crashes;
  long refusals; /* those of them by which the library gave up */
  long cost;     /* of those */
  bool may_resume;
  bool has_no_blanks;
  bool finished;
} progress;

/* An access just behind such memory is the draft's fault. */
typedef struct guess {
  uintptr_t end;
  size_t margin;
} guess;

static guess guesses[MOST_GUESSES]; /* of this input */

static int (*draft)(const uint8_t *, size_t);
static progress *shared;
static int given_file;
static int kept_file;
static int log_file;
static int input_file;
static long milliseconds;
static long earlier_ms; /* of the processes that crashed */
static bool lists_edges;
static off_t restored;    /* bytes of the kept inputs that this process's libFuzzer has */
static bool restores;     /* with the next input */
static size_t blank_size; /* of the next input, or 0 */
static volatile sig_atomic_t slept_ms;
static volatile sig_atomic_t deadline_ms = LONGEST_SET_UP_MS; /* in used_ms() */

static void need(bool done, const char *what) {
  if (!done) {
    perror(what);
    _exit(1);
  }
}

/* A trial's time is what it works or sleeps, and not what it waits for a core. */
static int used_ms(void) {
  return (int)(clock() / (CLOCKS_PER_SEC / 1000)) + slept_ms;
}

static void write_entry(int file, const uint64_t *edges, size_t count) {
  struct iovec parts[] = {{&shared->entry, sizeof shared->entry},
                          {shared->input, shared->entry.size},
                          {(void *)edges, count * sizeof *edges}};
  need(writev(file, parts, 3) > 0, "FUZZKEEP: writing a trial's log");
}

static void log_edges(void) {
  static unsigned leaks;
  fk_trial_entry *entry = &shared->entry;
  const uint64_t *listed = fk_count_edges(entry, lists_edges && shared->search_end_ms == 0);
  if (entry->crash[0] != '\0' || entry->listed > 0 || (entry->leaked > 0 && leaks++ < MOST_LEAKS)) {
    write_entry(log_file, listed, entry->listed);
  }
}

/* A library may refuse each foreign file by giving up, so then all given inputs are still run. */
static void name_crash(const char *kind) {
  bool goes_on = shared->may_resume && shared->search_end_ms == 0 && fk_gives_up(kind);
  snprintf(shared->entry.crash, sizeof shared->entry.crash, "%s", kind);
  shared->refusals += fk_gives_up(kind);
  long alike = ++shared->crashes - (fk_gives_up(kind) ? 0 : shared->refusals);
  shared->entry.is_hopeless = !shared->may_resume || alike > shared->passes + MOST_LEAD;
  shared->has_no_blanks |= shared->entry.number == FK_BLANK; /* the others would crash too */
  shared->cost += strcmp(kind, FK_TOO_SLOW) == 0 ? TIMEOUT_COST : !goes_on;
  shared->entry.is_last = (shared->entry.is_hopeless && !goes_on) ||
                          shared->cost >= (lists_edges ? MOST_THOROUGH_COST : MOST_COST);
}

static void crash(const char *kind) {
  bool opens_input = fk_bait_is_taken();
  shared->may_resume &= !opens_input;
  name_crash(opens_input ? FK_OPENS_INPUT : kind);
  log_edges();
  _exit(0);
}

/* For a draft that gives a call memory for its output, and has only guessed how much. */
void fk_draft_guesses(const void *start, size_t size) {
  guess *place = guesses;
  uintptr_t end = (uintptr_t)start + size;
  while (place->end != 0 && place->end != end && place < guesses + MOST_GUESSES - 1) {
    place++;
  }
  *place = (guess){end, sizeof(long) + size / 64};
}

void __asan_on_error(void) {
  bool is_guessed = false;
  for (const guess *each = guesses; each < guesses + MOST_GUESSES; each++) {
    is_guessed |= (uintptr_t)__asan_get_report_address() - each->end < each->margin;
  }
  if (shared != NULL) {
    crash(is_guessed ? FK_OVERFLOWS_GUESS : __asan_get_report_description());
  }
}

static void exited(void) {
  crash(FK_EXIT);
}

static void signalled(int signal_number) {
  shared->may_resume &= signal_number != SIGIO && signal_number != SIGSYS;
  crash(signal_number == SIGIO    ? FK_OPENS_INPUT
        : signal_number == SIGSYS ? FK_FORBIDDEN_CALL
        : signal_number == SIGFPE ? "arithmetic error"
                                  : FK_ABORT);
}

/* For a draft that passes the input as a file. As in a harness, each call has another path. */
const char *fk_draft_file(const uint8_t *data, size_t size) {
  static char path[128] = "/proc/self/fd/";
  static uint32_t calls;
  char *end = path + strlen("/proc/self/fd/");
  for (uint32_t bits = ++calls; bits > 0; bits /= 2) {
    end = stpcpy(end, bits % 2 != 0 ? "./" : ".//");
  }
  need(ftruncate(input_file, 0) == 0 && pwrite(input_file, data, size, 0) == (ssize_t)size,
       "FUZZKEEP: writing an input");
  sprintf(end, "%d", input_file);
  return path;
}

/* For a draft's loop. */
int fk_draft_repeats(size_t count, size_t size) {
  bool repeats = count <= size && count < FK_MOST_REPEATS;
  shared->entry.loops = true;
  shared->entry.is_unended |= !repeats;
  return repeats;
}

static size_t held(void) {
  int lowest = dup(log_file);
  close(lowest);
  return __sanitizer_get_current_allocated_bytes() + (size_t)lowest;
}

static uint32_t run(const uint8_t *data, size_t size) {
  size_t before = held();
  draft(data, size);
  size_t after = held();
  return after > before ? (uint32_t)(after - before) : 0;
}

/* Returns its size, or 0 at the end of the file. */
static size_t read_input(int file, off_t *offset, uint8_t *data) {
  fk_trial_entry next;
  if (pread(file, &next, sizeof next, *offset) != sizeof next) {
    return 0;
  }
  need(pread(file, data, next.size, *offset + (off_t)sizeof next) == next.size,
       "FUZZKEEP: reading an input");
  *offset += (off_t)(sizeof next + next.size);
  return next.size;
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed) {
  static long skipped;
  long now_ms = shared->spent_ms = earlier_ms + used_ms();
  size_t given = 0;
  (void)seed;
  for (; skipped < shared->crashes; skipped++) { /* or the search would repeat itself */
    LLVMFuzzerMutate(data, size, size);
  }
  restores = restored < shared->kept;
  if (restores) {
    return read_input(kept_file, &restored, data);
  }
  if (blank_size > 0) {
    memset(data, '\n', blank_size);
    return blank_size;
  }
  while (shared->search_end_ms == 0 &&
         (given = read_input(given_file, &shared->given, shared->input)) > 0) {
    if (now_ms < PATIENCE * milliseconds + LEAST_PATIENCE_MS) {
      memcpy(data, shared->input, given);
      return given;
    }
    shared->next_number++;
  }
  if (shared->search_end_ms == 0) {
    shared->search_end_ms = now_ms + milliseconds + 1;
  }
  if (now_ms >= shared->search_end_ms || ++shared->runs > RUNS_A_MILLISECOND * milliseconds) {
    fflush(stdout);
    shared->finished = true;
    _exit(0);
  }
  return LLVMFuzzerMutate(data, size, size + 1024 < max_size ? size + 1024 : max_size);
}

static void tick(int signal_number) {
  static long sleeps;
  static int last_ms;
  struct rusage usage = {0};
  (void)signal_number;
  getrusage(RUSAGE_SELF, &usage);
  slept_ms += usage.ru_nvcsw > sleeps && used_ms() - last_ms < TICK_MS / 10 ? TICK_MS : 0;
  sleeps = usage.ru_nvcsw;
  last_ms = used_ms();
  if (last_ms > deadline_ms) {
    crash(FK_TOO_SLOW);
  }
}

/* A library may use alarm() or setitimer(), so this takes neither. */
static void start_ticking(void) {
  struct timespec period = {0, TICK_MS * 1000000L};
  struct sigevent event = {.sigev_notify = SIGEV_SIGNAL, .sigev_signo = SIGRTMAX};
  timer_t timer = NULL;
  sigaction(SIGRTMAX, &(struct sigaction){.sa_handler = tick, .sa_flags = SA_RESTART}, NULL);
  need(timer_create(CLOCK_MONOTONIC, &event, &timer) == 0 &&
           timer_settime(timer, 0, &(struct itimerspec){period, period}, NULL) == 0,
       "FUZZKEEP: timing a trial");
}

static int open_for(long trial, const char *ending, int flags) {
  char name[64];
  snprintf(name, sizeof name, "%ld.%s", trial, ending);
  int file = open(name, flags, 0600);
  need(file >= 0, name);
  return file;
}

static void *share(size_t size) {
  void *memory = mmap(NULL, size + 1, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  need(memory != MAP_FAILED, "FUZZKEEP: sharing a trial's progress");
  return memory;
}

/* Returns only in a new process that is to run the draft. */
static void supervise(void) {
  while (!shared->finished && !shared->entry.is_last) {
    int status = 0;
    earlier_ms = shared->spent_ms;
    shared->entry.crash[0] = '\0';
    pid_t child = fork();
    if (child == 0) {
      return;
    }
    need(child > 0 && waitpid(child, &status, 0) == child, "FUZZKEEP: running a draft");
    if (!shared->finished && shared->entry.crash[0] == '\0') {
      name_crash(WEXITSTATUS(status) == LIBFUZZER_OOM     ? FK_TOO_LARGE
                 : WEXITSTATUS(status) == LIBFUZZER_ERROR ? "it changes its input"
                                                          : "its process ended");
      shared->entry.listed = 0;
      write_entry(log_file, NULL, 0);
    }
  }
  _exit(0);
}

static void begin(long trial) {
  static const int signals[] = {SIGIO, SIGSYS, SIGABRT, SIGILL, SIGTRAP, SIGFPE};
  char name[64];
  int output = open_for(trial, "out", O_WRONLY | O_CREAT | O_TRUNC);
  snprintf(name, sizeof name, "fk_draft_%ld", trial);
  *(void **)&draft = dlsym(RTLD_DEFAULT, name);
  log_file = open_for(trial, "log", O_WRONLY | O_CREAT | O_TRUNC);
  given_file = open_for(trial, "in", O_RDONLY);
  kept_file = memfd_create("kept", 0);
  input_file = memfd_create("input", 0);
  shared = share(sizeof *shared);
  fk_share_edges(share);
  supervise();
  shared->may_resume = false;
  restores = shared->next_number > 0;
  for (size_t i = 0; i < sizeof signals / sizeof *signals; i++) {
    sigaction(signals[i], &(struct sigaction){.sa_handler = signalled}, NULL);
  }
  atexit(exited);
  need(fk_confine(), "FUZZKEEP: drafts are tried only under seccomp");
  dup2(output, STDOUT_FILENO);
  dup2(output, STDERR_FILENO);
  start_ticking();
  if (fk_draft_initialize != NULL) {
    fk_draft_initialize(&(int){1}, &(char **){(char *[]){name, NULL}});
  }
  earlier_ms -= used_ms(); /* the set-up takes no time from the inputs */
}

/* Only the children return. They are forked so late because libFuzzer is slow to start. */
static void fork_trials(void) {
  char *rest = getenv("FUZZKEEP_TRIALS");
  need(rest != NULL, "FUZZKEEP_TRIALS");
  long idle = strtol(rest, &rest, 10);
  milliseconds = strtol(rest, &rest, 10);
  lists_edges = strtol(rest, &rest, 10) != 0;
  int failed = 0;
  for (; *rest != '\0'; idle--) {
    long trial = strtol(rest, &rest, 10);
    idle += idle == 0 && wait(NULL) > 0;
    pid_t child = fork();
    if (child == 0) {
      begin(trial);
      return;
    }
    failed |= child < 0;
  }
  while (wait(NULL) > 0) {
  }
  _exit(failed);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  if (draft == NULL) {
    fork_trials();
  }
  fk_trial_entry *entry = &shared->entry;
  deadline_ms = used_ms() + LONGEST_INPUT_MS;
  memset(guesses, 0, sizeof guesses);
  if (restores) {
    fk_pretend_an_edge();
    if (restored > 0) {
      draft(data, size);
    }
    return 0;
  }
  *entry = (fk_trial_entry){.size = (uint32_t)size,
                            .number = blank_size > 0 ? FK_BLANK : shared->next_number++};
  memcpy(shared->input, data, size);
  if (blank_size > 0) {
    blank_size = 0;
    draft(data, size);
    log_edges();
    return 0;
  }
  shared->may_resume = entry->number > 0;
  if (entry->number == 1) {
    need(fk_give_baits(draft), "FUZZKEEP: taking a lease");
    if (fk_bait_is_taken()) {
      crash(FK_OPENS_INPUT);
    }
    fk_forget_edges();
  }
  entry->leaked = run(data, size);
  for (int i = 0; i < SETTLING_RUNS && entry->leaked > 0; i++) {
    entry->leaked = run(data, size);
  }
  log_edges();
  shared->passes++;
  if (entry->new_edges > 0 && size > 0) {
    write_entry(kept_file, NULL, 0);
    restored = shared->kept += (off_t)(sizeof *entry + size);
    blank_size = entry->number >= FK_FIRST_GIVEN && !shared->has_no_blanks ? size : 0;
  }
  return 0;
}
