#include "workflows/coverage/map.h"
#include "core/words.h"
#include "support/read.h"

#include <stdlib.h>

enum {
  LARGEST_SOURCE = 64 * 1024 * 1024,
  LEAST_LINES = 10, /* of a function that is worth naming */
  MOST_UNREACHED = 50
};

uint64_t fk_item_of(const json_t *region, size_t item) {
  return (uint64_t)json_integer_value(json_array_get(region, item));
}

fk_position fk_start_of(const json_t *region) {
  return fk_item_of(region, FK_FIRST_LINE) << 32 | fk_item_of(region, FK_FIRST_COLUMN);
}

fk_position fk_end_of(const json_t *region) {
  return fk_item_of(region, FK_LAST_LINE) << 32 | fk_item_of(region, FK_LAST_COLUMN);
}

const char *fk_file_of(const json_t *function) {
  const char *file = json_string_value(json_array_get(json_object_get(function, "filenames"), 0));
  return file != NULL ? file : "";
}

static const json_t *body_of(const json_t *function) {
  return json_array_get(json_object_get(function, "regions"), 0);
}

static void add_counts(json_t *sum, const json_t *more, const char *list, size_t item) {
  const json_t *ours = json_object_get(sum, list);
  const json_t *theirs = json_object_get(more, list);
  for (size_t i = 0; json_array_size(ours) == json_array_size(theirs) && i < json_array_size(ours);
       i++) {
    json_t *region = json_array_get(ours, i);
    json_array_set_new(region, item,
                       json_integer(fk_item_of(region, item) != 0 ||
                                    fk_item_of(json_array_get(theirs, i), item) != 0));
  }
}

/* llvm-cov puts the name of its source file before that of a static function. */
static json_t *function_of(const fk_map *map, const json_t *node) {
  const char *object = fk_base_name(fk_json_get_text(node, "object"));
  const char *name = fk_json_get_text(node, "name");
  FK_AUTO char *local = fk_format("%.*s:%s", (int)FK_MAX(strlen(object), 2U) - 2, object, name);
  return json_object_get(map->symbols, fk_set_has(map->symbols, local) ? local : name);
}

static void add_function(fk_map *map, json_t *function) {
  FK_AUTO char *place = fk_format("%s:%llx", fk_file_of(function),
                                  (unsigned long long)fk_start_of(body_of(function)));
  FK_AUTO char *symbol = fk_copy(fk_base_name(fk_json_get_text(function, "name")));
  json_t *first = json_object_get(map->functions, place);
  if (first == NULL || (fk_json_get_count(first, "count") == 0 &&
                        json_array_size(json_object_get(first, "regions")) == 1)) {
    json_object_set(map->functions, place, function); /* what is never used has only its body */
    first = function;
  } else {
    json_object_set_new(first, "count",
                        json_integer(fk_json_get_count(first, "count") != 0 ||
                                     fk_json_get_count(function, "count") != 0));
    add_counts(first, function, "regions", FK_TIMES);
    add_counts(first, function, "branches", FK_TIMES);
    add_counts(first, function, "branches", FK_TIMES_FALSE);
  }
  if (strchr(symbol, ';') != NULL) {
    *strchr(symbol, ';') = ':';
  }
  json_object_set(map->symbols, symbol, first);
}

fk_map fk_map_new(json_t *data, const json_t *graph) {
  fk_map map = {graph, json_object(), json_object(), json_object()};
  const json_t *files = json_object_get(data, "files");
  const json_t *functions = json_object_get(data, "functions");
  json_auto_t *reported = json_object();
  for (size_t i = 0; i < json_array_size(files); i++) {
    fk_set_add(reported, fk_json_get_text(json_array_get(files, i), "filename"));
  }
  for (size_t i = 0; i < json_array_size(functions); i++) {
    if (fk_set_has(reported, fk_file_of(json_array_get(functions, i)))) {
      add_function(&map, json_array_get(functions, i));
    }
  }
  const char *key = NULL;
  json_t *node = NULL;
  json_object_foreach((json_t *)graph, key, node) {
    json_t *function = function_of(&map, node);
    if (function != NULL) {
      json_object_set_nocheck(fk_json_member(function, "nodes", json_object), key, node);
    }
  }
  return map;
}

void fk_map_free(fk_map *map) {
  json_decref(map->functions);
  json_decref(map->symbols);
  json_decref(map->sources);
}

static const json_t *lines_of(fk_map *map, const char *file) {
  FK_BYTES(text);
  bool known = fk_set_has(map->sources, file);
  json_t *lines = fk_json_member(map->sources, file, json_array);
  if (!known && fk_read_file(file, LARGEST_SOURCE, &text, FK_IGNORED)) {
    for (char *rest = text.data; rest != NULL;) {
      char *line = strsep(&rest, "\n");
      json_array_append_new(lines, json_stringn_nocheck(line, strcspn(line, "\r")));
    }
  }
  return lines;
}

