#include "instrument/commons.h"
#include "instrument/symbols.h"

#include <stdio.h>
#include <string.h>

/* gcc defines this for each global. ASan reports two globals that share one. */
#define INDICATOR "__odr_asan."

typedef struct weakening {
  const fk_strings *names;
  char own_prefix[sizeof INDICATOR];
} weakening;

static void add_if_common(const fk_symbol *symbol, void *names) {
  if (symbol->section == SHN_COMMON && !fk_starts_with(symbol->name, "___asan_")) {
    fk_strings_add(names, symbol->name);
  }
}

void fk_find_commons(const char *object, bool clang, fk_strings *names, fk_strings *arguments) {
  fk_visit_symbols(object, false, add_if_common, names);
  if (names->count > 0) {
    fk_strings_add(arguments, "-fno-common");
  }
  if (names->count > 0 && clang) {
    fk_strings_add_many(arguments, "-fno-sanitize-address-use-odr-indicator", "-mllvm",
                        "-asan-use-private-alias=1", NULL);
  }
}

static void weaken(const fk_symbol *symbol, void *context) {
  const weakening *self = context;
  bool indicator = fk_starts_with(symbol->name, INDICATOR);
  if (ELF32_ST_BIND(*symbol->info) == STB_GLOBAL &&
      fk_strings_has(self->names, symbol->name + (indicator ? strlen(INDICATOR) : 0))) {
    *symbol->info = (unsigned char)ELF32_ST_INFO(STB_WEAK, ELF32_ST_TYPE(*symbol->info));
    memcpy(symbol->name, self->own_prefix, indicator ? strlen(INDICATOR) : 0);
  }
}

void fk_weaken_commons(const char *object, const fk_strings *names) {
  weakening self = {names, ""};
  uint32_t hash = 0;
  for (const char *at = object; *at != '\0'; at++) {
    hash = hash * 31 + (uint8_t)*at;
  }
  snprintf(self.own_prefix, sizeof self.own_prefix, "__%08x.", (unsigned)hash);
  fk_visit_symbols(object, true, weaken, &self);
}
