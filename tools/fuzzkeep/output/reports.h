/* A result, for people and for machines. */
#ifndef FUZZKEEP_OUTPUT_REPORTS_H
#define FUZZKEEP_OUTPUT_REPORTS_H

#include "core/result.h"

/* Each appends a whole document to `out`. */
void fk_render_json(fk_bytes *out, const fk_result *result);
void fk_render_junit(fk_bytes *out, const fk_result *result);
void fk_render_markdown(fk_bytes *out, const fk_result *result);
void fk_render_sarif(fk_bytes *out, const fk_result *result);

/* As one line of text in XML or HTML. */
void fk_add_xml_text(fk_bytes *out, const char *text);
/* Percent-encoded, so it is also safe in an attribute. */
void fk_add_url_path(fk_bytes *out, const char *path);

/* groups.c: appends the findings by faulty line. Bugs that are fixed are only counted, unless
 * `all`. */
void fk_describe_groups(const fk_target_result *target, bool all, fk_strings *lines);

/* summary.c */

/* Appends the lines that describe a finding: a headline, and then indented details. */
void fk_describe_finding(const fk_finding *finding, fk_strings *lines);
/* Appends the lines that say how much a verdict covers, and which bugs it is about. */
void fk_describe_scope(const fk_target_result *target, fk_strings *lines);
/* Unless `fails`, it is not known yet whether the finding fails the run. */
void fk_print_finding(const char *target, const fk_finding *finding, bool fails);
/* Prints a line for each target and step, and last the VERDICT line. */
void fk_print_summary(const fk_result *result);

#endif
