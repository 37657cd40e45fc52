/* Finds the inputs in what a user gives to `import`: files, folders, zip archives, and the output
 * folders of AFL++. core/listing.h has the limits.
 *
 * Of AFL++, the inputs are `queue`, `hangs` and `crashes` of each instance. An archive inside a
 * folder or another archive is one input. An unreadable file, a malformed Go file, and an archive
 * with a link, a name twice or a path that leads out of it are refused. */
#ifndef FUZZKEEP_WORKFLOWS_CORPUS_SOURCES_H
#define FUZZKEEP_WORKFLOWS_CORPUS_SOURCES_H

#include "core/listing.h"

typedef struct fk_source_file {
  char *path;
  char *label;        /* how the user knows it; ends in its name */
  const char *prefix; /* of a regression's name, if its name or place says that it failed once */
  bool is_go;         /* a well-formed corpus file of Go's */
} fk_source_file;

/* Set the first group of members, and zero the rest. */
typedef struct fk_sources {
  const char *cmake;
  const char *scratch; /* archives are unpacked below this folder, which freeing removes */
  bool raw;            /* archives and Go files are inputs like any other */

  fk_source_file *files;
  size_t count;
  fk_import_load load;
} fk_sources;

/* Adds the inputs at `path`. It is an error if there is none, or one cannot be read. */
bool fk_sources_add(fk_sources *sources, const char *path, fk_error *error);
void fk_sources_free(fk_sources *sources);

#endif
