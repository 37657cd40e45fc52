#include "instrument/operators.h"
#include "instrument/symbols.h"

#include <string.h>

/* Adds the macro by which operators.cpp knows the form, if the symbol is a replaceable one. */
static void add_form(const char *symbol, fk_strings *macros) {
  static const char *const operators[][2] = {
      {"_Znw", "NEW"}, {"_Zna", "NEW_ARRAY"}, {"_ZdlPv", "DELETE"}, {"_ZdaPv", "DELETE_ARRAY"}};
  static const char *const parameters[][2] = {
      {"", ""},
      {"RKSt9nothrow_t", "_NOTHROW"},
      {"St11align_val_t", "_ALIGNED"},
      {"St11align_val_tRKSt9nothrow_t", "_ALIGNED_NOTHROW"}};
  for (size_t i = 0; i < FK_COUNT(operators); i++) {
    const char *rest =
        fk_starts_with(symbol, operators[i][0]) ? symbol + strlen(operators[i][0]) : "?";
    bool has_size = *rest == 'm' || *rest == 'j';
    for (size_t k = 0; k < FK_COUNT(parameters); k++) {
      if (fk_equal(rest + has_size, parameters[k][0])) {
        fk_strings_printf(macros, "-DHAS_%s%s%s", operators[i][1],
                          has_size && operators[i][1][0] == 'D' ? "_SIZED" : "", parameters[k][1]);
        fk_strings_add_once(macros, k < 2 ? "-DREPLACES_PLAIN" : "-DREPLACES_ALIGNED");
      }
    }
  }
}

/* The runtime's own are weak, or in a shared library. */
static void add_if_replaced(fk_symbol *symbol, void *macros) {
  if (symbol->section != SHN_UNDEF && symbol->binding == STB_GLOBAL) {
    add_form(symbol->name, macros);
  }
}

bool fk_complete_operators(const char *executable, fk_strings *arguments) {
  FK_STRINGS(macros);
  fk_visit_symbols(executable, false, add_if_replaced, &macros);
  if (macros.count > 0) {
    fk_strings_add_all(arguments, &macros);
    fk_strings_add_many(arguments, "-w", "-g0", "-std=gnu++17", "-fexceptions", "-xc++", NULL);
    fk_strings_printf(arguments, "%spp", __FILE__);
  }
  return macros.count > 0;
}
