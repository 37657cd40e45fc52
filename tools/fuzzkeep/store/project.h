/* A configured build tree, as its manifest describes it. */
#ifndef FUZZKEEP_STORE_PROJECT_H
#define FUZZKEEP_STORE_PROJECT_H

#include "target/manifest.h"

typedef struct fk_project {
  char *root; /* FuzzKeep's own folder */
  char *source;
  char *build;
  char *cmake;
  char *ctest;
  char *generator;
  char *cache;            /* holds a folder of generated inputs for each target */
  char *flavor;           /* how the tree itself is instrumented, or "" */
  char *engine;           /* FUZZKEEP_ENGINE, in lower case */
  char *foreign;          /* "TRUE" in a cross build */
  fk_strings extra_flags; /* FUZZKEEP_EXTRA_FLAGS; an item may hold several */
  fk_strings configs;
  fk_strings targets; /* as they are declared */
  fk_strings suites;  /* those of them with ALL_PROPERTIES */

  char *config; /* the one in use */
} fk_project;

/* `config` is NULL or "" for the tree's first. Free the project even after an error. */
bool fk_project_load(fk_project *project, const char *build, const char *config, fk_error *error);
void fk_project_free(fk_project *project);

/* Appends the targets that match any of the names or globs; all of them if there are none. A suite
 * stands for the properties that its harness was last built with, or for itself if there are none.
 */
bool fk_project_select(const fk_project *project, const fk_strings *patterns, fk_strings *names,
                       fk_error *error);

/* The name in the add_fuzz_target() call that a target comes from. The caller frees it. */
char *fk_project_declared_name(const fk_project *project, const char *name);

/* Fills a zeroed target. A suite is filled in too, but is an error. Free it with fk_manifest_free()
 * even after an error. */
bool fk_project_load_target(const fk_project *project, const char *name, fk_target *target,
                            fk_error *error);

/* Appends the properties in the harness of `target` that no target of the project runs. */
void fk_forgotten_properties(const fk_project *project, const fk_target *target, fk_strings *names);

/* A path below <build>/_fuzzkeep. The caller frees it. */
char *fk_project_path(const fk_project *project, const char *format, ...) FK_PRINTF(2, 3);
/* Whether an instrumented tree of that flavor has been begun. */
bool fk_project_has_tree(const fk_project *project, const char *flavor);

/* The commit that the source tree is at, or NULL. The caller frees it. */
char *fk_project_commit(const fk_project *project);

#endif
