/* Reads the text that values.h describes. */
#include "draws/values.h"

#include <stdlib.h>
#include <string.h>

static bool accept_text(const char **at, const char *text) {
  *at += strspn(*at, " ");
  bool found = fk_starts_with(*at, text);
  *at += found ? strlen(text) : 0;
  return found;
}

/* Returns "" if a value comes next. The caller frees the name. */
static char *parse_name(const char **at) {
  *at += strspn(*at, " ");
  const char *start = *at;
  size_t size = strcspn(start, "=,\"[]{}");
  if (start[size] != '=') {
    return fk_copy("");
  }
  *at += size + 1;
  while (size > 0 && start[size - 1] == ' ') {
    size--;
  }
  return fk_copy_n(start, size);
}

/* Returns 0 unless a whole scalar of printable ASCII starts `text`. */
static size_t scalar_size(const char *text) {
  size_t size = 1;
  if (text[0] != '"') {
    size = strspn(text, "0123456789+-.abcdefghijklmnopqrstuvwxyzE");
    return fk_starts_with(text, "...") ? 0 : size;
  }
  for (bool escaped = false; escaped || text[size] != '"'; size++) {
    if (text[size] < ' ' || text[size] > '~') {
      return 0;
    }
    escaped = !escaped && text[size] == '\\';
  }
  return size + 1;
}

static bool parse_member(fk_value *parent, const char **at, size_t depth);

static bool parse_members(fk_value *value, const char **at, const char *close, size_t depth) {
  if (accept_text(at, close)) {
    return true;
  }
  do {
    const char *before = *at;
    value->unfinished = accept_text(at, "...") && accept_text(at, close);
    if (value->unfinished) {
      return true;
    }
    *at = before;
    if (!parse_member(value, at, depth + 1)) {
      return false;
    }
  } while (accept_text(at, ","));
  return accept_text(at, close);
}

static bool parse_member(fk_value *parent, const char **at, size_t depth) {
  char *name = parse_name(at);
  bool ok = depth < FK_MAX_DEPTH && (name[0] == '\0' || fk_is_draw_name(name));
  if (ok && accept_text(at, "[")) {
    ok = parse_members(fk_value_add(parent, FK_VALUE_LIST, name, NULL), at, "]", depth);
  } else if (ok && accept_text(at, "{")) {
    ok = parse_members(fk_value_add(parent, FK_VALUE_GROUP, name, NULL), at, "}", depth);
  } else if (ok) {
    size_t size = scalar_size(*at);
    char *scalar = fk_copy_n(*at, size);
    fk_value_add(parent, FK_VALUE_SCALAR, name, scalar);
    free(scalar);
    *at += size;
    ok = size > 0;
  }
  free(name);
  return ok;
}

bool fk_values_parse(fk_value *group, const char *line, fk_error *error) {
  const char *at = line;
  return (parse_member(group, &at, 0) && at[strspn(at, " ")] == '\0') ||
         fk_fail(error, "value %lu is malformed, or nested too deeply, at character %lu",
                 (unsigned long)group->count, (unsigned long)(at - line) + 1);
}
