/* The part of the POSIX host that deals with the sanitizer runtime. */
#include "harness/sanitizer.h"
#include "harness/descriptors.h"
#include "harness/harness.h"

#include "run/report.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
  SMALLEST_FAKE_FRAME = 64,
  CLEARED_STACK_WORDS = 2048 /* more than the leak check's own frames take */
};

static void (*observe_report)(const char *text);

void fk_host_observe_reports(void (*observer)(const char *text)) {
  observe_report = observer;
}

/* An instrumented build links this as __sanitizer_on_print(), even if the project has its own. The
 * runtime has just written the text to descriptor 2. */
void fk_on_sanitizer_print(const char *text);

void fk_on_sanitizer_print(const char *text) {
  size_t size = 0;
  if (observe_report != NULL) {
    observe_report(text);
  }
  if (!fk_descriptor_is(FK_OUTPUT, STDERR_FILENO)) {
    while (((const volatile char *)text)[size] != '\0') { /* ASan would check a strlen() */
      size++;
    }
    fk_descriptor_write(FK_OUTPUT, text, size);
  }
}

void fk_host_print_stack(void) {
  if (__sanitizer_print_stack_trace != NULL) {
    __sanitizer_print_stack_trace();
  }
}

__attribute__((noinline)) static void clear_stack(void) {
  volatile uintptr_t words[CLEARED_STACK_WORDS];
  for (size_t i = 0; i < FK_COUNT(words); i++) {
    words[i] = 0;
  }
}

/* ASan keeps local variables in "fake frames". It frees those that an exception or a longjmp() has
 * left only when it next makes one, and then only those of deeper calls. */
void fk_host_forget_frames(bool last) {
  if (__lsan_do_recoverable_leak_check == NULL) {
    return;
  }
  if (__asan_stack_malloc_0 != NULL) {
    if (last) { /* otherwise a coroutine may need its frames again */
      __asan_handle_no_return();
    }
    uintptr_t frame = __asan_stack_malloc_0(SMALLEST_FAKE_FRAME);
    if (frame != 0) {
      __asan_stack_free_0(frame, SMALLEST_FAKE_FRAME);
    }
  }
  clear_stack();
}

bool fk_host_leaked(bool last) {
  fk_host_forget_frames(last);
  return __lsan_do_recoverable_leak_check != NULL && __lsan_do_recoverable_leak_check() != 0;
}

bool fk_host_is_off(const char *option) {
  const char *value = "1";
  for (const char *at = getenv("ASAN_OPTIONS"); at != NULL && (at = strstr(at, option)) != NULL;) {
    value = at += strlen(option);
  }
  return value[0] == '0' || value[0] == 'n' || value[0] == 'f';
}

#if defined(FK_IN_EXECUTABLE) && defined(__ELF__)
/* These are what the code under test calls, whoever has replaced or wrapped them. */
void *their_malloc(size_t size) __asm__("malloc");
#if __SIZEOF_SIZE_T__ == 8
__attribute__((weak)) void *their_new(size_t size) __asm__("_Znwm");
__attribute__((weak)) void *their_new_array(size_t size) __asm__("_Znam");
#else
__attribute__((weak)) void *their_new(size_t size) __asm__("_Znwj");
__attribute__((weak)) void *their_new_array(size_t size) __asm__("_Znaj");
#endif

enum {
  UNSEEN_MALLOC = 10, /* exit codes of the probe */
  UNSEEN_NEW
};

/* An allocator may treat some sizes apart, or call the sanitizer's and round the size up. */
static bool is_unseen(void *allocate(size_t)) {
  static const size_t sizes[] = {1, 25, 101, 401, 1601, 6401, 102401};
  bool unseen = false;
  for (size_t i = 0; allocate != NULL && !unseen && i < FK_COUNT(sizes); i++) {
    char *block = allocate(sizes[i]);
    unseen = block != NULL && (__asan_region_is_poisoned != NULL
                                   ? __asan_region_is_poisoned(block + sizes[i], 1) == NULL
                                   : __msan_test_shadow(block, sizes[i]) < 0);
  }
  return unseen;
}

