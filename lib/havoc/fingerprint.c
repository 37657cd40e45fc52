#include "havoc/fingerprint.h"
#include "harness/harness.h"
#include "harness/sanitizer.h"
#include "havoc/corpus.h"

#include <signal.h>
#include <stdatomic.h>
#include <unwind.h>

enum {
  FRAMES_OF_A_STACK = 20, /* distinct ones: the runtime's, the helpers, and three more */
  MOST_FRAMES = 256,      /* as in a report */
  FRAMES_OF_HANDLER = 2   /* which a report leaves out */
};

typedef struct stack {
  uint64_t frames[FRAMES_OF_A_STACK];
  size_t count;
  size_t walked;
  uint64_t hash;
} stack;

static fk_havoc *owner;

static struct sigaction runtime_action;
static const int fatal_signals[] = {SIGABRT, SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP};

static void add_frame(stack *self, uint64_t frame) {
  size_t at = 0;
  while (at < self->count && self->frames[at] != frame) {
    at++;
  }
  if (at == self->count && at < FRAMES_OF_A_STACK) {
    self->frames[self->count++] = frame;
    self->hash += frame * (self->count < 8 ? 2 * self->count + 1 : 1);
  }
}

/* The sanitizer is in the middle of a report, and would check the C library's functions. */
static bool line_starts(const char *line, const char *start) {
  while (*start != '\0' && *line == *start) {
    line++;
    start++;
  }
  return *start == '\0';
}

static void read_report_line(const char *line, size_t size) {
  static stack printed;
  size_t at = 0;
  if (line_starts(line, "SUMMARY: ")) { /* then the tool and the kind, or the size of a leak */
    for (int words = 0; at < size && (words += line[at] == ' ') < 3; at++) {
      owner->turn->fingerprint += line[at] >= 'a' ? (uint64_t)line[at] << at % 56 : 0;
    }
    owner->turn->reported = true;
    owner->turn->took_new_edge |= fk_corpus_refuse(owner, fk_observe()).edge;
  } else if (line_starts(line, "    #")) {
    printed.count = line_starts(line, "    #0 ") ? 0 : printed.count;
    while (at < size && line[at] != '(') {
      at++;
    }
    at = line_starts(line + at, "(<") ? 0 : at; /* of a module that was loaded since: its address */
    printed.hash = 0;
    add_frame(&printed, fk_hash(line + at, size - at));
    owner->turn->fingerprint += printed.hash;
  }
}

static void forbid_cutting(void) {
  uint64_t running = owner->turn->running;
  if (running != FK_CUT_SHORT) {
    atomic_compare_exchange_strong(&owner->turn->running, &running, 0);
  }
}

static void read_report(const char *text) {
  static char line[1024];
  static size_t size;
  forbid_cutting();
  for (; *text != '\0'; text++) {
    line[size] = *text;
    if (*text == '\n') {
      read_report_line(line, size);
    }
    size = *text == '\n' ? 0 : FK_MIN(size + 1, sizeof line - 1);
  }
}

static _Unwind_Reason_Code walk(struct _Unwind_Context *frame, void *argument) {
  stack *self = argument;
  uintptr_t address = _Unwind_GetIP(frame);
  if (++self->walked > FRAMES_OF_HANDLER) {
    add_frame(self, fk_hash(&address, sizeof address));
  }
  return self->walked < MOST_FRAMES + FRAMES_OF_HANDLER ? _URC_NO_REASON : _URC_END_OF_STACK;
}

static void set_fatal_actions(const struct sigaction *action) {
  for (size_t i = 0; i < FK_COUNT(fatal_signals); i++) {
    sigaction(fatal_signals[i], action, NULL);
  }
}

/* The runtime's report costs as much as a fork, so a stack that has proved known does without. A
 * damaged stack brings the unwinder back here, and the runtime then gets the first signal. */
static void on_fatal_signal(int number, siginfo_t *info, void *context) {
  static _Thread_local siginfo_t *first_info;
  static _Thread_local void *first_context;
  bool nested = first_info != NULL;
  first_info = nested ? first_info : info;
  first_context = nested ? first_context : context;
  if (!nested && owner->turn->fingerprint == 0 && fk_harness_in_input() && !fk_host_is_fork()) {
    stack raw = {.hash = (uint64_t)number};
    forbid_cutting();
    _Unwind_Backtrace(walk, &raw);
    owner->turn->stack = raw.hash;
    if (raw.count > 1 && fk_set_has(&owner->state->failures, raw.hash) &&
        !(owner->turn->took_new_edge |= fk_corpus_refuse(owner, fk_observe()).edge)) {
      owner->turn->fingerprint = raw.hash;
      raise(SIGKILL);
    }
  }
  set_fatal_actions(&runtime_action);
  runtime_action.sa_sigaction(first_info->si_signo, first_info, first_context);
}

/* The runtime has one handler for all. Any other is the project's, which may recover. */
static void go_before_runtime(void) {
  struct sigaction action;
  sigaction(SIGABRT, NULL, &runtime_action);
  for (size_t i = 0; i < FK_COUNT(fatal_signals); i++) {
    sigaction(fatal_signals[i], NULL, &action);
    if ((action.sa_flags & SA_SIGINFO) == 0 || action.sa_sigaction != runtime_action.sa_sigaction) {
      return;
    }
  }
  action.sa_sigaction = on_fatal_signal;
  set_fatal_actions(&action);
}

void fk_take_fingerprints(fk_havoc *havoc) {
  char module[2];
  void *offset = NULL;
  /* The runtime lists the modules when it first names a frame, which takes longer than a fork. */
  if (__sanitizer_get_module_and_offset_for_pc != NULL) {
    __sanitizer_get_module_and_offset_for_pc(__builtin_return_address(0), module, sizeof module,
                                             &offset);
  }
  owner = havoc;
  fk_host_observe_reports(read_report);
  go_before_runtime();
}
