/* A result as JUnit XML and as Markdown. Both escape the user's text. */
#include "core/budget.h"
#include "output/explanation.h"
#include "output/reports.h"
#include "support/text.h"

#include <ctype.h>
#include <string.h>

static const char xml_special[] = "<>&\"'";
static const char markdown_special[] = "<>&\\`*_[]|~#!$@";

static void add_escaped(fk_bytes *out, const char *special, const char *text) {
  FK_BYTES(line);
  fk_text_line(&line, text, strlen(text));
  for (const char *at = fk_bytes_text(&line); *at != '\0'; at++) {
    bool starts_link =
        special == markdown_special && (fk_starts_with(at, "://") || fk_starts_with(at, "ww."));
    fk_bytes_printf(out, strchr(special, *at) != NULL || starts_link ? "&#%d;" : "%c", *at);
  }
}

void fk_add_xml_text(fk_bytes *out, const char *text) {
  add_escaped(out, xml_special, text);
}

void fk_add_url_path(fk_bytes *out, const char *path) {
  for (const char *at = path; *at != '\0'; at++) {
    fk_bytes_printf(out, isalnum((uint8_t)*at) || strchr("/._-", *at) != NULL ? "%c" : "%%%02X",
                    (uint8_t)*at);
  }
}

static void add_lines(fk_bytes *out, const char *special, const fk_strings *lines) {
  for (size_t i = 0; i < lines->count; i++) {
    add_escaped(out, special, lines->items[i]);
    fk_bytes_add_text(out, "\n");
  }
}

static void describe_target(const fk_target_result *target, fk_strings *lines) {
  for (size_t i = 0; i < target->finding_count; i++) {
    if (target->findings[i].state != FK_FINDING_ACCEPTED) {
      fk_describe_finding(&target->findings[i], lines);
    }
  }
  fk_describe_scope(target, lines);
  fk_describe_blockers(target, lines);
  for (size_t i = 0; i < target->warnings.count; i++) {
    fk_strings_printf(lines, "warning: %s", target->warnings.items[i]);
  }
}

typedef struct junit {
  fk_bytes cases;
  size_t tests;
  size_t failures;
  size_t errors;
  size_t skipped;
  fk_verdict worst;
} junit;

/* What is neither a pass nor a failure is an error: CI systems count "skipped" as success. */
static void add_case(junit *suite, const char *name, const fk_conclusion *conclusion,
                     const fk_strings *lines) {
  fk_bytes *out = &suite->cases;
  const char *element = conclusion->verdict == FK_FAIL ? "failure" : "error";
  fk_bytes_add_text(out, "  <testcase classname=\"fuzzkeep\" name=\"");
  add_escaped(out, xml_special, name);
  fk_bytes_add_text(out, "\">");
  if (conclusion->verdict != FK_PASS) {
    fk_bytes_printf(out, "<%s type=\"%s\" message=\"", element,
                    fk_verdict_word(conclusion->verdict));
    add_escaped(out, xml_special, conclusion->reason.text);
    fk_bytes_add_text(out, "\">");
    add_lines(out, xml_special, lines);
    fk_bytes_printf(out, "</%s>", element);
    ++*(conclusion->verdict == FK_FAIL ? &suite->failures : &suite->errors);
  }
  fk_bytes_add_text(out, "</testcase>\n");
  suite->tests++;
  suite->worst = FK_MAX(suite->worst, conclusion->verdict);
}

/* A finding that does not fail its target must not look like a pass. */
static void add_excused_cases(junit *suite, const fk_target_result *target) {
  for (size_t i = 0; i < target->finding_count; i++) {
    const fk_finding *finding = &target->findings[i];
    if (finding->state == FK_FINDING_ACCEPTED || target->conclusion.verdict != FK_FAIL) {
      FK_AUTO char *text =
          fk_format("%s: %s; %s hits; %s", finding->reason != NULL ? "accepted" : "old",
                    finding->reason != NULL ? finding->reason : "the base has it too",
                    fk_count_label(finding->hits).text, finding->failure.signature);
      fk_bytes_add_text(&suite->cases, "  <testcase classname=\"fuzzkeep\" name=\"");
      add_escaped(&suite->cases, xml_special, finding->test != NULL ? finding->test : target->name);
      fk_bytes_add_text(&suite->cases, "\"><skipped message=\"");
      add_escaped(&suite->cases, xml_special, text);
      fk_bytes_add_text(&suite->cases, "\"/></testcase>\n");
      suite->tests++;
      suite->skipped++;
    }
  }
}

