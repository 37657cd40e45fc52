#include "output/history.h"
#include "core/budget.h"
#include "output/reports.h"
#include "store/history.h"

#include <time.h>

enum {
  FLAT_RUNS = 3, /* after which a target has stopped growing */
  MOST_DOTS = 100,
  LEAST_SPAN_SHARE = 100, /* of the highest value, so that one edge is no leap */
  LEFT = 70,
  WIDTH = 560,
  RIGHT = 130
};

typedef struct series {
  const char *member;
  const char *colour;
  const char *dashes; /* so that lines which lie on each other all show */
} series;

typedef struct panel {
  const char *title;
  int top;
  int height;
  bool from_zero;  /* or from its lowest value, so that slow growth shows */
  series lines[3]; /* up to one without a member */
} panel;

static const panel panels[] = {
    {"Edges", 24, 110, false, {{"edges", "#17a", "none"}}},
    {"Regressions",
     174,
     60,
     true,
     {{"open", "#c22", "none"}, {"accepted", "#b70", "7 4"}, {"fixed", "#283", "2 4"}}}};

static double seconds_of(const json_t *line) {
  struct tm date = {0};
  strptime(fk_json_get_text(line, "date"), "%Y-%m-%dT%H:%M:%S", &date);
  return (double)timegm(&date);
}

static const json_t *last_of(const json_t *lines) {
  return json_array_get(lines, json_array_size(lines) - 1);
}

/* A clock that was wrong must not lead out of the plot. */
static double x_of(const json_t *lines, size_t index) {
  double start = seconds_of(json_array_get(lines, 0));
  double span = seconds_of(last_of(lines)) - start;
  double part = span > 0 ? (seconds_of(json_array_get(lines, index)) - start) / span : 1;
  return LEFT + WIDTH * FK_MAX(FK_MIN(part, 1), 0);
}

static void add_label(fk_bytes *out, int x, int y, const char *anchor, const char *colour,
                      const char *text) {
  fk_bytes_printf(out, "<text x='%d' y='%d' text-anchor='%s' fill='%s'>", x, y, anchor, colour);
  fk_add_xml_text(out, text);
  fk_bytes_add_text(out, "</text>");
}

/* Returns its last value. */
static uint64_t add_series(fk_bytes *out, const json_t *lines, const panel *in, const series *which,
                           uint64_t least, uint64_t most) {
  FK_BYTES(path);
  uint64_t value = 0;
  for (size_t i = 0; i < json_array_size(lines); i++) {
    const json_t *line = json_array_get(lines, i);
    if (!json_is_integer(json_object_get(line, which->member))) {
      continue;
    }
    value = fk_json_get_count(line, which->member);
    double x = x_of(lines, i);
    double y = in->top + in->height * (double)(most - value) / (double)(most - least);
    fk_bytes_printf(&path, path.size == 0 ? "M%.1f %.1f" : " H%.1f V%.1f", x, y);
    if (json_array_size(lines) <= MOST_DOTS) {
      FK_AUTO char *title =
          fk_format("%s: %s, at %s, commit %.12s", which->member, fk_count_label(value).text,
                    fk_json_get_text(line, "date"), fk_json_get_text(line, "commit"));
      fk_bytes_printf(out, "<circle cx='%.1f' cy='%.1f' r='2.5' fill='%s'><title>", x, y,
                      which->colour);
      fk_add_xml_text(out, title);
      fk_bytes_add_text(out, "</title></circle>");
    }
  }
  fk_bytes_printf(out,
                  "<path class='%s' fill='none' stroke='%s' stroke-width='2' "
                  "stroke-dasharray='%s' d='%s'/>",
                  which->member, which->colour, which->dashes, fk_bytes_text(&path));
  return value;
}

