/* A result's blockers and unreached functions, for people. */
#ifndef FUZZKEEP_OUTPUT_EXPLANATION_H
#define FUZZKEEP_OUTPUT_EXPLANATION_H

#include "core/result.h"
#include "store/project.h"

/* Names stay mangled if the program `demangler` cannot run. */
void fk_demangle_explanation(fk_result *result, const char *demangler);

/* Appends a few lines for each of the worst blockers. */
void fk_describe_blockers(const fk_target_result *target, fk_strings *lines);
void fk_print_explanation(const fk_result *result);

/* Adds them to the index of llvm-cov's report in `folder`, which then opens with the history.
 */
bool fk_add_explanation_to_html(const char *folder, const fk_result *result,
                                const fk_project *project, fk_error *error);

#endif
