/* The CMake lines that declare a candidate's target. */
#ifndef FUZZKEEP_WORKFLOWS_NEW_LINES_H
#define FUZZKEEP_WORKFLOWS_NEW_LINES_H

#include "workflows/new/candidates.h"

/* The caller frees it. */
char *fk_target_name(const fk_candidate *candidate);

/* Appends the fewest of the folders in `all` that the sources need beyond the library's own. */
void fk_find_folders(const fk_library *library, const fk_strings *all, const fk_strings *sources,
                     fk_strings *needed);

typedef struct fk_lines {
  const fk_repository *repository;
  const fk_candidate *candidate;
  const fk_library *library; /* the candidate's, for the language of the sources */
  fk_strings sources;
  fk_strings folders;
  fk_strings seeds;
  bool needs_math;       /* which a trial gets with its sanitizers */
  bool needs_quiet;      /* a trial is built without the project's warnings */
  bool needs_exceptions; /* the project may switch them off only for its own compiler */
  bool is_refused;       /* by the user's own build, and taken back */
} fk_lines;

void fk_lines_free(fk_lines *lines);
/* The caller frees it. */
char *fk_print_lines(const fk_lines *self);

#endif