void fk_render_junit(fk_bytes *out, const fk_result *result) {
  junit suite = {0};
  FK_STRINGS(lines);
  for (size_t i = 0; i < result->target_count; i++) {
    describe_target(&result->targets[i], &lines);
    add_case(&suite, result->targets[i].name, &result->targets[i].conclusion, &lines);
    add_excused_cases(&suite, &result->targets[i]);
    fk_strings_free(&lines);
  }
  for (size_t i = 0; i < result->step_count; i++) {
    add_case(&suite, result->steps[i].name, &result->steps[i].conclusion,
             &result->steps[i].evidence);
  }
  if (result->conclusion.verdict > suite.worst) {
    add_case(&suite, result->verb, &result->conclusion, &lines);
  }
  fk_bytes_printf(
      out,
      "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuite name=\"fuzzkeep %s\" "
      "tests=\"%zu\" failures=\"%zu\" errors=\"%zu\" skipped=\"%zu\">\n%s</testsuite>\n",
      result->verb, suite.tests, suite.failures, suite.errors, suite.skipped,
      fk_bytes_text(&suite.cases));
  fk_bytes_free(&suite.cases);
}

static void add_row(fk_bytes *out, const char *name, const fk_conclusion *conclusion,
                    const char *more) {
  fk_bytes_add_text(out, "| ");
  add_escaped(out, markdown_special, name);
  fk_bytes_printf(out, " | %s |%s ", fk_verdict_word(conclusion->verdict), more);
  add_escaped(out, markdown_special, conclusion->reason.text);
  fk_bytes_add_text(out, " |\n");
}

/* Markdown reads nothing inside <pre>. */
static void add_details(fk_bytes *out, const char *name, const fk_strings *lines) {
  if (lines->count > 0) {
    fk_bytes_add_text(out, "\n### ");
    add_escaped(out, markdown_special, name);
    fk_bytes_add_text(out, "\n\n<pre>\n");
    add_lines(out, markdown_special, lines);
    fk_bytes_add_text(out, "</pre>\n");
  }
}

void fk_render_markdown(fk_bytes *out, const fk_result *result) {
  FK_BYTES(details);
  fk_bytes_printf(out, "## fuzzkeep %s: %s\n\nReason: ", result->verb,
                  fk_verdict_word(result->conclusion.verdict));
  add_escaped(out, markdown_special, result->conclusion.reason.text);
  fk_bytes_add_text(out, "\n");
  if (result->target_count > 0) {
    fk_bytes_add_text(
        out, "\n| Target | Verdict | Executions | Coverage | Seed | Since the last run | Reason |\n"
             "|---|---|--:|--:|--:|---|---|\n");
  }
  for (size_t i = 0; i < result->target_count; i++) {
    const fk_target_result *target = &result->targets[i];
    FK_STRINGS(lines);
    FK_BYTES(figures);
    fk_bytes_printf(&figures, " %s | %s | %u | ", fk_count_label(target->executions).text,
                    fk_count_label(target->coverage).text, target->seed);
    add_escaped(&figures, markdown_special, target->since_last != NULL ? target->since_last : "");
    fk_bytes_add_text(&figures, " |");
    add_row(out, target->name, &target->conclusion, figures.data);
    describe_target(target, &lines);
    add_details(&details, target->name, &lines);
  }
  if (result->step_count > 0) {
    fk_bytes_add_text(out, "\n| Step | Verdict | Reason |\n|---|---|---|\n");
  }
  for (size_t i = 0; i < result->step_count; i++) {
    add_row(out, result->steps[i].name, &result->steps[i].conclusion, "");
    add_details(&details, result->steps[i].name, &result->steps[i].evidence);
  }
  fk_bytes_add(out, details.data, details.size);
}
