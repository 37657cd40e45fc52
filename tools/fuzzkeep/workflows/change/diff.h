/* What has changed in the working tree since a commit. */
#ifndef FUZZKEEP_WORKFLOWS_CHANGE_DIFF_H
#define FUZZKEEP_WORKFLOWS_CHANGE_DIFF_H

#include "store/json.h"

/* Absolute paths. All zero is empty. */
typedef struct fk_changed_files {
  const char *top;
  fk_strings paths;
} fk_changed_files;

/* Lists each file that was edited, added or removed, committed or not, and each submodule with a
 * change. Leaves out what git ignores, build trees, and the files in `ignored`. */
bool fk_list_changed_files(const char *top, const char *base, const fk_strings *ignored,
                           fk_changed_files *files, fk_error *error);

/* Returns the set of the new and edited lines of one of those files, each as a decimal number. A
 * line that follows removed ones is there too, with the value false. */
json_t *fk_changed_lines(const char *top, const char *base, const char *path, fk_error *error);

#endif
