#include "output/explanation.h"
#include "core/budget.h"
#include "os/command.h"
#include "os/files.h"
#include "output/console.h"
#include "output/history.h"
#include "output/reports.h"
#include "support/read.h"

#include <inttypes.h>
#include <stdlib.h>

enum {
  SHOWN = 10,
  SHOWN_IN_HTML = 50,
  NAMES_A_CALL = 200,
  LARGEST_INDEX = 256 * 1024 * 1024
};

void fk_demangle_explanation(fk_result *result, const char *demangler) {
  fk_place **places = NULL;
  size_t count = 0;
  for (size_t i = 0; i < result->unreached_count; i++) {
    *FK_APPEND(places, count) = &result->unreached[i].place;
  }
  for (size_t i = 0; i < result->target_count; i++) {
    for (size_t k = 0; k < result->targets[i].blocker_count; k++) {
      *FK_APPEND(places, count) = &result->targets[i].blockers[k].place;
    }
  }
  for (size_t first = 0; first < count; first += NAMES_A_CALL) {
    size_t end = FK_MIN(first + NAMES_A_CALL, count);
    FK_COMMAND(filter);
    filter.parsed = true;
    fk_command_add(&filter, demangler, NULL);
    for (size_t i = first; i < end; i++) {
      fk_command_add(&filter, places[i]->function, NULL);
    }
    char *rest = fk_command_run(&filter, FK_IGNORED) ? filter.output.data : NULL;
    for (size_t i = first; i < end && rest != NULL; i++) {
      free(places[i]->function);
      places[i]->function = fk_copy(strsep(&rest, "\n"));
    }
  }
  free(places);
}

static const char *remedy_of(const fk_blocker *blocker) {
  return blocker->remedy == FK_REMEDY_NONE ? "probably no input can change this" : blocker->advice;
}

void fk_describe_blockers(const fk_target_result *target, fk_strings *lines) {
  for (size_t i = 0; i < FK_MIN(target->blocker_count, (size_t)SHOWN); i++) {
    const fk_blocker *blocker = &target->blockers[i];
    fk_strings_printf(lines, "%s line%s behind %s:%" PRIu64 ", %s true, in %s",
                      fk_count_label(blocker->lines_behind).text,
                      blocker->lines_behind == 1 ? "" : "s", fk_shown_path(blocker->place.file),
                      blocker->place.line, blocker->always_true ? "always" : "never",
                      blocker->place.function);
    fk_strings_printf(lines, "    %s", blocker->source);
    if (remedy_of(blocker) != NULL) {
      fk_strings_printf(lines, "    -> %s", remedy_of(blocker));
    }
  }
  if (target->blocker_count > SHOWN) {
    fk_strings_printf(lines, "and %zu more; --json lists all", target->blocker_count - SHOWN);
  }
}

void fk_print_explanation(const fk_result *result) {
  for (const fk_target_result *target = result->targets;
       target < result->targets + result->target_count; target++) {
    FK_STRINGS(lines);
    fk_describe_blockers(target, &lines);
    if (lines.count > 0 || target->conclusion.verdict == FK_PASS) {
      fk_say("%s: %s", target->name,
             lines.count > 0 ? "branches that its inputs take only one way:"
                             : "no branch keeps its inputs from more code");
    }
    for (size_t i = 0; i < lines.count; i++) {
      fk_say("  %s", lines.items[i]);
    }
  }
  for (size_t i = 0; i < FK_MIN(result->unreached_count, (size_t)SHOWN); i++) {
    const fk_unreached *each = &result->unreached[i];
    if (i == 0) {
      fk_say(
          "Public functions that no input reaches; `fuzzkeep new` can write a harness for some:");
    }
    fk_say("  %s lines behind %s  %s:%" PRIu64, fk_count_label(each->lines).text,
           each->place.function, fk_shown_path(each->place.file), each->place.line);
  }
}

static void add_cell(fk_bytes *out, const char *text) {
  fk_bytes_add_text(out, "<td><pre>");
  fk_add_xml_text(out, text != NULL ? text : "");
  fk_bytes_add_text(out, "</pre></td>");
}

/* llvm-cov puts the page of a file at its whole path, below coverage/. */
static void begin_row(fk_bytes *out, uint64_t lines, const fk_place *place) {
  fk_bytes_printf(out,
                  "<tr class='light-row'><td><pre>%" PRIu64 "</pre></td><td><pre><a href='coverage",
                  lines);
  fk_add_url_path(out, place->file);
  fk_bytes_printf(out, ".html#L%" PRIu64 "'>", place->line);
  fk_add_xml_text(out, fk_base_name(place->file));
  fk_bytes_printf(out, ":%" PRIu64 "</a></pre></td>", place->line);
  add_cell(out, place->function);
}

static void add_target(fk_bytes *out, const fk_target_result *target) {
  fk_bytes_add_text(out, "<h2>");
  fk_add_xml_text(out, target->name);
  fk_bytes_add_text(out, "</h2>");
  fk_bytes_add_text(
      out,
      "<h4>Branches that its inputs take only one way</h4><div "
      "class='centered'><table><tr><th>Lines behind</th>"
      "<th>Place</th><th>Function</th><th>Branch</th><th>It is</th><th>Likely remedy</th></tr>\n");
  for (size_t i = 0; i < FK_MIN(target->blocker_count, (size_t)SHOWN_IN_HTML); i++) {
    const fk_blocker *blocker = &target->blockers[i];
    begin_row(out, blocker->lines_behind, &blocker->place);
    add_cell(out, blocker->source);
    add_cell(out, blocker->always_true ? "always true" : "never true");
    add_cell(out, remedy_of(blocker));
    fk_bytes_add_text(out, "</tr>\n");
  }
  fk_bytes_add_text(out, "</table></div>\n");
}

bool fk_add_explanation_to_html(const char *folder, const fk_result *result,
                                const fk_project *project, fk_error *error) {
  FK_AUTO char *path = fk_format("%s/index.html", folder);
  FK_BYTES(index);
  FK_BYTES(page);
  if (!fk_read_file(path, LARGEST_INDEX, &index, error)) {
    return false;
  }
  const char *start = strstr(fk_bytes_text(&index), "<body>");
  const char *end = start != NULL ? strstr(start, "</body>") : NULL;
  if (end == NULL) {
    return fk_fail(error, "%s is not a page as llvm-cov writes it", path);
  }
  start += strlen("<body>");
  fk_bytes_add(&page, index.data, (size_t)(start - index.data));
  fk_render_history(&page, result, project);
  fk_bytes_add(&page, start, (size_t)(end - start));
  for (size_t i = 0; i < result->target_count; i++) {
    add_target(&page, &result->targets[i]);
  }
  fk_bytes_add_text(&page, "<h2>Public functions that no input reaches</h2><div "
                           "class='centered'><table><tr><th>Lines behind</th>"
                           "<th>Place</th><th>Function</th></tr>\n");
  for (size_t i = 0; i < result->unreached_count; i++) {
    begin_row(&page, result->unreached[i].lines, &result->unreached[i].place);
    fk_bytes_add_text(&page, "</tr>\n");
  }
  fk_bytes_add_text(&page, "</table></div></body></html>\n");
  return fk_write_file(path, &page, FK_SCRATCH, error);
}
