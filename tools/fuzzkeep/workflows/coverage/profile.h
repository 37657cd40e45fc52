/* What the inputs of some targets have reached, as llvm-cov reports it. */
#ifndef FUZZKEEP_WORKFLOWS_COVERAGE_PROFILE_H
#define FUZZKEEP_WORKFLOWS_COVERAGE_PROFILE_H

#include "workflows/coverage/measure.h"

/* Set the first two members, and the rest to zero. */
typedef struct fk_profile {
  fk_session *session;
  const char *exclude; /* a regular expression for paths, or NULL */
  char *clang;
  fk_strings objects;
  fk_strings parts; /* one file for each target */
} fk_profile;

/* Adds what has run so far. */
bool fk_profile_add(fk_profile *profile, const fk_coverage_runner *coverage, fk_error *error);
/* Adds all that another has. */
void fk_profile_join(fk_profile *profile, const fk_profile *other);

/* Runs llvm-cov. `cov` has the arguments that follow its verb and format. */
bool fk_profile_report(const fk_profile *profile, const char *verb, const char *format,
                       fk_command *cov, fk_error *error);
/* The one item of "data" in its JSON export, or NULL. */
json_t *fk_profile_export(const fk_profile *profile, fk_error *error);

void fk_profile_free(fk_profile *profile);
#define FK_PROFILE(name, ...)                                                                      \
  __attribute__((cleanup(fk_profile_free))) fk_profile name = {__VA_ARGS__}

#endif
