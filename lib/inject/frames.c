/* Tells whose a call is, by the source files of its stack.
 *
 * Only debug information shows that for a library of headers, whose code is inlined into the
 * harness. Frames of the C++ library, and of a project's own operator new, are passed over. A call
 * is the code under test's if that code makes it, and was not itself called by a draw or a test
 * framework. */
#include "harness/harness.h"
#include "harness/sanitizer.h"
#include "inject/inject.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum {
  KEPT_PLACES = 1 << 17,
  MOST_FRAMES = 128,
  SITE_FRAMES = 3, /* a library often has a wrapper or two around malloc() */
  LARGEST_STACK = 256 * 1024 * 1024
};

typedef enum owner {
  STANDARD,
  TESTED,
  HARNESS, /* also code without debug information, at which a stack ends */
  FRAMEWORK
} owner;

/* A return address, with the functions that are inlined there. */
typedef struct place {
  void *address;
  uint64_t hash;   /* of its lines in the code under test */
  uint16_t frames; /* of that code */
  uint16_t end;    /* STANDARD, unless the harness or a framework has called those */
} place;

static place *places; /* the forks share it, because naming one is slow */
static const char *harness_files;
static char entry_file[PATH_MAX];

/* Returns lines of "<file>\t<line>:<column>\t<function>", innermost first. Each ends with a zero,
 * and the last is empty. */
static char *name_frames(void *address) {
  static char text[256 * 1024];
  text[0] = text[1] = '\0';
  __sanitizer_symbolize_pc(address, "%s\t%l:%c\t%f", text, sizeof text - 2);
  return text;
}

static bool is_harness_file(const char *file) {
  static char line[PATH_MAX + 2] = "\n";
  if (realpath(file, line + 1) == NULL) {
    return false;
  }
  bool is_entry = fk_equal(line + 1, entry_file);
  memcpy(line + strlen(line), "\n", 2);
  return is_entry || strstr(harness_files, line) != NULL;
}

static owner owner_of(const char *file, char *function) {
  static const char *const spaces[] = {"testing::", "Catch::", "doctest::"};
  static const char *const files[] = {"/include/fuzzkeep/", "/FuzzedDataProvider.h", "/cmocka.c"};
  function[strcspn(function, "(<")] = '\0';
  const char *blank = strrchr(function, ' '); /* after the result of a template */
  if (fk_starts_with(function, "operator new") || fk_contains(file, "/include/c++/") ||
      (fk_starts_with(file, "/usr/") && fk_contains(file, "/bits/"))) {
    return STANDARD;
  }
  if (FK_ANY(fk_contains, file, files) ||
      FK_ANY(fk_starts_with, blank != NULL ? blank + 1 : function, spaces)) {
    return FRAMEWORK;
  }
  return file[0] != '/' || is_harness_file(file) ? HARNESS : TESTED;
}

static place name_place(void *address) {
  place named = {address, 0, 0, STANDARD};
  char *line = name_frames(address);
  named.end = line[0] == '\0' ? HARNESS : STANDARD;
  for (char *next = NULL; named.end == STANDARD && line[0] != '\0'; line = next) {
    next = line + strlen(line) + 1;
    uint64_t hash = fk_hash(line, strlen(line));
    const char *file = strsep(&line, "\t");
    owner whose = line != NULL ? owner_of(file, line + strcspn(line, "\t") + 1) : HARNESS;
    named.hash = whose == TESTED ? 31 * named.hash + hash : named.hash;
    named.frames = (uint16_t)(named.frames + (whose == TESTED));
    named.end = (uint16_t)(whose == TESTED ? STANDARD : whose);
  }
  return named;
}

static place look_up(void *address) {
  uint64_t state = (uintptr_t)address;
  place *kept = &places[fk_random(&state) % (KEPT_PLACES - 1)];
  kept += kept->address != NULL && kept->address != address;
  if (kept->address != address) {
    *kept = name_place(address);
  }
  return *kept;
}

bool fk_frames_open(const char *own_files) {
  harness_files = own_files;
  places = mmap(NULL, KEPT_PLACES * sizeof *places, PROT_READ | PROT_WRITE,
                MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (places == MAP_FAILED || __sanitizer_symbolize_pc == NULL) {
    return false;
  }
  /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
  char *line = name_frames((void *)((uintptr_t)LLVMFuzzerTestOneInput + 1));
  while (line[0] != '\0' && line[strlen(line) + 1] != '\0') {
    line += strlen(line) + 1;
  }
  bool named = fk_contains(line, "LLVMFuzzerTestOneInput");
  if (realpath(strsep(&line, "\t"), entry_file) == NULL) {
    entry_file[0] = '\0';
  }
  return named;
}

/* Instrumented code keeps frame pointers, and any other ends the stack. */
bool fk_frames_find_context(void *frame, void *caller, const void *top, fk_context *context) {
  uint64_t seen[MOST_FRAMES];
  size_t count = 0;
  size_t frames = 0;
  context->hash = context->site = 0;
  for (size_t depth = 0; depth < MOST_FRAMES; depth++) {
    place here = look_up(caller);
    bool is_new = here.frames > 0;
    for (size_t i = 0; i < count; i++) {
      is_new = is_new && seen[i] != here.hash;
    }
    if (is_new) {
      seen[count++] = here.hash;
      context->hash = 31 * context->hash + here.hash;
      context->site = frames < SITE_FRAMES ? context->hash : context->site;
      frames += here.frames;
    }
    void **outer = *(void **)frame;
    if (here.end != STANDARD || (uintptr_t)outer <= (uintptr_t)frame ||
        (uintptr_t)outer >= (uintptr_t)top || (uintptr_t)top - (uintptr_t)frame > LARGEST_STACK) {
      return count > 0 && here.end != FRAMEWORK;
    }
    frame = outer;
    caller = outer[1];
  }
  return count > 0;
}
