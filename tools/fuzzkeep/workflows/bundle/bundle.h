/* Writes fuzz targets in the layout that OSS-Fuzz and ClusterFuzz run. */
#ifndef FUZZKEEP_WORKFLOWS_BUNDLE_BUNDLE_H
#define FUZZKEEP_WORKFLOWS_BUNDLE_BUNDLE_H

#include "workflows/session/session.h"

/* Builds the session's targets, as the OSS-Fuzz variables say if LIB_FUZZING_ENGINE is set, and
 * writes them to `folder`. It replaces each target's own files there and removes no others. */
bool fk_bundle(fk_session *session, const char *folder, fk_error *error);

/* bundle_options.c: writes <stem>.options, and the files of suppressions that it names. */
bool fk_write_bundle_options(fk_session_target *target, const char *stem, fk_error *error);

#endif