char *fk_source_between(fk_map *map, const char *file, fk_position start, fk_position end) {
  const json_t *lines = lines_of(map, file);
  FK_BYTES(text);
  for (uint64_t number = FK_MAX(start >> 32, 1U);
       number <= FK_MIN(end >> 32, json_array_size(lines)); number++) {
    const char *line = json_string_value(json_array_get(lines, number - 1));
    size_t stop = number == end >> 32 ? strnlen(line, FK_MAX((uint32_t)end, 1U) - 1) : strlen(line);
    size_t first = number == start >> 32 ? FK_MIN(FK_MAX((uint32_t)start, 1U) - 1, stop) : 0;
    fk_bytes_printf(&text, "%.*s%s", (int)(stop - first), line + first,
                    number < end >> 32 ? "\n" : "");
  }
  return fk_copy(fk_bytes_text(&text));
}

static bool is_skipped(const json_t *function, uint64_t line) {
  const json_t *regions = json_object_get(function, "regions");
  for (size_t i = 0; i < json_array_size(regions); i++) {
    const json_t *region = json_array_get(regions, i);
    if (fk_item_of(region, FK_REGION_KIND) == FK_REGION_SKIPPED &&
        fk_item_of(region, FK_REGION_FILE) == 0 && fk_item_of(region, FK_FIRST_LINE) < line &&
        line < fk_item_of(region, FK_LAST_LINE)) {
      return true;
    }
  }
  return false;
}

uint64_t fk_lines_between(fk_map *map, const json_t *function, fk_position start, fk_position end) {
  FK_AUTO char *text = fk_source_between(map, fk_file_of(function), start, end);
  uint64_t count = 0;
  uint64_t number = start >> 32;
  for (char *rest = text; rest != NULL; number++) {
    const char *line = strsep(&rest, "\n");
    line += strspn(line, " \t{};");
    count += *line != '\0' && !fk_is_one_of(line, "/[/*]* [*] [*][!a-zA-Z_(*+-]* #* else else?{") &&
             !is_skipped(function, number);
  }
  return count;
}

static uint64_t length_of(fk_map *map, json_t *function) {
  if (!fk_set_has(function, "lines")) {
    json_object_set_new(
        function, "lines",
        fk_json_count(fk_lines_between(map, function, fk_start_of(body_of(function)),
                                       fk_end_of(body_of(function)))));
  }
  return fk_json_get_count(function, "lines");
}

uint64_t fk_unreached_lines_from(fk_map *map, const char *key, json_t *seen) {
  const json_t *node = json_object_get(map->graph, key);
  if (node == NULL || !fk_set_add(seen, key)) {
    return 0;
  }
  json_t *function = function_of(map, node);
  if (fk_json_get_count(function, "count") > 0) {
    return 0;
  }
  FK_AUTO char *identity = fk_format("%p", (void *)function);
  uint64_t lines = function != NULL && fk_set_add(seen, identity) ? length_of(map, function) : 0;
  const char *used = NULL;
  json_t *unused = NULL;
  json_object_foreach(json_object_get(node, "uses"), used, unused) {
    lines += fk_unreached_lines_from(map, used, seen);
  }
  return lines;
}

/* The name of a static function follows that of its file. */
fk_place fk_place_in(const json_t *function, uint64_t line) {
  const char *name = fk_json_get_text(function, "name");
  for (const char *mark = NULL; (mark = strpbrk(name, ":;")) != NULL;) {
    name = mark + 1;
  }
  return (fk_place){fk_copy(fk_file_of(function)), line, fk_copy(name)};
}

static int largest_first(const void *a, const void *b) {
  const fk_unreached *one = a;
  const fk_unreached *other = b;
  return one->lines != other->lines ? (one->lines < other->lines ? 1 : -1)
                                    : strcmp(one->place.function, other->place.function);
}

static bool is_exported(const json_t *node) {
  return fk_json_get_flag(node, "exported") &&
         !fk_contains(fk_json_get_text(node, "object"), "_fuzz_harness.dir/");
}

/* A static library may hide all its functions. */
static bool shows_any(const json_t *graph) {
  const char *key = NULL;
  json_t *node = NULL;
  json_object_foreach((json_t *)graph, key, node) {
    if (is_exported(node) && !fk_json_get_flag(node, "hidden")) {
      return true;
    }
  }
  return false;
}

void fk_list_unreached(fk_map *map, fk_result *result) {
  bool hides = shows_any(map->graph);
  const char *place = NULL;
  json_t *function = NULL;
  json_object_foreach(map->functions, place, function) {
    const char *key = json_object_iter_key(json_object_iter(json_object_get(function, "nodes")));
    const json_t *node = key != NULL ? json_object_get(map->graph, key) : NULL;
    json_auto_t *seen = json_object();
    bool public = is_exported(node) && !(hides && fk_json_get_flag(node, "hidden"));
    uint64_t lines = public ? fk_unreached_lines_from(map, key, seen) : 0;
    if (lines >= LEAST_LINES) {
      *FK_APPEND(result->unreached, result->unreached_count) = (fk_unreached){
          fk_place_in(function, fk_item_of(body_of(function), FK_FIRST_LINE)), lines};
    }
  }
  if (result->unreached_count > 0) {
    qsort(result->unreached, result->unreached_count, sizeof *result->unreached, largest_first);
  }
  while (result->unreached_count > MOST_UNREACHED) {
    free(result->unreached[--result->unreached_count].place.file);
    free(result->unreached[result->unreached_count].place.function);
  }
}
