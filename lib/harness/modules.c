#include "harness/modules.h"
#include "harness/harness.h"

#include <dlfcn.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

void __real___sanitizer_cov_8bit_counters_init(uint8_t *start, uint8_t *end);
void __real___sanitizer_cov_pcs_init(const uintptr_t *start, const uintptr_t *end);

enum {
  LONGEST_BLOCK = 1024
};

typedef struct module {
  char *path; /* "" for the executable */
  uintptr_t base;
  size_t count;
  uint8_t *loaded;         /* its own counters, or NULL while it is not loaded */
  uint8_t *counters;       /* those that libFuzzer has */
  const uintptr_t *places; /* likewise */
  uint8_t *reached;        /* NULL until the module has its line */
  struct module *next;
  size_t first;      /* how many counters the modules before it have */
  uintptr_t code[2]; /* where its instrumented code starts and ends */
} module;

static module *modules;
static bool started; /* the modules that the executable links are loaded */

__attribute__((weak)) void AnnotateBenignRaceSized(const char *file, int line, const void *start,
                                                   size_t size, const char *why);

void fk_allow_races(const void *start, size_t size) {
  if (AnnotateBenignRaceSized != NULL) {
    AnnotateBenignRaceSized(__FILE__, __LINE__, start, size, "coverage");
  }
}

static void *map_shared(void *place, size_t size) {
  void *memory = mmap(place, size, PROT_READ | PROT_WRITE,
                      MAP_SHARED | MAP_ANONYMOUS | (place != NULL ? MAP_FIXED : 0), -1, 0);
  if (memory == MAP_FAILED) {
    perror("fuzzkeep: cannot share memory with the program");
    _exit(EXIT_FAILURE);
  }
  return memory;
}

void fk_share_with_program(void *zeros, size_t size) {
  if (&fk_runs_a_program != NULL) {
    size_t before = (0 - (uintptr_t)zeros) % FK_LARGEST_PAGE;
    map_shared((char *)zeros + before, (size - before) / FK_LARGEST_PAGE * FK_LARGEST_PAGE);
  }
}

void fk_module_loaded(uint8_t *counters, size_t count, const uintptr_t *places) {
  fk_allow_races(counters, count);
  Dl_info symbol;
  struct link_map *file = NULL;
  if (count == 0 || dladdr1(places, &symbol, (void **)&file, RTLD_DL_LINKMAP) == 0) {
    return;
  }
  for (module *known = modules; known != NULL; known = known->next) {
    if (known->count == count && fk_equal(known->path, file->l_name)) {
      known->loaded = counters;
      return;
    }
  }
  module *added = fk_alloc(sizeof *added);
  *added = (module){fk_copy(file->l_name),
                    file->l_addr,
                    count,
                    counters,
                    counters,
                    places,
                    NULL,
                    modules,
                    modules != NULL ? modules->first + modules->count : 0,
                    {UINTPTR_MAX, 0}};
  for (size_t i = 0; i < count; i++) {
    added->code[0] = FK_MIN(added->code[0], places[2 * i]);
    added->code[1] = FK_MAX(added->code[1], places[2 * i] + LONGEST_BLOCK);
  }
  modules = added;
  if (started) {
    added->counters = fk_alloc(count);
    added->places =
        memcpy(fk_resize(NULL, 2 * count, sizeof *places), places, 2 * count * sizeof *places);
  }
  if (!started && &fk_runs_a_program != NULL) {
    added->counters = map_shared(NULL, count);
  }
  started = started || file->l_name[0] == '\0';
  __real___sanitizer_cov_8bit_counters_init(added->counters, added->counters + count);
  __real___sanitizer_cov_pcs_init(added->places, added->places + 2 * count);
}

static const module *module_at(const void *address) {
  const module *each = modules;
  while (each != NULL && (uintptr_t)address - each->code[0] >= each->code[1] - each->code[0]) {
    each = each->next;
  }
  return each;
}

bool fk_is_instrumented(const void *address) {
  return module_at(address) != NULL;
}

/* Of any other code, only the place in its page is known. */
uint64_t fk_code_offset(const void *address) {
  const module *home = module_at(address);
  return home != NULL ? (uintptr_t)address - home->base + ((uint64_t)home->first << 40)
                      : (uintptr_t)address % 4096;
}

static void collect(const module *from) {
  uint8_t *__restrict loaded = from->loaded;
  uint8_t *__restrict counters = from->counters;
  for (size_t i = 0, count = from->count; i < count; i++) {
    counters[i] = (uint8_t)(counters[i] + loaded[i]);
    loaded[i] = 0;
  }
}

void fk_module_unloaded(const uint8_t *counters) {
  for (module *each = modules; each != NULL; each = each->next) {
    if (each->loaded == counters && each->counters != counters) {
      collect(each);
      each->loaded = NULL;
    }
  }
}

void fk_modules_collect(void) {
  for (const module *each = modules; each != NULL; each = each->next) {
    if (each->loaded != NULL && each->loaded != each->counters) {
      collect(each);
    }
  }
}

void fk_modules_visit(void (*visit)(uint8_t *counters, size_t count, size_t first)) {
  fk_modules_collect();
  for (const module *each = modules; each != NULL; each = each->next) {
    visit(each->counters, each->count, each->first);
  }
}

static void add_module_line(module *added, fk_bytes *lines) {
  size_t functions = 0;
  for (size_t i = 0; i < added->count; i++) {
    functions += added->places[2 * i + 1] & 1;
  }
  added->reached = fk_alloc(added->count);
  fk_bytes_printf(lines, "module %zu %zu %s\n", added->count, functions, added->path);
}

static void add_edge_lines(const module *from, fk_bytes *lines) {
  uint8_t news = 0;
  for (size_t i = 0; i < from->count; i++) {
    news |= from->counters[i] & (uint8_t)~from->reached[i];
  }
  for (size_t i = 0, function = 0; news != 0 && i < from->count; i++) {
    function = (from->places[2 * i + 1] & 1) != 0 ? i : function;
    if (from->counters[i] != 0 && from->reached[i] == 0) {
      from->reached[i] = UINT8_MAX;
      fk_bytes_printf(lines, "edge %s+0x%zx\n", from->path,
                      (size_t)(from->places[2 * function] - from->base));
    }
  }
}

/* What ran before the first input does not count. */
static void report_reach(bool begins) {
  static bool begun;
  (void)begins;
  const char *path = fk_strings_value(fk_harness_flags(), FK_FLAG_REACH);
  FK_BYTES(lines);
  if (path == NULL) {
    return;
  }
  fk_modules_collect();
  for (module *each = modules; each != NULL; each = each->next) {
    if (each->reached == NULL) {
      add_module_line(each, &lines);
    }
    if (begun) {
      add_edge_lines(each, &lines);
    } else {
      memset(each->counters, 0, each->count);
    }
  }
  begun = true;
  FILE *file = lines.size > 0 ? fopen(path, "a") : NULL;
  if (file != NULL) {
    fputs(lines.data, file);
    fclose(file);
  }
}

void fk_modules_start(void) {
  started = true;
  fk_harness_observe(report_reach);
}
