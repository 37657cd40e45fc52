#include "instrument/commons.h"
#include "instrument/flags.h"
#include "instrument/symbols.h"
#include "support/read.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* gcc defines this for each global. ASan reports two globals that share one. */
#define INDICATOR "__odr_asan."

enum {
  MAX_REGISTER = 256 * 1024 * 1024
};

typedef struct weakening {
  const fk_strings *commons;
  char own_prefix[sizeof INDICATOR];
} weakening;

/* What the inputs of a link say about one global. */
typedef struct global {
  size_t smallest; /* of its weak definitions */
  size_t largest;
  bool has_value;
  bool has_value_in_archive;
} global;

typedef struct merging {
  fk_strings names; /* sorted */
  global *globals;  /* one for each name */
  bool in_archive;
} merging;

static void write_file(const char *path, int flags, const fk_bytes *text) {
  int file = open(path, O_WRONLY | O_CREAT | O_CLOEXEC | flags, 0666);
  if (write(file, text->data, text->size) != (ssize_t)text->size) {
    perror(path);
    exit(EXIT_FAILURE);
  }
  close(file);
}

static void add_if_common(fk_symbol *symbol, void *commons) {
  if (symbol->section == SHN_COMMON && !fk_starts_with(symbol->name, "___asan_")) {
    fk_strings_printf(commons, "%s %zu", symbol->name, symbol->size);
  }
}

void fk_find_commons(const char *object, bool clang, fk_strings *commons, fk_strings *arguments) {
  fk_visit_symbols(object, false, add_if_common, commons);
  if (commons->count > 0 && clang) {
    fk_strings_add_many(arguments, "-fno-common", "-fno-sanitize-address-use-odr-indicator",
                        "-mllvm", "-asan-use-private-alias=1", NULL);
  } else if (commons->count > 0) { /* gcc names its own copy of a global that another may replace */
    fk_strings_add_many(arguments, "-fno-common", "-fPIC", NULL);
  }
}

static void weaken(fk_symbol *symbol, void *context) {
  const weakening *self = context;
  bool indicator = fk_starts_with(symbol->name, INDICATOR);
  FK_AUTO char *start = fk_format("%s ", symbol->name + (indicator ? strlen(INDICATOR) : 0));
  const char *size = symbol->binding == STB_GLOBAL ? fk_strings_value(self->commons, start) : NULL;
  if (size == NULL) {
    return;
  }
  symbol->binding = STB_WEAK;
  if (indicator) {
    memcpy(symbol->name, self->own_prefix, sizeof INDICATOR - 1);
  } else {
    symbol->size = strtoul(size, NULL, 10); /* clang has counted the red zone */
  }
}

void fk_weaken_commons(const char *object, const fk_strings *commons, const char *register_file) {
  weakening self = {commons, ""};
  uint32_t hash = 0;
  for (const char *at = object; *at != '\0'; at++) {
    hash = hash * 31 + (uint8_t)*at;
  }
  snprintf(self.own_prefix, sizeof self.own_prefix, "__%08x.", (unsigned)hash);
  fk_visit_symbols(object, true, weaken, &self);
  FK_BYTES(names);
  for (size_t i = 0; i < commons->count; i++) {
    fk_bytes_printf(&names, "%.*s\n", (int)strcspn(commons->items[i], " "), commons->items[i]);
  }
  write_file(register_file, O_APPEND, &names);
}

static int compare_name(const void *name, const void *item) {
  return strcmp(name, *(char *const *)item);
}

static void note_definition(fk_symbol *symbol, void *context) {
  merging *self = context;
  char **name = symbol->binding != STB_LOCAL && symbol->section != SHN_UNDEF
                    ? bsearch(symbol->name, self->names.items, self->names.count,
                              sizeof *self->names.items, compare_name)
                    : NULL;
  if (name == NULL) {
    return;
  }
  global *known = &self->globals[name - self->names.items];
  if (symbol->binding == STB_WEAK) {
    known->smallest = known->largest > 0 ? FK_MIN(known->smallest, symbol->size) : symbol->size;
    known->largest = FK_MAX(known->largest, symbol->size);
  } else if (symbol->section != SHN_COMMON) {
    known->has_value = true;
    known->has_value_in_archive = known->has_value_in_archive || self->in_archive;
  }
}

/* The source is C and C++, because either driver may link. */
static void write_definitions(const merging *self, fk_bytes *source) {
  for (size_t i = 0; i < self->names.count; i++) {
    const global *each = &self->globals[i];
    if (each->largest > 0 && each->has_value_in_archive) {
      fk_bytes_printf(source, "__asm__(\".comm %s,%zu\");\n", self->names.items[i], each->smallest);
    } else if (each->smallest != each->largest && !each->has_value) {
      fk_bytes_printf(source,
                      "__attribute__((aligned(32))) char g%zu[%zu] __asm__(\"%s\") = {0};\n", i,
                      each->largest, self->names.items[i]);
    }
  }
}

static bool is_input(const char *argument) {
  return argument[0] != '-' && (fk_ends_with(argument, ".o") || fk_ends_with(argument, ".a"));
}

/* An archive is searched only for the symbols of what comes before it. */
static void add_first_input(fk_strings *arguments, const char *source) {
  fk_strings longer = {0};
  for (size_t i = 0; i < arguments->count; i++) {
    if (longer.count == i && is_input(arguments->items[i])) {
      fk_strings_add_many(&longer, "-w", "-fPIC", source, NULL);
    }
    fk_strings_add(&longer, arguments->items[i]);
  }
  fk_strings_free(arguments);
  *arguments = longer;
}

void fk_merge_commons(const char *output, const char *register_file, fk_strings *arguments) {
  FK_BYTES(text);
  fk_error error;
  if (!fk_read_file(register_file, MAX_REGISTER, &text, &error) || text.size == 0) {
    return;
  }
  merging self = {0};
  fk_split_words(text.data, &self.names);
  fk_strings_sort(&self.names);
  self.globals = fk_alloc(self.names.count * sizeof *self.globals);
  for (size_t i = 0; i < arguments->count; i++) {
    self.in_archive = fk_ends_with(arguments->items[i], ".a");
    if (is_input(arguments->items[i])) {
      fk_visit_symbols(arguments->items[i], false, note_definition, &self);
    }
  }
  FK_BYTES(source);
  write_definitions(&self, &source);
  if (source.size > 0) {
    FK_AUTO char *path = fk_format("%s.commons.c", output);
    write_file(path, O_TRUNC, &source);
    add_first_input(arguments, path);
  }
  free(self.globals);
  fk_strings_free(&self.names);
}