/* In a fork, because the project's allocator may count its calls, or not expect this one. */
void fk_host_prove_heap_checks(void) {
  if ((__asan_region_is_poisoned == NULL && __msan_test_shadow == NULL) ||
      fk_host_is_off("poison_heap=")) {
    return;
  }
  int status = 0;
  struct sigaction own; /* which may reap the fork before we do */
  sigaction(SIGCHLD, &(struct sigaction){.sa_handler = SIG_DFL}, &own);
  pid_t probe = fork();
  if (probe == 0) {
    close(fk_descriptor_get(FK_OUTPUT));
    close(STDERR_FILENO);
    fk_descriptor_hold(FK_OUTPUT, -1);
    alarm(1); /* another thread may have held a lock */
    _exit(is_unseen(their_malloc)                              ? UNSEEN_MALLOC
          : is_unseen(their_new) || is_unseen(their_new_array) ? UNSEEN_NEW
                                                               : 0);
  }
  int result = waitpid(probe, &status, 0) == probe && WIFEXITED(status) ? WEXITSTATUS(status) : 0;
  sigaction(SIGCHLD, &own, NULL);
  if (result == UNSEEN_MALLOC || result == UNSEEN_NEW) {
    fk_host_print("\n" FK_MARK_ERROR FK_KIND_RUNTIME
                  ": heap checks are off, because the project has its own ");
    fk_host_print(result == UNSEEN_MALLOC ? "malloc" : "operator new");
    fk_host_print(
        ". Leave that allocator out under #ifdef FUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION, "
        "or do without them: ENVIRONMENT ASAN_OPTIONS=poison_heap=0\n");
    _exit(EXIT_FAILURE);
  }
}
#else
void fk_host_prove_heap_checks(void) {}
#endif

static void add_answer(fk_bytes *answers, const char *key, const char *value) {
  if (value != NULL && value[0] != '\0') {
    fk_bytes_printf(answers, "\n" FK_MARK_OPTIONS "%s", key);
    for (; *value != '\0'; value++) {
      fk_bytes_add(answers, *value == '\n' ? " " : value, 1);
    }
  }
}

#define ANSWER_OF(function) ((function) != NULL ? (function)() : 0)

/* The environment overrides what the source says, so whoever sets it has to ask first. */
__attribute__((constructor(101))) static void tell_options(void) {
  fk_bytes answers = {NULL, 0, 0};
  bool asked = getenv(FK_ASK_OPTIONS) != NULL;
  unsetenv(FK_ASK_OPTIONS);
  if (!asked || __sanitizer_print_stack_trace == NULL) {
    return;
  }
  add_answer(&answers, "ASAN_OPTIONS=", ANSWER_OF(__asan_default_options));
  add_answer(&answers, "LSAN_OPTIONS=", ANSWER_OF(__lsan_default_options));
  add_answer(&answers, "UBSAN_OPTIONS=", ANSWER_OF(__ubsan_default_options));
  const char *lists[][2] = {
      {ANSWER_OF(__asan_default_suppressions), "__asan_default_suppressions()"},
      {ANSWER_OF(__lsan_default_suppressions), "__lsan_default_suppressions()"}};
  for (size_t i = 0; i < FK_COUNT(lists); i++) {
    add_answer(&answers, FK_HAS_SUPPRESSIONS,
               lists[i][0] != NULL && lists[i][0][0] != '\0' ? lists[i][1] : "");
  }
  add_answer(&answers, FK_LEAKS_TURNED_OFF,
             ANSWER_OF(__lsan_is_turned_off) ? "__lsan_is_turned_off()" : "");
  if (answers.size > 0) {
    fk_bytes_add_text(&answers, "\n");
    fk_host_print(answers.data);
    _exit(EXIT_FAILURE);
  }
}
