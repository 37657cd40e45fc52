/* Writes fuzz targets in the layout that OSS-Fuzz and ClusterFuzz run.
 *
 * An executable takes its sanitizer options from <name>.options, and ASAN_OPTIONS and the like win
 * over them. Paths that are given to libFuzzer count from where it was started. Under
 * LIB_FUZZING_ENGINE, which is a flag or an archive, $CXX links each harness with the engine last.
 * One call refuses two targets with different DATA at one path. FK_SEEDs become files by running
 * the harness of the normal build. */
#ifndef FUZZKEEP_WORKFLOWS_BUNDLE_BUNDLE_H
#define FUZZKEEP_WORKFLOWS_BUNDLE_BUNDLE_H

#include "workflows/session/session.h"

/* Builds the session's targets, as the OSS-Fuzz variables say if LIB_FUZZING_ENGINE is set, and
 * writes them to `folder`. It replaces each target's own files there and removes no others. */
bool fk_bundle(fk_session *session, const char *folder, fk_error *error);

/* bundle_options.c: writes <stem>.options, and the files of suppressions that it names. */
bool fk_write_bundle_options(fk_session_target *target, const char *stem, fk_error *error);

#endif
