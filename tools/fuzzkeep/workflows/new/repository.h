/* The files of the project's source tree. Any of them may be a sample of its input. */
#ifndef FUZZKEEP_WORKFLOWS_NEW_REPOSITORY_H
#define FUZZKEEP_WORKFLOWS_NEW_REPOSITORY_H

#include "store/project.h"

#define FK_BUNDLED_FOLDERS "third thirdparty extern* vendor* deps"

/* All zero is empty. The paths are real ones. */
typedef struct fk_repository {
  char *source;
  fk_strings code;     /* in C or C++, with headers */
  fk_strings examples; /* that, and the README of the root */
  fk_strings dictionaries;
  fk_strings samples; /* in such an order that the first few are of all kinds */
} fk_repository;

/* Leaves out hidden folders, build trees, corpora with regressions, and FuzzKeep itself. */
void fk_repository_read(fk_repository *repository, const fk_project *project);
void fk_repository_free(fk_repository *repository);

/* Whether the name is that of something that builds or describes a project. */
bool fk_is_project_file(const char *path);

#endif
