/* The user's functions, with their source, what ran of them, and what they call. */
#ifndef FUZZKEEP_WORKFLOWS_COVERAGE_MAP_H
#define FUZZKEEP_WORKFLOWS_COVERAGE_MAP_H

#include "core/result.h"
#include "store/json.h"

/* The items of a region and of a branch in llvm-cov's export. */
enum {
  FK_FIRST_LINE,
  FK_FIRST_COLUMN,
  FK_LAST_LINE,
  FK_LAST_COLUMN,
  FK_TIMES,
  FK_REGION_FILE,
  FK_EXPANDED_FILE,
  FK_REGION_KIND,
  FK_TIMES_FALSE = FK_REGION_FILE,
  FK_BRANCH_FILE
};

enum {
  FK_REGION_CODE,
  FK_REGION_EXPANSION,
  FK_REGION_SKIPPED
};

/* A line in the high half, and a column in the low one. */
typedef uint64_t fk_position;

typedef struct fk_map {
  const json_t *graph; /* see calls.h */
  json_t *functions;   /* by place, with the instances of a template summed; each gains "nodes" */
  json_t *symbols;     /* the same, by llvm-cov's names */
  json_t *sources;     /* the lines of each file that has been read */
} fk_map;

/* `data` is from fk_profile_export(), and is changed. */
fk_map fk_map_new(json_t *data, const json_t *graph);
void fk_map_free(fk_map *map);

uint64_t fk_item_of(const json_t *region, size_t item);
fk_position fk_start_of(const json_t *region);
fk_position fk_end_of(const json_t *region);
const char *fk_file_of(const json_t *function);

/* The source between two positions. The caller frees it. */
char *fk_source_between(fk_map *map, const char *file, fk_position start, fk_position end);
/* How many lines there hold code. */
uint64_t fk_lines_between(fk_map *map, const json_t *function, fk_position start, fk_position end);
/* The lines of the functions that never ran, which `key` leads to through none that did. It skips
 * and extends the set `seen`. */
uint64_t fk_unreached_lines_from(fk_map *map, const char *key, json_t *seen);

/* Its `function` is still mangled. */
fk_place fk_place_in(const json_t *function, uint64_t line);
/* Gives the result the largest public functions that never ran. */
void fk_list_unreached(fk_map *map, fk_result *result);

#endif
