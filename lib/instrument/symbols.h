/* The symbol table of an ELF file for this machine, in its 32-bit or 64-bit form. */
#ifndef FUZZKEEP_INSTRUMENT_SYMBOLS_H
#define FUZZKEEP_INSTRUMENT_SYMBOLS_H

#include <elf.h>
#include <stdbool.h>

typedef struct fk_symbol {
  char *name;
  unsigned char *info; /* its binding and type, for ELF32_ST_BIND() and the like */
  unsigned section;
} fk_symbol;

/* Calls `visit` for each symbol. With `edit`, what it writes through the pointers goes to the file.
 * A file that is missing or is no ELF file has no symbols. */
void fk_visit_symbols(const char *path, bool edit,
                      void (*visit)(const fk_symbol *symbol, void *context), void *context);

#endif
