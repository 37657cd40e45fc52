/* The CMake lines that declare a candidate's target. */
#ifndef FUZZKEEP_WORKFLOWS_NEW_LINES_H
#define FUZZKEEP_WORKFLOWS_NEW_LINES_H

#include "workflows/new/candidates.h"

/* The caller frees it. */
char *fk_target_name(const fk_candidate *candidate);

/* Appends the fewest of the folders in `all` that the sources need beyond the library's own. */
void fk_find_folders(const fk_library *library, const fk_strings *all, const fk_strings *sources,
                     fk_strings *needed);

/* `library` is the candidate's, for the language of the sources. */
void fk_print_lines(const fk_candidates *candidates, const fk_candidate *candidate,
                    const fk_library *library, const fk_strings *sources, const fk_strings *folders,
                    fk_bytes *lines);

#endif
