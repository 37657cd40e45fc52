/* The harness's side of an fk_injection_page. */
#include "inject/inject.h"
#include "harness/harness.h"
#include "harness/injected.h"
#include "harness/sanitizer.h"
#include "run/report.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
  TAKEN_PLAINLY = 1,
  TAKEN_AFTER_HARM = 2
};

void __sanitizer_cov_trace_pc_guard_init(uint32_t *start, const uint32_t *end);
void __sanitizer_cov_trace_pc_guard(const uint32_t *guard);

static fk_injection_page *page;
/* Of the stack, in the thread that runs the input. The calls of others come in no fixed order. */
static _Thread_local const void *top;
static uint32_t earlier;
static bool has_begun;         /* the plan's call has come */
static uintptr_t harmed_frame; /* of the function that made it */

void __sanitizer_cov_trace_pc_guard_init(uint32_t *start, const uint32_t *end) {
  static uint32_t count;
  for (; start < end && *start == 0; start++) {
    *start = ++count;
  }
}

void __sanitizer_cov_trace_pc_guard(const uint32_t *guard) {
  if (top == NULL) {
    return;
  }
  uint32_t edge = *guard % FK_MARKED_EDGES;
  uint8_t marks = page->marks[edge];
  uint8_t mark = has_begun ? TAKEN_AFTER_HARM : TAKEN_PLAINLY;
  if ((marks & mark) == 0) {
    page->edges += marks == 0;
    page->error_edges += marks == 0 && has_begun;
    page->error_edges -= marks != 0 && !has_begun;
    page->marks[edge] |= mark;
  }
  if (page->plan.kind == 0) {
    page->listings[edge] = page->listing;
  }
  uintptr_t frame = *(uintptr_t *)__builtin_frame_address(0);
  if (has_begun && frame >= harmed_frame) {
    page->last_edges[frame > harmed_frame] =
        page->listings[edge] == page->listing ? FK_USUAL_EDGE : FK_ERROR_EDGE;
  }
}

static void list(const fk_context *call) {
  size_t at = call->hash % FK_COUNT(page->index);
  while (page->index[at] != 0 && page->contexts[page->index[at] - 1].hash != call->hash) {
    at = (at + 1) % FK_COUNT(page->index);
  }
  if (page->index[at] == 0 && page->context_count < FK_MOST_CONTEXTS) {
    page->contexts[page->context_count] = *call;
    page->index[at] = (uint16_t)++page->context_count;
  }
  if (page->index[at] != 0) {
    page->contexts[page->index[at] - 1].calls++;
    page->contexts[page->index[at] - 1].harms |= call->harms;
  }
  page->overflowed |= page->index[at] == 0;
}

static const char *name_of_error(int error) {
  static const char *const names[] = {
      [0] = "std::bad_alloc", [EINTR] = "EINTR",   [EIO] = "EIO",      [ENOMEM] = "ENOMEM",
      [EMFILE] = "EMFILE",    [ENOSPC] = "ENOSPC", [ESPIPE] = "ESPIPE"};
  return names[error];
}

static void announce(const fk_failable *function, fk_harm harm) {
  static char line[256];
  const char *later = function->kind == FK_INJECT_ALLOCATION ? ", and so was each later allocation"
                                                             : ", and so was all later I/O";
  if (harm == FK_HARM_SHORT) {
    snprintf(line, sizeof line, "\n" FK_MARK_INJECTED "%s was made to do less than was asked\n",
             function->name);
  } else {
    snprintf(line, sizeof line, "\n" FK_MARK_INJECTED "%s was made to fail with %s%s\n",
             function->name, name_of_error(harm == FK_HARM_INTERRUPTED ? EINTR : function->error),
             harm == FK_HARM_FROM_HERE ? later : "");
  }
  fk_host_print(line);
  fk_host_print_stack();
}

