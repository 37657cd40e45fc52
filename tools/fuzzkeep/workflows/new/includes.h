/* Which of a library's public headers a harness includes, and in what order. */
#ifndef FUZZKEEP_WORKFLOWS_NEW_INCLUDES_H
#define FUZZKEEP_WORKFLOWS_NEW_INCLUDES_H

#include "workflows/new/library.h"

/* Sets the library's `earlier` by the sources that the project compiles. `commands` is from
 * fk_commands_by_target(). */
void fk_read_include_order(fk_library *library, json_t *commands);
/* Adds the paths of the headers that are to come before this one, and then its own. */
void fk_add_in_order(const fk_library *library, const char *header, fk_strings *paths);

/* The header to include for what the header at `path` declares, as a harness writes it. The caller
 * frees it. */
char *fk_library_include(const fk_library *library, const char *path);
/* Adds what a harness includes for the `paths`, as it writes them. */
void fk_library_add_includes(const fk_library *library, const fk_strings *paths,
                             fk_strings *includes);

#endif
