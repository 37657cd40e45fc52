/* The names of an aggregate's fields. C++17 cannot tell them, but every instrumented build has
 * debug information. There, private/result.hpp leaves a marker: a struct whose name has the
 * aggregate's number, and whose one member points to the aggregate. This reads DWARF 4 and 5. */
#include "draws/draw.h"
#include "fuzzkeep/private/runtime.h"

#if defined(__linux__)
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>

enum {
  TAG_CLASS = 0x02,
  TAG_MEMBER = 0x0d,
  TAG_STRUCT = 0x13,
  AT_NAME = 0x03,
  AT_DECLARATION = 0x3c,
  AT_TYPE = 0x49,
  AT_STRING_OFFSETS = 0x72,
  FORM_IMPLICIT = 0x21,
  MOST_SHAPES = 4096,
  MOST_TYPE_LINKS = 16
};

/* Reading past the end gives zeros. */
typedef struct dwarf_span {
  const uint8_t *at;
  const uint8_t *end;
} dwarf_span;

typedef struct dwarf_file {
  dwarf_span units;
  dwarf_span abbreviations;
  dwarf_span strings;
  dwarf_span string_offsets;
} dwarf_file;

typedef struct dwarf_unit {
  dwarf_file file;
  dwarf_span whole;
  size_t address_size;
  uint64_t first_string;
  const uint8_t *shapes[MOST_SHAPES]; /* the abbreviations, by their codes */
} dwarf_unit;

typedef struct dwarf_entry {
  uint64_t tag; /* 0 ends a list of children */
  bool has_children;
  bool is_declaration;
  const char *name;
  uint64_t type; /* its offset in the unit, or 0 */
} dwarf_entry;

static dwarf_span span_from(dwarf_span span, uint64_t offset) {
  span.at = offset < (uint64_t)(span.end - span.at) ? span.at + offset : span.end;
  return span;
}

/* A `size` of 0 stands for LEB128. */
static uint64_t dwarf_number(dwarf_span *span, size_t size) {
  uint64_t number = 0;
  for (size_t i = 0; span->at < span->end && (size == 0 || i < size); i++) {
    uint64_t byte = *span->at++;
    size_t place = __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ ? size - 1 - i : i;
    number |= size == 0 ? (byte & 0x7f) << (7 * i % 64) : byte << (8 * place % 64);
    if (size == 0 && byte < 0x80) {
      break;
    }
  }
  return number;
}

static const char *dwarf_text(dwarf_span span) {
  return span.at < span.end && span.end[-1] == 0 ? (const char *)span.at : "";
}

typedef enum dwarf_role {
  ROLE_UNKNOWN,
  ROLE_ABSENT, /* it takes no room in an entry */
  ROLE_NUMBER,
  ROLE_ADDRESS,
  ROLE_BLOCK, /* of that many bytes */
  ROLE_ENTRY, /* an offset in the unit */
  ROLE_TEXT,
  ROLE_TEXT_OFFSET,
  ROLE_TEXT_INDEX
} dwarf_role;

/* By the code of a form: what its number means, and its size for dwarf_number(). */
static const struct {
  dwarf_role role;
  size_t size;
} dwarf_forms[] = {
    [0x01] = {ROLE_ADDRESS, 0},     [0x03] = {ROLE_BLOCK, 2},      [0x04] = {ROLE_BLOCK, 4},
    [0x05] = {ROLE_NUMBER, 2},      [0x06] = {ROLE_NUMBER, 4},     [0x07] = {ROLE_NUMBER, 8},
    [0x08] = {ROLE_TEXT, 0},        [0x09] = {ROLE_BLOCK, 0},      [0x0a] = {ROLE_BLOCK, 1},
    [0x0b] = {ROLE_NUMBER, 1},      [0x0c] = {ROLE_NUMBER, 1},     [0x0d] = {ROLE_NUMBER, 0},
    [0x0e] = {ROLE_TEXT_OFFSET, 4}, [0x0f] = {ROLE_NUMBER, 0},     [0x10] = {ROLE_NUMBER, 4},
    [0x11] = {ROLE_ENTRY, 1},       [0x12] = {ROLE_ENTRY, 2},      [0x13] = {ROLE_ENTRY, 4},
    [0x14] = {ROLE_ENTRY, 8},       [0x15] = {ROLE_ENTRY, 0},      [0x17] = {ROLE_NUMBER, 4},
    [0x18] = {ROLE_BLOCK, 0},       [0x19] = {ROLE_ABSENT, 0},     [0x1a] = {ROLE_TEXT_INDEX, 0},
    [0x1b] = {ROLE_NUMBER, 0},      [0x1e] = {ROLE_NUMBER, 16},    [0x1f] = {ROLE_NUMBER, 4},
    [0x20] = {ROLE_NUMBER, 8},      [0x21] = {ROLE_ABSENT, 0},     [0x22] = {ROLE_NUMBER, 0},
    [0x23] = {ROLE_NUMBER, 0},      [0x25] = {ROLE_TEXT_INDEX, 1}, [0x26] = {ROLE_TEXT_INDEX, 2},
    [0x27] = {ROLE_TEXT_INDEX, 3},  [0x28] = {ROLE_TEXT_INDEX, 4}, [0x29] = {ROLE_NUMBER, 1},
    [0x2a] = {ROLE_NUMBER, 2},      [0x2b] = {ROLE_NUMBER, 3},     [0x2c] = {ROLE_NUMBER, 4}};

