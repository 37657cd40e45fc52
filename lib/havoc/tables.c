#include "havoc/tables.h"
#include "harness/modules.h"
#include "support/bytes.h"

#include <link.h>

enum {
  MOST_IMAGES = 8,
  CELL_BITS = 12
};

typedef struct image {
  uintptr_t start;
  uintptr_t size;
} image;

typedef struct cell {
  uint32_t offset;
  uint32_t value;
} cell;

static image images[MOST_IMAGES];
static size_t image_count;

/* What the hooks write. */
static struct {
  char before[FK_LARGEST_PAGE];
  cell cells[1 << CELL_BITS]; /* that were read lately */
  bool reads_variables[1 << 16];
  bool has_value[FK_TABLE_VALUES];
  uint16_t values_read[FK_TABLE_VALUES];
  size_t value_count;
  char after[FK_LARGEST_PAGE];
} loads;

static int add_image(struct dl_phdr_info *module, size_t size, void *counters) {
  uintptr_t start = UINTPTR_MAX;
  uintptr_t end = 0;
  (void)size;
  for (const ElfW(Phdr) *part = module->dlpi_phdr; part < module->dlpi_phdr + module->dlpi_phnum;
       part++) {
    if (part->p_type == PT_LOAD) {
      start = FK_MIN(start, module->dlpi_addr + part->p_vaddr);
      end = FK_MAX(end, module->dlpi_addr + part->p_vaddr + part->p_memsz);
    }
  }
  if ((uintptr_t)counters >= start && (uintptr_t)counters < end && image_count < MOST_IMAGES) {
    images[image_count++] = (image){start, end - start};
  }
  return 0;
}

static void find_image(uint8_t *counters, size_t count, size_t first) {
  (void)count;
  (void)first;
  dl_iterate_phdr(add_image, counters);
}

void fk_tables_prepare(void) {
  fk_share_with_program(&loads, sizeof loads);
  fk_modules_visit(find_image);
}

size_t fk_take_table_values(const uint16_t **values) {
  size_t count = FK_MIN(loads.value_count, (size_t)FK_TABLE_VALUES);
  for (size_t i = 0; i < count; i++) {
    loads.has_value[loads.values_read[i]] = false;
  }
  loads.value_count = 0;
  *values = loads.values_read;
  return count;
}

/* A state is a small number, or a pointer into the same data. */
static inline void note_value(const image *home, uintptr_t caller, uintptr_t offset, size_t width,
                              uint64_t value) {
  uint32_t place = (uint32_t)(caller - home->start) * 0x9e3779b1U;
  bool points = value - home->start < home->size;
  if (loads.reads_variables[place >> 16] || caller - home->start >= home->size) {
    return;
  }
  value -= points ? home->start : 0;
  offset = offset * 8 + width - 1;
  cell *last = &loads.cells[(uint32_t)offset * 0x9e3779b1U >> (32 - CELL_BITS)];
  loads
      .reads_variables[place >> 16] = /* a table that the first call fills changes only from zero */
      last->offset == (uint32_t)offset && last->value != (uint32_t)value && last->value != 0;
  *last = (cell){(uint32_t)offset, (uint32_t)value};
  uint16_t number = (uint16_t)((place >> 16) + value * 0x9e37);
  if (!loads.has_value[number] && (points || value <= UINT16_MAX)) {
    loads.has_value[number] = true;
    loads.values_read[loads.value_count++ % FK_TABLE_VALUES] = number;
  }
}

#define READ(type, address) (*(type *)__builtin_memcpy(&(type){0}, address, sizeof(type)))

__attribute__((always_inline)) static inline void note_load(const void *address, size_t width,
                                                            const void *caller) {
  for (const image *each = images; each < images + image_count; each++) {
    if ((uintptr_t)address - each->start < each->size) {
      uint64_t value = width == 1   ? READ(uint8_t, address)
                       : width == 2 ? READ(uint16_t, address)
                       : width == 4 ? READ(uint32_t, address)
                                    : READ(uint64_t, address);
      note_value(each, (uintptr_t)caller, (uintptr_t)address - each->start, width, value);
    }
  }
}

void fk_note_load(const void *address, size_t width, const void *caller) {
  note_load(address, width, caller);
}

/* Instrumented code calls these before it reads. */
#define LOAD_HOOK(width)                                                                           \
  void __sanitizer_cov_load##width(const void *address) {                                          \
    note_load(address, width, __builtin_return_address(0));                                        \
  }
LOAD_HOOK(1)
LOAD_HOOK(2)
LOAD_HOOK(4)
LOAD_HOOK(8)
