#include "workflows/change/diff.h"
#include "store/git.h"
#include "target/inputs.h"

#include <stdlib.h>
#include <string.h>

static bool is_in_build_tree(const char *top, const char *path) {
  FK_AUTO char *folder = fk_copy(path);
  while (strlen(folder) > strlen(top)) {
    FK_AUTO char *cache = fk_format("%s/CMakeCache.txt", folder);
    FK_AUTO char *lists = fk_format("%s/CMakeLists.txt", folder);
    if (fk_exists(cache) && !fk_exists(lists)) {
      return true;
    }
    *strrchr(folder, '/') = '\0';
  }
  return fk_contains(path + strlen(top), "/_fuzzkeep/") ||
         fk_contains(path + strlen(top), "/CMakeFiles/");
}

bool fk_list_changed_files(const char *top, const char *base, const fk_strings *ignored,
                           fk_changed_files *files, fk_error *error) {
  FK_BYTES(tracked);
  FK_BYTES(untracked);
  FK_STRINGS(names);
  if (!fk_git(top, &tracked, error, "diff", "--name-only", "-z", "--no-renames", "--no-relative",
              "--ignore-submodules=none", base, "--", NULL) ||
      !fk_git(top, &untracked, error, "ls-files", "-z", "--others", "--exclude-standard", NULL)) {
    return false;
  }
  files->top = top;
  fk_git_split(&tracked, &names);
  fk_git_split(&untracked, &names);
  for (size_t i = 0; i < names.count; i++) {
    FK_AUTO char *path =
        fk_format("%s/%.*s", top, (int)strlen(names.items[i]) - fk_ends_with(names.items[i], "/"),
                  names.items[i]);
    if (!fk_strings_has(ignored, path) && !is_in_build_tree(top, path)) {
      fk_strings_add(&files->paths, path);
    }
  }
  return true;
}

static void add_lines(json_t *lines, unsigned long first, unsigned long count) {
  for (unsigned long line = first; line < first + count; line++) {
    FK_AUTO char *key = fk_format("%lu", line);
    fk_set_add(lines, key);
  }
}

json_t *fk_changed_lines(const char *top, const char *base, const char *path, fk_error *error) {
  FK_BYTES(text);
  if (!fk_git(top, &text, error, "diff", "--unified=0", "--inter-hunk-context=0", "--no-color",
              "--no-ext-diff", "--no-textconv", "--no-renames", "--text", base, "--",
              fk_path_below(top, path), NULL)) {
    return NULL;
  }
  json_t *lines = json_object();
  fk_bytes_replace(&text, '\0', ' ');
  /* "@@ -<old> +<first>[,<count>] @@" */
  for (const char *at = fk_bytes_text(&text);
       (at = strstr(at, "\n@@ -")) != NULL && (at = strchr(at, '+')) != NULL;) {
    char *end = NULL;
    unsigned long first = strtoul(at + 1, &end, 10);
    unsigned long count = *end == ',' ? strtoul(end + 1, NULL, 10) : 1;
    FK_AUTO char *next = fk_format("%lu", first + 1);
    add_lines(lines, first, count);
    if (count == 0) {
      json_object_set_new(lines, next, json_false());
    }
  }
  if (text.size == 0 && fk_input_read(path, &text, FK_IGNORED)) { /* git does not know it yet */
    unsigned long count = 1;
    for (size_t i = 0; i < text.size; i++) {
      count += text.data[i] == '\n';
    }
    add_lines(lines, 1, count);
  }
  return lines;
}
