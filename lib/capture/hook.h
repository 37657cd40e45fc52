/* Sees the arguments of every function in the flavor `capture`. Each module has a copy of its own.
 *
 * Unoptimized code calls the hook while the arguments are still in their registers, so they are
 * the hook's arguments too. A *place* is one of those, or one of the first words that it points to,
 * as in a std::string. Which place has the input is found by running the harness on a probe. */
#ifndef FUZZKEEP_CAPTURE_HOOK_H
#define FUZZKEEP_CAPTURE_HOOK_H

#include "capture/protocol.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#pragma GCC visibility push(hidden)

enum {
  FK_ARGUMENTS = 6,
  FK_PLACES_OF_ONE = 5 /* the argument, and four words */
};

void __cyg_profile_func_enter_bare(uintptr_t a, uintptr_t b, uintptr_t c, uintptr_t d, uintptr_t e,
                                   uintptr_t f);

/* memory.c */

typedef struct fk_symbol {
  const char *name;
  uintptr_t start;
  uintptr_t size;
} fk_symbol;

/* Finds a function of this module by `name`, or if that is NULL, by an address in it. */
bool fk_find_symbol(const char *name, uintptr_t address, fk_symbol *found);
/* Copies from an address that may be none. Returns how many bytes could be read. */
size_t fk_peek(uintptr_t address, void *to, size_t size);
/* 0 if it cannot be read. */
uintptr_t fk_value_at(const uintptr_t *arguments, unsigned place);
/* Reads the start of a regular file. Returns the size of that, or 0. */
size_t fk_peek_file(const char *path, void *to, size_t size);

/* probe.c */

/* Returns whether the folder has a probe. */
bool fk_begin_probing(const char *folder);
void fk_probe_call(uintptr_t function, const uintptr_t *arguments);
/* The hook calls this whenever it is entered from fk_probe_call(). */
void fk_count_arguments(const void *frame);

#pragma GCC visibility pop

#endif
