#include "random/crash.h"
#include "harness/harness.h"
#include "property/test.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#define CRASH_TEXT ": the property stopped here\n"

bool fk_remove_crash_report(fk_bytes *output) {
  char *text = memmem(fk_bytes_text(output), output->size, CRASH_TEXT, strlen(CRASH_TEXT));
  while (text != NULL && text > output->data && *text != '\n') {
    text--;
  }
  output->size = text != NULL ? (size_t)(text - output->data) : output->size;
  return text != NULL;
}

#if defined(__ELF__)
#include <link.h>
#include <unwind.h>

/* NOLINTNEXTLINE(readability-redundant-declaration): 32-bit ARM has none */
void *_Unwind_FindEnclosingFunction(void *address) __attribute__((weak));

enum {
  OWN_FRAMES = 2,
  STACK_GUARD = 2 * 1024 * 1024 /* how far past its limit a frame may reach */
};

static const fk_worker_page *watched_page;

static uintptr_t stack_top;
static uintptr_t stack_size;

/* A loaded file, which is looked for by `address` if that is not 0, and else by `path`. */
typedef struct module {
  uintptr_t address;
  const char *path;
  uintptr_t base;
} module;

static bool is_same_file(const char *a, const char *b) {
  struct stat first;
  struct stat second;
  return stat(a, &first) == 0 && stat(b, &second) == 0 && first.st_ino == second.st_ino &&
         first.st_dev == second.st_dev;
}

static int find_module(struct dl_phdr_info *loaded, size_t size, void *context) {
  module *wanted = context;
  const char *path = loaded->dlpi_name[0] != '\0' ? loaded->dlpi_name : "/proc/self/exe";
  bool found = wanted->address == 0 && is_same_file(path, wanted->path);
  (void)size;
  for (size_t i = 0; wanted->address != 0 && i < loaded->dlpi_phnum; i++) {
    const ElfW(Phdr) *segment = &loaded->dlpi_phdr[i];
    found = found || wanted->address - loaded->dlpi_addr - segment->p_vaddr < segment->p_memsz;
  }
  if (found) {
    *wanted = (module){wanted->address, path, loaded->dlpi_addr};
  }
  return found;
}

static _Unwind_Reason_Code print_frame(struct _Unwind_Context *frame, void *context) {
  int *depth = context;
  module place = {_Unwind_GetIP(frame), "", 0};
  char line[4200];
  if (++*depth > OWN_FRAMES && dl_iterate_phdr(find_module, &place) != 0) {
    snprintf(line, sizeof line, "    #%d 0x0 (%.4096s+0x%lx)\n", *depth, place.path,
             (unsigned long)(place.address - place.base));
    fk_host_print(line);
  }
  return *depth < FK_MAX_FRAMES ? _URC_NO_REASON : _URC_END_OF_STACK;
}

static void print_report(const char *kind) {
  char line[100];
  int depth = 0;
  snprintf(line, sizeof line, "\n" FK_MARK_ERROR "%s" CRASH_TEXT, kind);
  if (!fk_host_is_fork()) {
    fk_host_print(line);
    _Unwind_Backtrace(print_frame, &depth);
  }
}

static int fatal_signal;

/* Unwinding a stack that is damaged may crash too. */
static void repeat_signal(int number) {
  (void)number;
  signal(fatal_signal, SIG_DFL);
  raise(fatal_signal);
}

/* A call of a bad pointer has no frame to unwind, so its caller takes its place. */
static void return_from_bad_call(const siginfo_t *info, ucontext_t *context) {
#if defined(__linux__) && defined(__x86_64__)
  greg_t *registers = context->uc_mcontext.gregs;
  if (registers[REG_RIP] == (greg_t)info->si_addr) {
    registers[REG_RIP] = *(greg_t *)registers[REG_RSP] - 1; // NOLINT(performance-no-int-to-ptr)
    registers[REG_RSP] += (greg_t)sizeof(greg_t);
  }
#elif defined(__linux__) && defined(__aarch64__)
  if (context->uc_mcontext.pc == (uintptr_t)info->si_addr) {
    context->uc_mcontext.pc = context->uc_mcontext.regs[30] - 1;
  }
#endif
}

