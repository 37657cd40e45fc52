#include "harness/libc.h"
#include "harness/harness.h"

#include <dlfcn.h>
#include <errno.h>
#include <link.h>
#include <stdint.h>

/* There, the symbol of a function may have another name than the function. */
#if (defined(__USE_FILE_OFFSET64) && __SIZEOF_LONG__ == 4) ||                                      \
    (defined(_REDIR_TIME64) && _REDIR_TIME64)
#define HAS_PLAIN_NAMES false
#else
#define HAS_PLAIN_NAMES true
#endif

/* A linker defines __real_<name> only for --wrap=<name>. Before glibc 2.34, dlsym() is there only
 * if the project links libdl. */
#pragma weak dlsym
#define DECLARE(name) __attribute__((weak)) void __real_##name(void), __interceptor_##name(void);
FK_LIBC_FUNCTIONS(DECLARE)
DECLARE(dlsym)

#define HEAP_FUNCTIONS(each) each(malloc) each(calloc) each(realloc) each(free)
#define DECLARE_PLAIN(name) __attribute__((weak)) __typeof__(name) __libc_##name;
HEAP_FUNCTIONS(DECLARE_PLAIN)

typedef void (*function)(void);

typedef struct library {
  const char *path; /* NULL in a static program */
  uintptr_t start;
  uintptr_t end;
  void *handle;
} library;

#define AS_LINKED(name) name,
fk_libc_table fk_libc_functions = {false, FK_LIBC_FUNCTIONS(AS_LINKED)};

static bool starts_with(const char *text, const char *start) {
  while (*start != '\0' && *text == *start) {
    text++;
    start++;
  }
  return *start == '\0';
}

static int note_if_libc(struct dl_phdr_info *file, size_t size, void *context) {
  library *libc = context;
  (void)size;
  for (const char *at = file->dlpi_name; at != NULL && *at != '\0'; at++) {
    if (starts_with(at, "/libc.so") || starts_with(at, "/ld-musl-")) {
      libc->path = file->dlpi_name;
    }
  }
  for (size_t i = 0; libc->path != NULL && i < file->dlpi_phnum; i++) {
    if (file->dlpi_phdr[i].p_type == PT_LOAD) { /* they are in ascending order */
      libc->start = file->dlpi_addr;
      libc->end = libc->start + file->dlpi_phdr[i].p_vaddr + file->dlpi_phdr[i].p_memsz;
    }
  }
  return libc->path != NULL;
}

/* dlopen() is looked up too, because naming it makes a static link print a warning. */
static function look_up(library *libc, const char *name) {
  __typeof__(&dlsym) find = __real_dlsym != NULL ? (__typeof__(find))(function)__real_dlsym : dlsym;
  __typeof__(&dlopen) load = NULL;
  function found = NULL;
  if (find != NULL && libc->handle == NULL) {
    *(void **)&load = find(RTLD_NEXT, "dlopen");
    libc->handle = load != NULL ? load(libc->path, RTLD_LAZY | RTLD_NOLOAD) : NULL;
  }
  if (find != NULL && libc->handle != NULL) {
    *(void **)&found = find(libc->handle, name);
  }
  return found;
}

static function choose(library *libc, const char *name, function linked, function unwrapped,
                       function intercepted) {
  if (intercepted != NULL) {
    return intercepted;
  }
  function chosen = unwrapped != NULL ? unwrapped : linked;
  bool replaced = libc->path != NULL && (uintptr_t)chosen - libc->start >= libc->end - libc->start;
  function original = replaced ? look_up(libc, name) : NULL;
  return original != NULL ? original : chosen;
}

void fk_libc_find(void) {
  library libc = {NULL, 0, 0, NULL};
  int saved_errno = errno;
  fk_libc_functions.ready = true; /* a lookup may come back here, through lib/entry/fast.c */
  if (HAS_PLAIN_NAMES) {
    dl_iterate_phdr(note_if_libc, &libc);
#define CHOOSE(name)                                                                               \
  fk_libc_functions.name##_function = (__typeof__(&(name)))choose(                                 \
      &libc, #name, (function)(name), __real_##name, __interceptor_##name);
    FK_LIBC_FUNCTIONS(CHOOSE)
  }
  /* Each size that a sanitizer's heap has served adds page tables, which every fork must copy. */
  if (&fk_runs_a_program != NULL && __libc_malloc != NULL) {
#define TAKE_PLAIN(name) fk_libc_functions.name##_function = __libc_##name;
    HEAP_FUNCTIONS(TAKE_PLAIN)
  }
  errno = saved_errno;
}
