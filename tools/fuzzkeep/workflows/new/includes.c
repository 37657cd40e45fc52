#include "workflows/new/includes.h"
#include "support/read.h"

#include <string.h>

enum {
  LEAST_UNDER_UMBRELLA = 4
};

static bool stands_alone(const fk_library *self, const char *path) {
  const json_t *included = json_object_get(self->headers, path);
  return included == NULL || json_object_size(included) > 0;
}

/* The public header that the rest of an #include line names, or NULL if not just one has that name.
 */
static const char *header_named(const fk_library *self, const char *rest) {
  rest += strspn(rest, " \t\"<./");
  FK_AUTO char *ending = fk_format("/%.*s", (int)strcspn(rest, "\">"), rest);
  const char *found = NULL;
  const char *header = NULL;
  json_t *unused = NULL;
  size_t count = 0;
  json_object_foreach(self->headers, header, unused) {
    if (fk_ends_with(header, ending)) {
      found = header;
      count++;
    }
  }
  return count == 1 && stands_alone(self, found) ? found : NULL;
}

/* What is under an #if may be for another system. */
static void read_source(fk_library *self, const char *path) {
  FK_BYTES(text);
  json_auto_t *before = json_object();
  int depth = 0;
  fk_read_file(path, FK_LARGEST_HEADER, &text, FK_IGNORED);
  for (char *rest = text.data; rest != NULL;) {
    const char *line = strsep(&rest, "\n");
    line += strspn(line, " \t\xef\xbb\xbf");
    line = line[0] == '#' ? line + 1 + strspn(line + 1, " \t") : "";
    depth += fk_starts_with(line, "if") - fk_starts_with(line, "endif");
    const char *header = depth == 0 && fk_starts_with(line, "include")
                             ? header_named(self, line + strlen("include"))
                             : NULL;
    if (header == NULL) {
      continue;
    }
    if (!fk_set_has(self->earlier, header)) {
      json_object_set_new(self->earlier, header, json_copy(before));
    }
    json_t *earlier = json_object_get(self->earlier, header);
    const char *other = NULL;
    json_t *unused = NULL;
    void *next = NULL;
    json_object_foreach_safe(earlier, next, other, unused) {
      if (!fk_set_has(before, other)) {
        json_object_del(earlier, other);
      }
    }
    fk_set_add(before, header);
  }
}

void fk_read_include_order(fk_library *library, json_t *commands) {
  const char *target = NULL;
  json_t *entries = NULL;
  library->earlier = json_object();
  library->tried_alone = json_object();
  json_object_foreach(commands, target, entries) {
    for (size_t i = 0; i < json_array_size(entries); i++) {
      read_source(library, fk_json_get_text(json_array_get(entries, i), "file"));
    }
  }
}

/* Also one that it includes itself: headers that include each other may work in only one order. */
void fk_add_in_order(const fk_library *library, const char *header, fk_strings *paths) {
  const char *other = NULL;
  json_t *unused = NULL;
  json_object_foreach(json_object_get(library->earlier, header), other, unused) {
    fk_strings_add_once(paths, other);
  }
  fk_strings_add_once(paths, header);
}

static size_t count_public(const fk_library *self, const json_t *included) {
  const char *path = NULL;
  json_t *unused = NULL;
  size_t count = 0;
  json_object_foreach(self->headers, path, unused) {
    count += fk_set_has(included, path);
  }
  return count;
}

/* A header that includes most of the others is the one that users are meant to include. */
static const char *umbrella_over(const fk_library *self, const char *path) {
  size_t most = stands_alone(self, path)
                    ? FK_MAX(json_object_size(self->headers) / 2, (size_t)LEAST_UNDER_UMBRELLA - 1)
                    : 0;
  const char *best = path;
  const char *header = NULL;
  json_t *included = NULL;
  json_object_foreach(self->headers, header, included) {
    if (fk_set_has(included, path) && count_public(self, included) > most) {
      most = count_public(self, included);
      best = header;
    }
  }
  return best;
}

static const char *as_written(const fk_library *library, const char *header) {
  const fk_strings *const lists[] = {&library->folders, &library->private_folders};
  const char *shortest = header;
  for (size_t i = 0; i < FK_COUNT(lists) && shortest == header; i++) {
    for (size_t k = 0; k < lists[i]->count; k++) {
      const char *below = fk_path_below(lists[i]->items[k], header);
      shortest = strlen(below) < strlen(shortest) ? below : shortest;
    }
  }
  return shortest;
}

char *fk_library_include(const fk_library *library, const char *path) {
  return fk_copy(as_written(library, umbrella_over(library, path)));
}

/* A source may include a private header first, which needs others or defines something. So those
 * before a header are forgotten once it has compiled alone. */
static void try_alone(const fk_library *self, const char *header) {
  FK_COMMAND(clang);
  if (json_object_size(json_object_get(self->earlier, header)) == 0 ||
      !fk_set_add(self->tried_alone, header)) {
    return;
  }
  fk_library_command(self, &self->private_folders, &clang);
  fk_command_add(&clang, "-include", "stddef.h", "-include", "stdint.h", "-include", "stdio.h",
                 "-fsyntax-only", header, NULL);
  if (fk_command_run(&clang, FK_IGNORED)) {
    json_object_del(self->earlier, header);
  }
}

void fk_library_add_includes(const fk_library *library, const fk_strings *paths,
                             fk_strings *includes) {
  FK_STRINGS(headers);
  for (size_t i = 0; i < paths->count; i++) {
    bool is_brought = false;
    for (size_t k = 0; k < i; k++) {
      const json_t *included =
          json_object_get(library->headers, umbrella_over(library, paths->items[k]));
      is_brought = is_brought || fk_set_has(included, paths->items[i]);
    }
    if (!is_brought) {
      const char *header = umbrella_over(library, paths->items[i]);
      try_alone(library, header);
      fk_add_in_order(library, header, &headers);
    }
  }
  for (size_t i = 0; i < headers.count; i++) {
    fk_strings_add_once(includes, as_written(library, headers.items[i]));
  }
}