static void report_signal(int number, siginfo_t *info, void *context) {
  bool overflow = number == SIGSEGV && stack_top - (uintptr_t)info->si_addr < stack_size;
  if (number == SIGSEGV) {
    return_from_bad_call(info, context);
  }
  fatal_signal = number;
  signal(SIGSEGV, repeat_signal);
  print_report(overflow ? FK_KIND_STACK_OVERFLOW : number == SIGABRT ? "abort" : "signal");
  repeat_signal(number);
}

static void report_exit(void) {
  if (watched_page->in_input != 0) {
    print_report("exit");
  }
}

void fk_report_crashes(const fk_worker_page *page) {
  static const int numbers[] = {SIGABRT, SIGBUS, SIGFPE, SIGILL, SIGSEGV, SIGTRAP};
  static char spare_stack[64 * 1024];
  struct sigaction action = {.sa_sigaction = report_signal,
                             .sa_flags = (int)(SA_SIGINFO | SA_ONSTACK | SA_RESETHAND)};
  struct sigaction inherited;
  struct rlimit limit;
  stack_t spare;
  watched_page = page;

  getrlimit(RLIMIT_STACK, &limit);
  stack_top = (uintptr_t)__builtin_frame_address(0);
  stack_size = limit.rlim_cur != RLIM_INFINITY ? (uintptr_t)limit.rlim_cur + STACK_GUARD : 0;
  if (sigaltstack(NULL, &spare) == 0 && (spare.ss_flags & SS_DISABLE) != 0) {
    sigaltstack(&(stack_t){.ss_sp = spare_stack, .ss_size = sizeof spare_stack}, NULL);
  }

  for (size_t i = 0; i < FK_COUNT(numbers); i++) {
    if (sigaction(numbers[i], NULL, &inherited) == 0 && inherited.sa_handler == SIG_DFL) {
      sigaction(numbers[i], &action, NULL);
    }
  }
  atexit(report_exit);
}

/* The start of the function that a raw frame is in, or 0. */
static uintptr_t function_of(const char *frame) {
  const char *plus = strrchr(frame, '+');
  FK_AUTO char *path = fk_copy_n(frame, (size_t)(plus - frame));
  module file = {0, path, 0};
  if (_Unwind_FindEnclosingFunction == NULL || dl_iterate_phdr(find_module, &file) == 0) {
    return 0;
  }
  uintptr_t address = file.base + strtoul(plus + 1, NULL, 16);
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  return (uintptr_t)_Unwind_FindEnclosingFunction((void *)address);
}

void fk_name_own_frames(void *context, const fk_strings *raw, fk_stack_end end, fk_stack *stack) {
  uintptr_t functions[FK_MAX_FRAMES];
  (void)context;
  for (size_t i = 0; i < raw->count; i++) {
    size_t innermost = 0;
    functions[i] = function_of(raw->items[i]);
    if (functions[i] == (uintptr_t)fk_test_run) {                /* the rest is FuzzKeep's */
      stack->helpers = end >= FK_END_ASSERTION ? UINT64_MAX : 0; /* any of them may be one */
      return;
    }
    while (innermost < i && (functions[i] == 0 || functions[innermost] != functions[i])) {
      innermost++;
    }
    fk_strings_adopt(&stack->functions, end == FK_END_OVERFLOW && functions[i] != 0
                                            ? fk_format("%lx", (unsigned long)functions[i])
                                            : fk_copy(raw->items[innermost]));
    fk_strings_add(&stack->places, raw->items[i]);
  }
}
#else
void fk_report_crashes(const fk_worker_page *page) {}

void fk_name_own_frames(void *context, const fk_strings *raw, fk_stack_end end, fk_stack *stack) {}
#endif