static fk_harm decide(const fk_failable *function, const fk_context *call) {
  const fk_injection *plan = &page->plan;
  if (plan->kind == 0) {
    list(call);
    return FK_HARM_NONE;
  }
  if (!has_begun) {
    if (call->hash != plan->context || earlier++ != plan->earlier ||
        (call->harms & plan->harm) == 0) {
      return FK_HARM_NONE;
    }
    has_begun = true;
    if (page->done++ == 0) { /* an input that leaves a descriptor open runs again */
      announce(function, plan->harm);
    }
  }
  fk_harm harm = plan->harm == FK_HARM_FROM_HERE ? FK_HARM_ONCE : plan->harm;
  fk_injected.failures += harm == FK_HARM_ONCE;
  fk_injected.disturbed = true;
  return harm;
}

/* A datagram, an event and a small write to a pipe are all or nothing. */
static bool may_be_short(const fk_failable *function) {
  struct stat file;
  int type = 0;
  if (function->size < 2 || fstat(function->file, &file) != 0) {
    return false;
  }
  getsockopt(function->file, SOL_SOCKET, SO_TYPE, &type, &(socklen_t){sizeof type});
  return S_ISFIFO(file.st_mode)
             ? function->size > PIPE_BUF || !fk_contains(function->name, "write")
             : S_ISREG(file.st_mode) || S_ISCHR(file.st_mode) || type == SOCK_STREAM;
}

fk_harm fk_inject_ask(const fk_failable *call, void *frame, void *caller) {
  if (page == NULL || !fk_harness_in_input() || fk_injected.pauses > 0 ||
      (call->kind & (page->plan.kind != 0 ? page->plan.kind : page->kinds)) == 0 ||
      (has_begun && page->plan.harm != FK_HARM_FROM_HERE)) {
    return FK_HARM_NONE;
  }
  int saved_errno = errno;
  fk_context context = {.kind = (uint16_t)call->kind, .harms = FK_HARM_ONCE | FK_HARM_FROM_HERE};
  fk_harm harm = FK_HARM_NONE;
  if (top == NULL) {
    page->has_threads = 1;
  } else if (fk_frames_find_context(frame, caller, top, &context)) {
    uint64_t name = fk_hash(call->name, strlen(call->name)); /* one macro may call several */
    context.hash += name;
    context.site += name;
    context.harms |= call->size > 0 ? FK_HARM_INTERRUPTED : 0;
    context.harms |= may_be_short(call) ? FK_HARM_SHORT : 0;
    harmed_frame = has_begun ? harmed_frame : *(uintptr_t *)frame;
    harm = decide(call, &context);
  }
  errno = saved_errno;
  return harm;
}

static void observe(bool begins) {
  fk_injected = (fk_injected_state){0};
  top = __builtin_frame_address(0);
  if (begins) {
    earlier = 0;
    has_begun = false;
    page->context_count = page->overflowed = 0;
    memset(page->index, 0, page->plan.kind == 0 ? sizeof page->index : 0);
  }
}

static void give_up(const char *why) {
  fk_host_print(fk_format("\n" FK_MARK_ERROR FK_KIND_RUNTIME ": INJECT %s\n", why));
  _exit(EXIT_FAILURE);
}

__attribute__((constructor(102))) static void attach(void) {
  const char *path = getenv(FK_INJECTION_FILE);
  if (path == NULL) {
    return;
  }
  int file = open(path, O_RDWR | O_CLOEXEC);
  page = mmap(NULL, sizeof *page, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
  if (page == MAP_FAILED) {
    give_up(fk_format("cannot map %s", path));
  }
  close(file);
  unsetenv(FK_INJECTION_FILE);
  if (!fk_frames_open(page->own_files)) {
    give_up("needs a symbolizer to tell the harness's calls from others; install the package llvm");
  }
  if (dlsym(RTLD_DEFAULT, "fk_inject_ask") == NULL) {
    give_up("cannot reach shared libraries, because the harness's link hides fk_inject_ask");
  }
  fk_harness_observe(observe);
  fk_harness_ends_wholly = __llvm_profile_dump != NULL; /* each module writes its profile then */
}