static bool read_attribute(dwarf_unit *unit, dwarf_span *span, uint64_t attribute, uint64_t form,
                           dwarf_entry *entry) {
  dwarf_role role = form < FK_COUNT(dwarf_forms) ? dwarf_forms[form].role : ROLE_UNKNOWN;
  const char *text = "";
  uint64_t number = 0;
  if (role == ROLE_TEXT) {
    const uint8_t *nul = memchr(span->at, 0, (size_t)(span->end - span->at));
    text = nul != NULL ? (const char *)span->at : "";
    *span = span_from(*span, strlen(text) + 1);
  } else if (role > ROLE_ABSENT) {
    number = dwarf_number(span, role == ROLE_ADDRESS ? unit->address_size : dwarf_forms[form].size);
  }
  if (role == ROLE_BLOCK) {
    *span = span_from(*span, number);
  } else if (attribute == AT_NAME) {
    dwarf_span offset = span_from(unit->file.string_offsets, unit->first_string + 4 * number);
    number = role == ROLE_TEXT_INDEX ? dwarf_number(&offset, 4) : number;
    entry->name = role > ROLE_TEXT ? dwarf_text(span_from(unit->file.strings, number)) : text;
  }
  entry->type = attribute == AT_TYPE && role == ROLE_ENTRY ? number : entry->type;
  entry->is_declaration = entry->is_declaration || attribute == AT_DECLARATION;
  unit->first_string = attribute == AT_STRING_OFFSETS ? number : unit->first_string;
  return role != ROLE_UNKNOWN;
}

/* Returns false after the last attribute of an abbreviation. */
static bool next_attribute(dwarf_span *shape, uint64_t *attribute, uint64_t *form) {
  *attribute = dwarf_number(shape, 0);
  *form = dwarf_number(shape, 0);
  if (*form == FORM_IMPLICIT) {
    dwarf_number(shape, 0);
  }
  return *attribute != 0;
}

static bool read_entry(dwarf_unit *unit, dwarf_span *span, dwarf_entry *entry) {
  bool ok = span->at < span->end;
  uint64_t code = dwarf_number(span, 0);
  *entry = (dwarf_entry){.name = ""};
  if (code == 0 || code >= MOST_SHAPES || unit->shapes[code] == NULL) {
    return ok && code == 0;
  }
  dwarf_span shape = {unit->shapes[code], unit->file.abbreviations.end};
  entry->tag = dwarf_number(&shape, 0);
  entry->has_children = dwarf_number(&shape, 1) != 0;
  for (uint64_t attribute = 0, form = 0; ok && next_attribute(&shape, &attribute, &form);) {
    ok = read_attribute(unit, span, attribute, form, entry);
  }
  return ok;
}

/* Takes the next unit off `units`, and returns its entries. */
static dwarf_span open_unit(dwarf_unit *unit, dwarf_span *units) {
  dwarf_span span = *units;
  uint64_t size = dwarf_number(&span, 4);
  unit->whole.at = units->at;
  *units = span_from(span, size);
  unit->whole.end = span.end = units->at;
  uint64_t version = dwarf_number(&span, 2);
  bool plain = version == 4 || (version == 5 && dwarf_number(&span, 1) == 1);
  unit->address_size = version == 5 ? (size_t)dwarf_number(&span, 1) : 0;
  dwarf_span shape = span_from(unit->file.abbreviations, dwarf_number(&span, 4));
  unit->address_size = version == 4 ? (size_t)dwarf_number(&span, 1) : unit->address_size;
  memset(unit->shapes, 0, sizeof unit->shapes);
  for (uint64_t code = 0; (code = dwarf_number(&shape, 0)) != 0 && code < MOST_SHAPES;) {
    unit->shapes[code] = shape.at;
    dwarf_number(&shape, 0);
    dwarf_number(&shape, 1);
    for (uint64_t attribute = 0, form = 0; next_attribute(&shape, &attribute, &form);) {
    }
  }
  return plain ? span : span_from(span, size);
}

