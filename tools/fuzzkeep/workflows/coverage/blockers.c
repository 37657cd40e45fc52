#include "workflows/coverage/blockers.h"

#include <stdlib.h>

enum {
  LINES_BEFORE = 8, /* in which a variable of a condition may have got its value */
  CLOSING_PARENTHESES = 3,
  SHOWN_SOURCE = 160
};

#define LINE_END ((fk_position)UINT32_MAX)

/* A region or a branch, in the function's own file. One in a macro is where the macro is used. */
typedef struct span {
  fk_position start;
  fk_position end;
  bool ran;          /* of a branch: it has been true */
  bool is_condition; /* of a region */
  /* Of a branch that has gone one way: */
  uint64_t behind;
  uint64_t counted_line;
  json_t *seen;
} span;

typedef struct outline {
  fk_map *map;
  const json_t *function;
  uint64_t max_len;
  size_t inputs;
  span *regions;
  size_t region_count;
  span *branches;
  size_t branch_count;
} outline;

static int outer_first(const void *a, const void *b) {
  const span *one = a;
  const span *other = b;
  return one->start != other->start ? (one->start > other->start ? 1 : -1)
                                    : (one->end < other->end) - (one->end > other->end);
}

static const json_t *site_of(const json_t *regions, const json_t *branch) {
  const json_t *site = branch;
  uint64_t file = fk_item_of(branch, FK_BRANCH_FILE);
  for (size_t i = json_array_size(regions); i > 0 && file != 0;
       i--) { /* outer expansions come first */
    const json_t *region = json_array_get(regions, i - 1);
    if (fk_item_of(region, FK_REGION_KIND) == FK_REGION_EXPANSION &&
        fk_item_of(region, FK_EXPANDED_FILE) == file) {
      site = region;
      file = fk_item_of(region, FK_REGION_FILE);
    }
  }
  return file == 0 ? site : NULL;
}

static void read_outline(outline *self) {
  const json_t *regions = json_object_get(self->function, "regions");
  const json_t *branches = json_object_get(self->function, "branches");
  for (size_t i = 0; i < json_array_size(regions); i++) {
    const json_t *region = json_array_get(regions, i);
    if (fk_item_of(region, FK_REGION_FILE) == 0 &&
        fk_item_of(region, FK_REGION_KIND) == FK_REGION_CODE) {
      *FK_APPEND(self->regions, self->region_count) =
          (span){fk_start_of(region), fk_end_of(region), .ran = fk_item_of(region, FK_TIMES) > 0};
    }
  }
  for (size_t i = 0; i < json_array_size(branches); i++) {
    const json_t *branch = json_array_get(branches, i);
    const json_t *site = site_of(regions, branch);
    bool was_true = fk_item_of(branch, FK_TIMES) > 0;
    for (size_t k = 0; site != NULL && k < self->region_count; k++) {
      self->regions[k].is_condition |=
          k > 0 && self->regions[k].end - fk_end_of(site) <= CLOSING_PARENTHESES;
    }
    if (site != NULL && was_true != (fk_item_of(branch, FK_TIMES_FALSE) > 0)) {
      *FK_APPEND(self->branches, self->branch_count) =
          (span){fk_start_of(site), fk_end_of(site), .ran = was_true};
    }
  }
  if (self->branch_count > 0 && self->region_count > 0) {
    qsort(self->regions, self->region_count, sizeof(span), outer_first);
    qsort(self->branches, self->branch_count, sizeof(span), outer_first);
  }
}

/* Whether code that starts at `start` follows from the way that the branch has never gone. */
static bool leads_to(const outline *self, const span *branch, fk_position start) {
  const span *block = self->regions;
  for (const span *region = self->regions;
       region < self->regions + self->region_count && region->start < start; region++) {
    if (!region->ran || region->is_condition) {
      continue;
    }
    if (region->start <= branch->start && region->end >= branch->end) {
      block = region;
    } else if (region->start >= branch->end && !branch->ran) {
      return false;
    }
  }
  return branch->start == start || block->end > start;
}

/* What a jump leads to is put down to the nearest branch before it. */
static span *find_owner(const outline *self, fk_position start) {
  span *nearest = NULL;
  for (size_t i = self->branch_count; i > 0; i--) {
    span *branch = &self->branches[i - 1];
    if (branch->start <= start && leads_to(self, branch, start)) {
      return branch;
    }
    nearest = nearest == NULL && branch->start <= start ? branch : nearest;
  }
  return nearest;
}

