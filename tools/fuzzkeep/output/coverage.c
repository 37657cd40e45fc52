#include "output/coverage.h"
#include "os/command.h"
#include "output/console.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

enum {
  SHOWN_FUNCTIONS = 10
};

/* A region is an array; these are its items. A function's first region is its body. */
enum {
  FIRST_LINE,
  FIRST_COLUMN,
  LAST_LINE
};

fk_label fk_percent_label(uint64_t part, uint64_t whole) {
  fk_label label = {"-"};
  if (whole > 0) {
    uint64_t tenths = part * 1000 / whole;
    snprintf(label.text, sizeof label.text, "%" PRIu64 ".%" PRIu64 "%%", tenths / 10, tenths % 10);
  }
  return label;
}

static void print_row(const json_t *summary, const char *name) {
  static const char *const measures[] = {"lines", "branches", "functions"};
  FK_BYTES(row);
  for (size_t i = 0; i < FK_COUNT(measures); i++) {
    const json_t *measure = json_object_get(summary, measures[i]);
    uint64_t covered = fk_json_get_count(measure, "covered");
    uint64_t count = fk_json_get_count(measure, "count");
    FK_AUTO char *share = fk_format("%" PRIu64 "/%" PRIu64, covered, count);
    fk_bytes_printf(&row, "%6s %-11s ", fk_percent_label(covered, count).text, share);
  }
  fk_say("%s%s", row.data, name);
}

void fk_print_coverage_table(const json_t *data) {
  const json_t *files = json_object_get(data, "files");
  fk_say(" %-18s %-18s %-18s%s", "Lines", "Branches", "Functions", "File");
  for (size_t i = 0; i < json_array_size(files); i++) {
    const json_t *file = json_array_get(files, i);
    print_row(json_object_get(file, "summary"), fk_shown_path(fk_json_get_text(file, "filename")));
  }
  print_row(json_object_get(data, "totals"), "(total)");
}

static json_int_t body_item(const json_t *function, size_t item) {
  return json_integer_value(
      json_array_get(json_array_get(json_object_get(function, "regions"), 0), item));
}

static json_int_t length(const json_t *function) {
  return body_item(function, LAST_LINE) - body_item(function, FIRST_LINE) + 1;
}

static const char *file_of(const json_t *function) {
  const char *file = json_string_value(json_array_get(json_object_get(function, "filenames"), 0));
  return file != NULL ? file : "";
}

/* Maps each place in a reported file to its function, or to null if any instance of it ran. */
static json_t *index_by_place(const json_t *data) {
  const json_t *files = json_object_get(data, "files");
  const json_t *functions = json_object_get(data, "functions");
  json_auto_t *reported = json_object();
  json_t *places = json_object();
  for (size_t i = 0; i < json_array_size(files); i++) {
    json_object_set_new(reported, fk_json_get_text(json_array_get(files, i), "filename"),
                        json_true());
  }
  for (size_t i = 0; i < json_array_size(functions); i++) {
    json_t *function = json_array_get(functions, i);
    FK_AUTO char *place =
        fk_format("%s:%" JSON_INTEGER_FORMAT ":%" JSON_INTEGER_FORMAT, file_of(function),
                  body_item(function, FIRST_LINE), body_item(function, FIRST_COLUMN));
    if (fk_json_get_count(function, "count") > 0) {
      json_object_set_new(places, place, json_null());
    } else if (json_object_get(places, place) == NULL &&
               json_object_get(reported, file_of(function)) != NULL) {
      json_object_set(places, place, function);
    }
  }
  return places;
}

/* The name of a static function follows that of its file. */
static char *readable_name(const json_t *function, const char *demangler) {
  const char *name = fk_json_get_text(function, "name");
  FK_COMMAND(filter);
  for (const char *mark = NULL; (mark = strpbrk(name, ":;")) != NULL;) {
    name = mark + 1;
  }

  fk_command_add(&filter, demangler, name, NULL);
  char *readable = fk_starts_with(name, "_Z") ? fk_command_answer(&filter) : NULL;
  return readable != NULL ? readable : fk_copy(name);
}

void fk_describe_unreached(const json_t *data, const char *demangler, fk_strings *lines) {
  json_auto_t *places = index_by_place(data);
  for (int shown = 0; shown < SHOWN_FUNCTIONS; shown++) {
    const char *place = NULL;
    const char *longest_place = NULL;
    json_t *function = NULL;
    json_t *longest = NULL;
    json_object_foreach(places, place, function) {
      if (json_is_object(function) && (longest == NULL || length(function) > length(longest))) {
        longest = function;
        longest_place = place;
      }
    }
    if (longest == NULL) {
      return;
    }
    FK_AUTO char *name = readable_name(longest, demangler);
    fk_strings_printf(
        lines, "never reached: %s  %s:%" JSON_INTEGER_FORMAT " (%" JSON_INTEGER_FORMAT " line%s)",
        name, fk_shown_path(file_of(longest)), body_item(longest, FIRST_LINE), length(longest),
        length(longest) == 1 ? "" : "s");
    json_object_set_new(places, longest_place, json_null());
  }
}