/* `span` is at the marker's first child. */
static void read_fields(dwarf_unit *unit, dwarf_span span, fk_strings *names) {
  dwarf_entry entry = {0};
  for (size_t i = 0; i < MOST_TYPE_LINKS && entry.tag != TAG_MEMBER; i++) {
    read_entry(unit, &span, &entry);
  }
  for (size_t i = 0; i < MOST_TYPE_LINKS && entry.type != 0; i++) {
    span = span_from(unit->whole, entry.type);
    read_entry(unit, &span, &entry);
  }
  size_t depth = (entry.tag == TAG_STRUCT || entry.tag == TAG_CLASS) && entry.has_children;
  while (depth > 0 && read_entry(unit, &span, &entry)) {
    if (depth == 1 && entry.tag == TAG_MEMBER && !entry.is_declaration && entry.name[0] != '\0') {
      fk_strings_printf(names, FK_FIELD_MARK "%s", entry.name);
    }
    depth = depth + entry.has_children - (entry.tag == 0);
  }
}

/* Two local types of one name may share a number. Then neither gets names. */
static void find_fields(const dwarf_file *file, int number, fk_strings *names) {
  static dwarf_unit unit;
  char marker[64];
  size_t found = 0;
  dwarf_entry entry;
  snprintf(marker, sizeof marker, "fk_private_marker<%d,", number);
  unit.file = *file;
  for (dwarf_span units = file->units; found == 0 && units.at < units.end;) {
    for (dwarf_span span = open_unit(&unit, &units); read_entry(&unit, &span, &entry);) {
      if (entry.tag == TAG_STRUCT && entry.has_children && fk_starts_with(entry.name, marker) &&
          found++ == 0) {
        read_fields(&unit, span, names);
      }
    }
  }
  if (found > 1) {
    fk_strings_free(names);
  }
}

static dwarf_span find_section(const uint8_t *image, size_t size, const char *name) {
  const ElfW(Ehdr) *header = (const void *)image;
  const ElfW(Shdr) *sections = (const void *)(image + header->e_shoff);
  bool whole = header->e_shoff + header->e_shnum * sizeof *sections <= size &&
               header->e_shstrndx < header->e_shnum;
  for (const ElfW(Shdr) *section = sections; whole && section < sections + header->e_shnum;
       section++) {
    const uint8_t *its = image + sections[header->e_shstrndx].sh_offset + section->sh_name;
    if (fk_equal((const char *)its, name) && (section->sh_flags & SHF_COMPRESSED) == 0 &&
        section->sh_offset + section->sh_size <= size) {
      return (dwarf_span){image + section->sh_offset,
                          image + section->sh_offset + section->sh_size};
    }
  }
  return (dwarf_span){image, image};
}

static void read_own_fields(int number, fk_strings *names) {
  FILE *own = fopen("/proc/self/exe", "rb");
  struct stat status;
  size_t size = own != NULL && fstat(fileno(own), &status) == 0 ? (size_t)status.st_size : 0;
  void *image = size > 0 ? mmap(NULL, size, PROT_READ, MAP_PRIVATE, fileno(own), 0) : MAP_FAILED;
  if (image != MAP_FAILED) {
    dwarf_file file = {
        find_section(image, size, ".debug_info"), find_section(image, size, ".debug_abbrev"),
        find_section(image, size, ".debug_str"), find_section(image, size, ".debug_str_offsets")};
    find_fields(&file, number, names);
    munmap(image, size);
  }
  if (own != NULL) {
    fclose(own);
  }
}
#else
static void read_own_fields(int number, fk_strings *names) {
  (void)number;
  (void)names;
}
#endif

const char *const *fk_private_field_names(int number, size_t count) {
  fk_strings names = {NULL, 0, 0};
  read_own_fields(number, &names);
  bool usable = names.count == count;
  for (size_t i = 0; i < names.count; i++) {
    usable = usable && fk_is_draw_name(names.items[i]);
  }
  if (!usable) {
    fk_strings_free(&names);
  }
  return (const char *const *)names.items;
}