static void add_panel(fk_bytes *out, const json_t *lines, const panel *self) {
  int count = self->lines[1].member != NULL ? (int)FK_COUNT(self->lines) : 1;
  uint64_t most = 1;
  uint64_t least = self->from_zero ? 0 : UINT64_MAX;
  for (size_t i = 0; i < json_array_size(lines); i++) {
    for (int k = 0; k < count; k++) {
      const json_t *line = json_array_get(lines, i);
      uint64_t value = fk_json_get_count(line, self->lines[k].member);
      most = FK_MAX(most, value);
      least = json_is_integer(json_object_get(line, self->lines[k].member)) ? FK_MIN(least, value)
                                                                            : least;
    }
  }
  least = FK_MIN(least, most - FK_MAX(most / LEAST_SPAN_SHARE, 1U));
  fk_bytes_printf(out, "<path fill='none' stroke='#999' d='M%d %d v%d h%d'/>", LEFT, self->top,
                  self->height, WIDTH);
  add_label(out, LEFT, self->top - 10, "start", "currentColor", self->title);
  add_label(out, LEFT - 8, self->top + 4, "end", "currentColor", fk_count_label(most).text);
  add_label(out, LEFT - 8, self->top + self->height + 4, "end", "currentColor",
            fk_count_label(least).text);
  for (int k = 0; k < count; k++) {
    const series *each = &self->lines[k];
    uint64_t last = add_series(out, lines, self, each, least, most);
    FK_AUTO char *text = fk_format("%s %s", fk_count_label(last).text, each->member);
    add_label(out, LEFT + WIDTH + 12, self->top + 4 + 18 * k, "start", each->colour, text);
  }
}

static void add_plot(fk_bytes *out, const json_t *lines) {
  const panel *lowest = &panels[FK_COUNT(panels) - 1];
  int bottom = lowest->top + lowest->height + 20;
  fk_bytes_printf(out,
                  "<svg viewBox='0 0 %d %d' style='width:100%%;max-width:%dpx' font-size='13' "
                  "role='img' aria-label='Edges and regressions over time'>",
                  LEFT + WIDTH + RIGHT, bottom + 6, LEFT + WIDTH + RIGHT);
  for (size_t i = 0; i < FK_COUNT(panels); i++) {
    add_panel(out, lines, &panels[i]);
  }
  for (int end = json_array_size(lines) == 1; end <= 1; end++) {
    FK_AUTO char *date = fk_format(
        "%.16s UTC", fk_json_get_text(end ? last_of(lines) : json_array_get(lines, 0), "date"));
    date[strcspn(date, "T") == 10 ? 10 : strlen(date) - strlen(" UTC")] = ' ';
    add_label(out, LEFT + end * WIDTH, bottom, end ? "end" : "start", "currentColor", date);
  }
  fk_bytes_add_text(out, "</svg>\n");
}

static void add_target(fk_bytes *out, const char *name, const json_t *lines) {
  size_t runs = json_array_size(lines);
  size_t flat = fk_history_flat_runs(lines);
  uint64_t executions = 0;
  for (size_t i = 0; i < runs; i++) {
    executions += fk_json_get_count(json_array_get(lines, i), "executions");
  }
  fk_bytes_add_text(out, "<h3>");
  fk_add_xml_text(out, name);
  if (runs == 0) {
    fk_bytes_add_text(out, "</h3><p>It has not been fuzzed with this cache.</p>\n");
    return;
  }
  fk_bytes_printf(out, "</h3><p>%zu run%s, with %s executions.", FK_PLURAL(runs),
                  fk_count_label(executions).text);
  if (flat > 0) {
    fk_bytes_printf(out, " Searches since the last new edge: %zu.", flat);
  }
  fk_bytes_add_text(out, "</p>");
  add_plot(out, lines);
}

void fk_render_history(fk_bytes *out, const fk_result *result, const fk_project *project) {
  json_auto_t *history = fk_history_load(project);
  FK_STRINGS(stopped);
  FK_BYTES(plots);
  for (size_t i = 0; i < result->target_count; i++) {
    const char *name = result->targets[i].name;
    add_target(&plots, name, json_object_get(history, name));
    if (fk_history_flat_runs(json_object_get(history, name)) >= FLAT_RUNS) {
      fk_strings_add(&stopped, name);
    }
  }
  FK_AUTO char *names = fk_strings_join(&stopped, ", ");
  fk_bytes_printf(out, "<h2>Progress</h2><p>Stopped growing, with no new edge in %d searches: <b>",
                  FLAT_RUNS);
  fk_add_xml_text(out, stopped.count > 0 ? names : "none");
  fk_bytes_printf(out, "</b>.</p>\n%s", fk_bytes_text(&plots));
}
