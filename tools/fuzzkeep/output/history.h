/* The history of a result's targets, as a part of an HTML page. */
#ifndef FUZZKEEP_OUTPUT_HISTORY_H
#define FUZZKEEP_OUTPUT_HISTORY_H

#include "core/result.h"
#include "store/project.h"

/* Appends which of them have stopped growing, and plots for each. It needs no other file. */
void fk_render_history(fk_bytes *out, const fk_result *result, const fk_project *project);

#endif
