/* The symbols of an ELF file for this machine, 32-bit or 64-bit, or of an archive of such files. */
#ifndef FUZZKEEP_INSTRUMENT_SYMBOLS_H
#define FUZZKEEP_INSTRUMENT_SYMBOLS_H

#include <elf.h>
#include <stdbool.h>
#include <stddef.h>

typedef struct fk_symbol {
  char *name;
  unsigned binding; /* STB_GLOBAL and the like */
  unsigned section; /* or SHN_UNDEF or SHN_COMMON */
  size_t size;
} fk_symbol;

typedef void fk_symbol_visitor(fk_symbol *symbol, void *context);

/* Calls `visit` for each symbol. With `edit`, its changes to the binding, the size and the letters
 * of the name go to the file. A file that is missing or of another kind has no symbols. */
void fk_visit_symbols(const char *path, bool edit, fk_symbol_visitor *visit, void *context);

#endif
