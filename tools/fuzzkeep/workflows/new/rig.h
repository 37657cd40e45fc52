/* Compiles, links and runs drafts, and keeps the dangerous ones from running. */
#ifndef FUZZKEEP_WORKFLOWS_NEW_RIG_H
#define FUZZKEEP_WORKFLOWS_NEW_RIG_H

#include "workflows/new/trial.h"

bool fk_rig_open(fk_rig *rig);
void fk_rig_close(fk_rig *rig);
/* Whether it has had no error and no interrupt. */
bool fk_rig_works(const fk_rig *rig);

/* Compiles `source` for the library, and adds the object to `graph`. `output` gets clang's
 * messages. */
bool fk_rig_compile(fk_rig *rig, const fk_library *library, json_t *graph, const char *source,
                    const char *object, const fk_strings *flags, fk_bytes *output);
/* Links the driver with `words`, and adds the symbols that are not defined to the set `missing`. */
bool fk_rig_link(fk_rig *rig, const fk_strings *words, json_t *missing, fk_bytes *output);
/* The first of the project's libraries that defines one of the symbols which none of the `linked`
 * has, or NULL. A library may leave it to its users to link another, such as its layer for the
 * system. */
const fk_library *fk_find_definer(const fk_rig *rig, json_t *missing, const fk_strings *linked);
/* The set of the symbols that the trial's function leads to. */
json_t *fk_reached_by(const json_t *graph, const fk_trial *trial);
/* The bytes of code in a node of a call graph; 0 for the C++ library's. */
size_t fk_own_size(const json_t *node);
/* The bytes of code that the symbol leads to, but for those in the set `reached`. */
size_t fk_size_beyond(const json_t *graph, const char *symbol, const json_t *reached);
/* Refuses the trial if one of those symbols is missing or dangerous, and sets its `code_size`. */
void fk_rig_screen(const json_t *graph, const json_t *missing, fk_trial *trial);
/* Runs those of the trials that have no grade yet, in what was linked last. A `thorough` one gets
 * all samples, and must be the only one. */
void fk_rig_run(fk_rig *rig, fk_trial *const *trials, size_t count, unsigned search_ms,
                bool thorough);

/* Why what leads to these symbols must not be tried, or NULL. */
const char *fk_danger_of(const json_t *reached);

#endif
