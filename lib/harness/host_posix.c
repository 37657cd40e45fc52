/* The host of a harness on POSIX: the channel to its supervisor, and the processes that it forks.
 */
#include "harness/descriptors.h"
#include "harness/harness.h"
#include "harness/sanitizer.h"

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

enum {
  NEXT_CALL_EVERY_MS = 10
};

static bool has_channel;
static bool delegates;
static pid_t input_owner;
static int added_traits;

void fk_host_send(fk_event event, int value) {
  fk_message message = {(int32_t)event, value};
  if (has_channel) {
    fk_descriptor_write(FK_EVENTS, &message, sizeof message);
  }
}

void fk_host_print(const char *text) {
  fk_descriptor_write(FK_OUTPUT, text, strlen(text));
}

static void print_sample(int number) {
  (void)number;
  if (fk_harness_in_input()) {
    fk_host_print("\n" FK_MARK_SAMPLE "\n");
    fk_host_print_stack();
  }
  fk_host_send(FK_EVENT_SAMPLED, 0);
}

void fk_host_open(bool supervised) {
  has_channel = supervised && fcntl(FK_CHANNEL_FD, F_GETFD) >= 0;
  if (has_channel) {
    fk_descriptor_hold(FK_EVENTS, FK_CHANNEL_FD);
    fk_descriptor_hold(FK_REQUESTS, FK_REQUESTS_FD);
  }
  fk_descriptor_hold(FK_OUTPUT, fcntl(STDERR_FILENO, F_DUPFD, FK_REQUESTS_FD + 1));
}

bool fk_host_is_fork(void) {
  return input_owner != 0 && getpid() != input_owner;
}

#if defined(__GLIBC__)
/* A fork's leak check would miss the pointers of other threads and of calls that never return. */
static void skip_leak_check(int status, void *unused) {
  (void)unused;
  if (fk_host_is_fork()) {
    fflush(NULL);
    _exit(status);
  }
}

/* That comes after the project's own handlers, because this runs before its constructors. */
__attribute__((constructor(101))) static void let_forks_exit(void) {
  if (__lsan_do_recoverable_leak_check != NULL) {
    on_exit(skip_leak_check, NULL);
  }
}

#endif

void fk_host_guard(void) {
  dup2(fk_descriptor_get(FK_OUTPUT), STDERR_FILENO);
  fk_host_adopt();
}

static const int caught_signals[] = {SIGABRT, SIGBUS, SIGFPE, SIGILL, SIGINT, SIGSEGV, SIGTERM};
static struct sigaction saved_actions[FK_COUNT(caught_signals)];
static stack_t saved_stack;

void fk_host_save_signals(void) {
  sigaltstack(NULL, &saved_stack);
  for (size_t i = 0; i < FK_COUNT(caught_signals); i++) {
    sigaction(caught_signals[i], NULL, &saved_actions[i]);
  }
}

void fk_host_restore_signals(void) {
  sigaltstack(&saved_stack, NULL);
  for (size_t i = 0; i < FK_COUNT(caught_signals); i++) {
    sigaction(caught_signals[i], &saved_actions[i], NULL);
  }
}

static bool has_threads(void) {
  struct stat tasks;
  return stat("/proc/self/task", &tasks) == 0 && tasks.st_nlink > 3; /* ".", "..", and itself */
}

void fk_host_add_traits(int traits) {
  added_traits |= traits;
}

int fk_host_ready(void) {
  int traits = added_traits | (has_threads() ? FK_TRAIT_THREADS : 0);
  traits |= fk_harness_is_property() ? FK_TRAIT_PROPERTY : 0;
  traits |= __asan_handle_no_return != NULL ? FK_TRAIT_ASAN : 0;
  fk_host_prove_heap_checks();
  if (has_channel && __sanitizer_print_stack_trace != NULL) {
    struct sigaction action;
    memset(&action, 0, sizeof action);
    action.sa_handler = print_sample;
    action.sa_flags = SA_RESTART;
    sigaction(SIGURG, &action, NULL);
    traits |= FK_TRAIT_STACKS;
  }
  fflush(NULL);
  fk_host_send(FK_EVENT_READY, traits);
  return traits;
}

void fk_host_adopt(void) {
  input_owner = getpid();
}

void fk_host_disown(void) {
  input_owner = -1;
}

void fk_host_delegate(int process) {
  delegates = true;
  fk_host_send(FK_EVENT_NEXT, process);
}

void fk_host_started(void) {
  fk_host_adopt();
  fk_host_send(FK_EVENT_STARTED, input_owner);
}

void fk_host_end_fork(void) {
  if (fk_host_is_fork()) {
    _exit(0);
  }
}

void fk_host_next_call(void) {
  static long long told_ms;
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  long long now_ms = now.tv_sec * 1000LL + now.tv_nsec / 1000000;
  if (now_ms - told_ms >= NEXT_CALL_EVERY_MS) {
    told_ms = now_ms;
    fk_host_send(FK_EVENT_NEXT, 0);
  }
}

static int peak_megabytes(void) {
  struct rusage usage;
  getrusage(delegates ? RUSAGE_CHILDREN : RUSAGE_SELF, &usage);
#if defined(__APPLE__)
  usage.ru_maxrss /= 1024;
#endif
  return (int)(usage.ru_maxrss / 1024);
}

void fk_host_returned(void) {
  fk_host_end_fork();
  fflush(stdout);
  if (has_channel) {
    fk_host_send(FK_EVENT_RETURNED, peak_megabytes());
  } else {
    fk_host_print("\n" FK_MARK_RETURNED "\n");
  }
}
