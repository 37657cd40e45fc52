/* Remembers where C++ exceptions are thrown, and says so of one that ends the program. By then, the
 * stack may have been unwound. Only an instrumented build has this file. */
#include "harness/harness.h"
#include "harness/sanitizer.h"

#include <dlfcn.h>
#include <stdio.h>
#include <string.h>
#include <unwind.h>

enum {
  KEPT_THROWS = 64,
  KEPT_FRAMES = 32
};

typedef void (*handler)(void);

typedef struct throw_place {
  uintptr_t object; /* inverted, so that the leak check does not see it */
  size_t count;
  uintptr_t frames[KEPT_FRAMES];
} throw_place;

/* std::exception_ptr is returned in memory, as a structure of this size is. */
typedef struct exception_pointer {
  void *object;
  void *unused[3];
} exception_pointer;

__attribute__((weak)) exception_pointer current_exception(void) __asm__("_ZSt17current_exceptionv");
__attribute__((weak)) handler set_terminate(handler) __asm__("_ZSt13set_terminatePFvvE");
/* Weak, because a static C++ library has its own. */
__attribute__((weak)) void *__cxa_allocate_exception(size_t size);

throw_place fk_throws[KEPT_THROWS]; /* by this name, the linker is told to take this file */
static size_t throw_count;
static handler next_handler;

static void print_frames(const throw_place *place) {
  static char module[4096];
  static char names[8192];
  static char line[sizeof module + sizeof names + 100];
  fk_host_print("\n" FK_MARK_THROWN "\n");
  for (size_t i = 1; i < place->count; i++) {
    void *address = (void *)place->frames[i]; // NOLINT(performance-no-int-to-ptr)
    void *offset = NULL;
    if (__sanitizer_get_module_and_offset_for_pc((char *)address - 1, module, sizeof module,
                                                 &offset)) {
      memset(names, 0, sizeof names);
      __sanitizer_symbolize_pc(address, "%F %s:%l", names, sizeof names - 2);
      const char *name =
          names[0] == 'i' ? names : ""; /* and one for each function it is inlined in */
      do {
        snprintf(line, sizeof line, "    #%zu %p (%s+0x%zx) %s\n", i - 1, address, module,
                 (size_t)offset, name);
        fk_host_print(line);
      } while (*name != '\0' && *(name += strlen(name) + 1) != '\0');
    }
  }
  fk_host_print("\n");
}

static void tell_and_terminate(void) {
  uintptr_t object = ~(uintptr_t)current_exception().object;
  for (size_t i = throw_count; i > 0 && throw_count - i < KEPT_THROWS; i--) {
    if (fk_throws[(i - 1) % KEPT_THROWS].object == object) {
      print_frames(&fk_throws[(i - 1) % KEPT_THROWS]);
      break;
    }
  }
  next_handler();
}

static _Unwind_Reason_Code note_frame(struct _Unwind_Context *frame, void *context) {
  throw_place *place = context;
  size_t count = place->count;
  if (count >= KEPT_FRAMES) {
    return _URC_END_OF_STACK;
  }
  place->frames[count] = _Unwind_GetIP(frame);
  place->count = count + 1;
  return _URC_NO_REASON;
}

void *__cxa_allocate_exception(size_t size) {
  static void *(*allocate)(size_t);
  static bool watches;
  if (allocate == NULL) {
    watches =
        __sanitizer_symbolize_pc != NULL && current_exception != NULL && set_terminate != NULL;
    handler before = watches ? set_terminate(tell_and_terminate) : NULL;
    next_handler = before != tell_and_terminate ? before : next_handler;
    *(void **)&allocate = dlsym(RTLD_NEXT, "__cxa_allocate_exception");
  }
  void *object = allocate(size);
  if (watches) {
    throw_place *place =
        &fk_throws[__atomic_fetch_add(&throw_count, 1, __ATOMIC_RELAXED) % KEPT_THROWS];
    place->object = ~(uintptr_t)object;
    place->count = 0;
    _Unwind_Backtrace(note_frame, place);
  }
  return object;
}
