/* The entry point of a harness executable for afl-fuzz, with --wrap for main and waitpid.
 *
 * afl-fuzz starts it twice: to run inputs, and to log their comparisons. Each becomes a fork server
 * with one child, which runs inputs until the worker ends. The two take turns, so they share a
 * page. */
#include "harness/sanitizer.h"
#include "harness/worker.h"

#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/shm.h>
#include <sys/wait.h>
#include <unistd.h>

/* Of AFL++'s runtime. */
extern int __afl_sharedmem_fuzzing;
extern uint8_t *__afl_fuzz_ptr;
extern uint32_t *__afl_fuzz_len;
extern uint8_t *__afl_area_ptr;
extern uint32_t __afl_final_loc;
extern void *__afl_cmp_map;
void __afl_manual_init(void);
int __afl_persistent_loop(unsigned count);
void __cmplog_rtn_hook_n(const void *a, const void *b, uint64_t size);

int __wrap_main(int argc, char **argv);
pid_t __real_waitpid(pid_t process, int *status, int options);
pid_t __wrap_waitpid(pid_t process, int *status, int options);
/* ASan calls these. */
void __sanitizer_weak_hook_memcmp(void *caller, const void *a, const void *b, size_t size,
                                  int order);
void __sanitizer_weak_hook_strcmp(void *caller, const char *a, const char *b, int order);

enum {
  LOGGED_OPERAND = 31,
  MOST_LEAK_CHECKS = 100 /* each takes milliseconds, and a harness may keep memory on purpose */
};

/* afl-fuzz looks for these in the file. */
__attribute__((used)) static const char persistent[] = "##SIG_AFL_PERSISTENT##";
__attribute__((used)) static const char deferred[] = "##SIG_AFL_DEFER_FORKSRV##";

static fk_worker_page *page;
static pid_t server;

/* AFL++ reads a fixed length, and skips an operand that ASan says is shorter. */
static void log_comparison(const void *a, size_t a_size, const void *b, size_t b_size) {
  static uint8_t padded[2][2 * LOGGED_OPERAND];
  memset(padded, 0, sizeof padded);
  memcpy(padded[0], a, FK_MIN(a_size, (size_t)LOGGED_OPERAND));
  memcpy(padded[1], b, FK_MIN(b_size, (size_t)LOGGED_OPERAND));
  __cmplog_rtn_hook_n(padded[0], padded[1], LOGGED_OPERAND);
}

void __sanitizer_weak_hook_memcmp(void *caller, const void *a, const void *b, size_t size,
                                  int order) {
  (void)caller;
  if (order != 0 && __afl_cmp_map != NULL && fk_harness_in_input()) {
    log_comparison(a, size, b, size);
  }
}

void __sanitizer_weak_hook_strcmp(void *caller, const char *a, const char *b, int order) {
  (void)caller;
  if (order != 0 && __afl_cmp_map != NULL && fk_harness_in_input()) {
    log_comparison(a, strlen(a), b, strlen(b));
  }
}

/* In case the program is killed before it has read the page. */
static void save_input(void) {
  const char *path = fk_strings_value(fk_harness_flags(), FK_FLAG_SAVE);
  FILE *file = path != NULL ? fopen(path, "wb") : NULL;
  if (file != NULL) {
    fwrite((const char *)(page + 1) + page->input_start, 1, page->input_size, file);
    fclose(file);
  }
}

/* AFL++ would start another child and go on, and it takes an exit for a pass. */
static void hold_engine(int status) {
  if (page->in_input != 0) {
    save_input();
  }
  page->status = status;
  page->ended = 1;
  for (;;) {
    pause();
  }
}

pid_t __wrap_waitpid(pid_t process, int *status, int options) {
  pid_t result = __real_waitpid(process, status, options);
  if (result > 0 && getpid() == server && !WIFSTOPPED(*status)) {
    hold_engine(*status);
  }
  return result;
}

/* afl-fuzz ends by SIGKILL. That must leave no process behind, though its children lead sessions of
 * their own. */
static void end_with_parent(pid_t parent) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (getppid() != parent) {
    _exit(EXIT_FAILURE);
  }
}

/* Nor any shared memory. Linux keeps a removed segment usable for as long as it is attached. */
static void release_segments(void) {
  static const char *const variables[] = {"__AFL_SHM_ID", "__AFL_SHM_FUZZ_ID",
                                          "__AFL_CMPLOG_SHM_ID"};
  for (size_t i = 0; i < FK_COUNT(variables); i++) {
    const char *id = getenv(variables[i]);
    if (id != NULL && id[0] >= '0' && id[0] <= '9') {
      shmctl((int)strtol(id, NULL, 10), IPC_RMID, NULL);
    }
  }
}

static void report_new_edges(void) {
  static uint8_t *seen;
  static size_t size;
  static size_t edges;
  if (seen == NULL) {
    size = (size_t)__afl_final_loc + 1;
    seen = (uint8_t *)fk_alloc(size);
  }
  const uint8_t *hits = __afl_area_ptr;
  size_t before = edges;
  for (size_t i = 1; i < size; i++) {
    uint8_t fresh = (uint8_t)((hits[i] != 0) & (seen[i] == 0));
    seen[i] |= fresh;
    edges += fresh;
  }
  if (edges > before) {
    char line[64];
    snprintf(line, sizeof line, "\n" FK_MARK_EDGES "%lu\n", (unsigned long)edges);
    fk_host_print(line);
  }
}

static void execute(pid_t self) {
  static unsigned leak_checks;
  fk_bytes input = {(char *)__afl_fuzz_ptr, *__afl_fuzz_len, 0};
  page->process = self;
  fk_worker_begin(__afl_fuzz_ptr, input.size);
  size_t allocated = __sanitizer_get_current_allocated_bytes();
  fk_harness_check(&input);
  fk_worker_end();
  if (__sanitizer_get_current_allocated_bytes() > allocated && leak_checks < MOST_LEAK_CHECKS) {
    leak_checks++;
    if (fk_host_leaked(false)) {
      _exit(EXIT_FAILURE);
    }
  }
}

static int run_aflplusplus(int argc, char **argv) {
  end_with_parent(getppid());
  release_segments();
  page = fk_strings_has(fk_harness_flags(), FK_FLAG_FUZZ) ? fk_worker_attach() : NULL;
  if (page != NULL) {
    server = getpid();
    __afl_sharedmem_fuzzing = 1;
    __afl_manual_init();
  }
  pid_t self = getpid();
  if (page == NULL || self == server || __afl_fuzz_ptr == NULL) {
    fputs("fuzzkeep: this harness runs only under `fuzzkeep run`, with AFL++'s fork server\n",
          stderr);
    return EXIT_FAILURE;
  }
  end_with_parent(server);
  if (page->in_input != 0) { /* an AFL++ that waits in another way has replaced a dead child */
    hold_engine(W_EXITCODE(EXIT_FAILURE, 0));
  }
  fk_harness_initialize(&argc, &argv); /* after the fork, which threads would not survive */
  while (__afl_persistent_loop(UINT_MAX)) {
    if (__afl_cmp_map == NULL) { /* this child has run every input, so it has all the leaks */
      fk_worker_stop_at_limit();
      execute(self);
      report_new_edges();
    } else if (page->executions < page->limit) {
      execute(self);
    }
  }
  page->limit = 0;
  fk_worker_stop_at_limit();
  return EXIT_FAILURE;
}

int __wrap_main(int argc, char **argv) {
  return fk_harness_main(argc, argv, run_aflplusplus);
}
