/* Decides which headers of a library are public. */
#include "core/words.h"
#include "support/read.h"
#include "workflows/new/library.h"

#include <string.h>

enum {
  DEEPEST_FOLDER = 4
};

static void add_headers_below(const char *folder, int depth, fk_strings *paths) {
  FK_STRINGS(names);
  fk_list_folder(folder, &names);
  for (size_t i = 0; i < names.count; i++) {
    FK_AUTO char *path = fk_format("%s/%s", folder, names.items[i]);
    FK_AUTO char *cache = fk_format("%s/CMakeCache.txt", path);
    if (fk_is_one_of(names.items[i], "*.h *.hh *.hpp *.hxx")) {
      fk_strings_add_once(paths, path);
    } else if (depth < DEEPEST_FOLDER && !fk_exists(cache) &&
               !fk_has_word(names.items[i],
                            "test* example* bench* fuzz* third contrib extern* vendor* deps")) {
      add_headers_below(path, depth + 1, paths);
    }
  }
}

/* Appends the install script of each folder of the tree. */
static void read_install_scripts(const char *folder, fk_bytes *text) {
  FK_AUTO char *path = fk_format("%s/cmake_install.cmake", folder);
  FK_BYTES(script);
  fk_read_file(path, FK_LARGEST_HEADER, &script, FK_IGNORED);
  fk_bytes_add_text(text, fk_bytes_text(&script));
  for (const char *at = fk_bytes_text(&script); (at = strstr(at, "include(\"/")) != NULL;) {
    at += strlen("include(\"");
    FK_AUTO char *included = fk_copy_n(at, strcspn(at, "\""));
    FK_AUTO char *below = fk_parent_path(included);
    if (fk_ends_with(included, "/cmake_install.cmake") && !fk_equal(below, folder)) {
      read_install_scripts(below, text);
    }
  }
}

/* By its name, since a project may build with a copy of the header that it installs. */
static bool is_installed(const char *scripts, const char *path) {
  FK_AUTO char *name = fk_format("/%s\"", fk_base_name(path));
  FK_AUTO char *folder = fk_copy(path);
  bool found = fk_contains(scripts, name);
  for (char *slash = NULL; !found && (slash = strrchr(folder, '/')) != folder;) {
    *slash = '\0';
    FK_AUTO char *whole = fk_format("FILES \"%s\"", folder);
    FK_AUTO char *content = fk_format("FILES \"%s/\"", folder);
    found = fk_contains(scripts, whole) || fk_contains(scripts, content);
  }
  return found;
}

void fk_list_public_headers(const fk_library *self, const fk_strings *beside, fk_strings *public) {
  FK_AUTO char *source = fk_real_path(self->session->project.source);
  FK_STRINGS(all);
  FK_STRINGS(names);
  FK_BYTES(scripts);
  read_install_scripts(self->tree, &scripts);
  for (size_t i = 0; i < self->folders.count; i++) {
    add_headers_below(self->folders.items[i], 0, &all);
    for (size_t k = 0; k < all.count; k++) {
      fk_strings_add_once(&names, fk_base_name(all.items[k]));
    }
  }
  size_t offered = all.count;
  for (size_t i = 0; i < self->private_folders.count; i++) {
    add_headers_below(self->private_folders.items[i], 0, &all);
  }
  for (size_t i = 0; i < beside->count; i++) {
    add_headers_below(beside->items[i], 0, &all);
  }
  bool only_generated = true;
  for (size_t i = 0; i < all.count; i++) {
    only_generated = only_generated && fk_path_within(self->tree, all.items[i]);
  }
  if (only_generated) { /* its sources may be made from its headers */
    add_headers_below(source, 0, &all);
  }
  for (size_t i = 0; i < all.count; i++) {
    if (is_installed(fk_bytes_text(&scripts), all.items[i]) &&
        (i < offered || !fk_strings_has(&names, fk_base_name(all.items[i])))) {
      fk_strings_add(public, all.items[i]);
    }
  }
  bool written = false; /* a generated config.h is not yet a library's interface */
  for (size_t i = 0; i < all.count; i++) {
    bool from_source = !fk_path_within(self->tree, all.items[i]);
    written = written || (from_source && (i < offered || fk_strings_has(public, all.items[i])));
  }
  bool installs = public->count > 0;
  for (size_t i = 0; !installs && i < (written ? offered : all.count); i++) {
    const char *below = fk_path_below(source, all.items[i]);
    /* A library may offer the folder of its tests too. */
    bool is_of_tests =
        fk_equal(self->own, "TRUE") && fk_is_one_of(below, "test/* tests/* example/* examples/*");
    if (!is_of_tests && !fk_has_word(below, "internal priv private impl detail")) {
      fk_strings_add(public, all.items[i]);
    }
  }
}