static void charge(const outline *self, fk_position start, fk_position end) {
  span *owner = find_owner(self, start);
  if (owner == NULL) {
    return;
  }
  owner->behind += fk_lines_between(self->map, self->function,
                                    FK_MAX(start, (owner->counted_line + 1) << 32), end);
  owner->counted_line = end >> 32;
  owner->seen = owner->seen != NULL ? owner->seen : json_object();
  const char *key = NULL;
  json_t *node = NULL;
  json_object_foreach(json_object_get(self->function, "nodes"), key, node) {
    const json_t *calls = json_object_get(node, "calls");
    for (size_t i = 0; i < json_array_size(calls); i++) {
      const json_t *call = json_array_get(calls, i);
      if (fk_item_of(call, 0) >= start >> 32 && fk_item_of(call, 0) <= end >> 32) {
        owner->behind += fk_unreached_lines_from(
            self->map, json_string_value(json_array_get(call, 1)), owner->seen);
      }
    }
  }
}

/* A region that never ran lasts up to the first in it that did, as after a label. */
static void charge_unreached(const outline *self) {
  for (size_t i = 0; self->branch_count > 0 && i < self->region_count;) {
    const span *first = &self->regions[i++];
    if (first->ran) {
      continue;
    }
    while (i < self->region_count && self->regions[i].start < first->end && !self->regions[i].ran) {
      i++;
    }
    charge(self, first->start,
           i < self->region_count ? FK_MIN(first->end, self->regions[i].start) : first->end);
  }
}

static void add_blocker(const outline *self, const span *branch, const char *code,
                        fk_target_result *target) {
  const char *file = fk_file_of(self->function);
  fk_position line = branch->start & ~LINE_END;
  fk_position start = fk_start_of(json_array_get(json_object_get(self->function, "regions"), 0));
  fk_position earlier = FK_MAX(line - FK_MIN(line, (fk_position)LINES_BEFORE << 32), start);
  bool once = fk_json_get_count(self->function, "count") == self->inputs;
  FK_AUTO char *head =
      once ? fk_source_between(self->map, file,
                               start - FK_MIN(start, (fk_position)LINES_BEFORE << 32), start)
           : NULL;
  FK_AUTO char *body = once ? fk_source_between(self->map, file, start, branch->start) : NULL;
  FK_AUTO char *source = fk_source_between(self->map, file, line, line | LINE_END);
  FK_AUTO char *before = fk_source_between(self->map, file, earlier, branch->start);
  /* The branch of a `case` spans its statements too. */
  FK_AUTO char *condition = fk_source_between(
      self->map, file, branch->start,
      fk_starts_with(source + strspn(source, " \t"), "case ") ? line | LINE_END : branch->end);
  fk_blocker *blocker = FK_APPEND(target->blockers, target->blocker_count);
  *blocker = (fk_blocker){fk_place_in(self->function, line >> 32),
                          fk_format("%.*s", SHOWN_SOURCE, source + strspn(source, " \t")),
                          branch->ran, .lines_behind = branch->behind};
  blocker->remedy = fk_find_remedy(&(fk_branch_text){condition, source, before, code, self->max_len,
                                                     branch->ran, branch->behind, head, body},
                                   &blocker->advice);
}

static void find_in(outline self, fk_target_result *target) {
  const json_t *files = json_object_get(self.function, "filenames");
  json_auto_t *read = json_object();
  FK_BYTES(code);
  read_outline(&self);
  charge_unreached(&self);
  for (size_t i = 0; self.branch_count > 0 && i < json_array_size(files); i++) {
    const char *file = json_string_value(json_array_get(files, i));
    FK_AUTO char *text =
        fk_set_add(read, file) ? fk_source_between(self.map, file, 0, UINT64_MAX) : fk_copy("");
    fk_bytes_add_text(&code, text);
  }
  for (size_t i = 0; i < self.branch_count; i++) {
    if (self.branches[i].behind > 0) {
      add_blocker(&self, &self.branches[i], fk_bytes_text(&code), target);
    }
    json_decref(self.branches[i].seen);
  }
  free(self.regions);
  free(self.branches);
}

static int worst_first(const void *a, const void *b) {
  const fk_blocker *one = a;
  const fk_blocker *other = b;
  int order = (one->remedy == FK_REMEDY_NONE) - (other->remedy == FK_REMEDY_NONE);
  order = order != 0 ? order
                     : (one->lines_behind < other->lines_behind) -
                           (one->lines_behind > other->lines_behind);
  order = order != 0 ? order : strcmp(one->place.file, other->place.file);
  return order != 0 ? order
                    : (one->place.line > other->place.line) - (one->place.line < other->place.line);
}

void fk_find_blockers(fk_map *map, uint64_t max_len, size_t inputs, fk_target_result *target) {
  const char *place = NULL;
  json_t *function = NULL;
  json_object_foreach(map->functions, place, function) {
    if (fk_json_get_count(function, "count") > 0) {
      find_in((outline){map, function, max_len, .inputs = inputs}, target);
    }
  }
  if (target->blocker_count > 0) {
    qsort(target->blockers, target->blocker_count, sizeof *target->blockers, worst_first);
  }
}
