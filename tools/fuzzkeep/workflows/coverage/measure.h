/* Runs a target's inputs in the coverage build, each in a process of its own. So an input is
 * measured as CTest runs it, and one that crashes costs only its own coverage. */
#ifndef FUZZKEEP_WORKFLOWS_COVERAGE_MEASURE_H
#define FUZZKEEP_WORKFLOWS_COVERAGE_MEASURE_H

#include "engines/features.h"
#include "workflows/session/session.h"

typedef enum fk_measure {
  FK_MEASURE_EDGES,   /* of each input, into its sample */
  FK_MEASURE_PROFILE, /* of all that pass, summed in raw profiles in `folder` */
  FK_MEASURE_BOTH
} fk_measure;

/* Must not move once it is open. */
typedef struct fk_coverage_runner {
  fk_session_target *target;
  fk_instrumented tree;
  fk_target harness; /* the target in the coverage build */
  fk_runner runner;
  fk_feature_reader edges;

  fk_measure measure;
  unsigned inject; /* the kinds of call that it can make fail, under FK_MEASURE_PROFILE */
  char *folder;
} fk_coverage_runner;

/* Each of these returns whether the work may go on; if not, the target has its verdict. */

/* Brings the coverage build up to date. Close the coverage even after an error. */
bool fk_coverage_open(fk_coverage_runner *coverage, fk_session_target *target, fk_measure measure);
/* Adds the edges of the empty input, and of those `paths` that pass, to `reached`. */
bool fk_coverage_reach(fk_coverage_runner *coverage, const fk_strings *paths, fk_edges *reached);
/* Adds a sample for each path, with only the edges that are not `known`. */
bool fk_coverage_sample(fk_coverage_runner *coverage, const fk_strings *paths,
                        const fk_edges *known, fk_samples *samples);
/* The same for enough of the paths to reach all that they do together, and for those that fail.
 * Earlier paths are preferred. Under FK_SHARED they are looked for in shared processes, and in
 * forks only if that reaches more than they do alone. A branch that only the first input of a
 * process can take may then be missed. */
bool fk_coverage_sample_enough(fk_coverage_runner *coverage, const fk_strings *paths,
                               const fk_edges *known, fk_mode mode, fk_samples *samples);

/* Runs those that passed again, with their calls made to fail. A run that fails adds nothing. */
bool fk_coverage_inject(fk_coverage_runner *coverage, const fk_samples *samples);

/* Fills an empty list with the harness, its shared libraries, and the objects of its static ones.
 */
bool fk_coverage_files(const fk_coverage_runner *coverage, fk_strings *files, fk_error *error);

/* The path of a tool of the LLVM that `clang` is from. The caller frees it. */
char *fk_clang_tool(const char *clang, const char *name);

void fk_coverage_close(fk_coverage_runner *coverage);

#endif
