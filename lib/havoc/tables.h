/* Observes what the code reads from its tables. A scanner that looks up its next state has no
 * branch that shows its progress, but it reads a value that it has not read before.
 *
 * A table lies in a module's own data, and does not change. A place in the code that reads
 * anything else there is left out from then on. Only the build with ASan has the hooks, and only
 * the first eight modules that are loaded from the start count. */
#ifndef FUZZKEEP_HAVOC_TABLES_H
#define FUZZKEEP_HAVOC_TABLES_H

#include <stddef.h>
#include <stdint.h>

enum {
  FK_TABLE_VALUES = 1 << 16
};

/* Call once in the process that runs the inputs. */
void fk_tables_prepare(void);

/* Gives a number below FK_TABLE_VALUES for each pair of place and value since the last call.
 * Returns how many there are. */
size_t fk_take_table_values(const uint16_t **values);

/* For intercept/load_hooks.c. `width` is 1, 2, 4 or 8. */
void fk_note_load(const void *address, size_t width, const void *caller);

#endif
