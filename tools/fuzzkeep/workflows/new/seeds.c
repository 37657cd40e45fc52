#include "workflows/new/seeds.h"
#include "core/words.h"
#include "os/files.h"

#include <string.h>
#include <sys/stat.h>

enum {
  DEEPEST_FOLDER = 5,
  LARGEST_SEED = 64 * 1024,
  LARGEST_FOLDER = 200, /* each seed becomes a test */
  MOST_OF_A_FOLDER = 4,
  MOST_SUGGESTIONS = 8
};

#define SAMPLE_FOLDERS                                                                             \
  "sample* *data fixture* input* seed* resource* corpus corpora testcase* files suite"

typedef struct search {
  const char *source;
  const char *names;
  fk_strings typed;   /* their extension is in `names` */
  fk_strings untyped; /* they are in a folder for samples */
} search;

static bool is_of_format(const search *self, const char *name) {
  static const char *const aliases[][2] = {{"yml", "yaml"}, {"md", "markdown"}, {"jpg", "jpeg"},
                                           {"tif", "tiff"}, {"gz", "gzip"},     {"htm", "html"},
                                           {"zst", "zstd"}};
  const char *dot = strrchr(name, '.');
  FK_AUTO char *ending = fk_format("*%s", dot != NULL ? dot + 1 : "");
  bool found = dot != NULL && strlen(dot) > 3 && fk_has_word(self->names, ending);
  for (size_t i = 0; dot != NULL && i < FK_COUNT(aliases); i++) {
    found = found ||
            (fk_equal(dot + 1, aliases[i][0]) && strcasestr(self->names, aliases[i][1]) != NULL);
  }
  return found;
}

static bool is_code(const char *name) {
  return fk_is_one_of(
      name,
      "*.[chSso] *.[ch]pp *.[ch]xx *.cc *.hh *.in *.inc *.cmake CMakeLists.txt Makefile* *.am *.ac "
      "*.m4 "
      "*.py *.sh *.pl *.build *.dict *.expected *Presets.json README* LICENSE* *[][;\"$\\\\]*");
}

static void suggest(fk_strings *seeds, const char *folder, const fk_strings *files, size_t all) {
  if (files->count > 1 && files->count == all && all <= LARGEST_FOLDER) {
    fk_strings_add(seeds, folder);
    return;
  }
  for (size_t i = 0; i < FK_MIN(files->count, (size_t)MOST_OF_A_FOLDER); i++) {
    fk_strings_add(seeds, files->items[i]);
  }
}

static void look_in(search *self, const char *folder, int depth) {
  FK_STRINGS(paths);
  FK_STRINGS(typed);
  FK_STRINGS(untyped);
  const char *below = depth > 0 ? fk_path_below(self->source, folder) : "";
  fk_glob_folder(folder, "*", &paths);
  for (size_t i = 0; i < paths.count; i++) {
    const char *name = fk_base_name(paths.items[i]);
    FK_AUTO char *cache = fk_format("%s/CMakeCache.txt", paths.items[i]);
    FK_AUTO char *records = fk_format("%s/.fuzzkeep", paths.items[i]);
    struct stat status;
    if (lstat(paths.items[i], &status) != 0 || is_code(name)) {
      continue;
    }
    if (S_ISDIR(status.st_mode) && depth < DEEPEST_FOLDER && !fk_exists(cache) &&
        !fk_exists(records) &&
        !fk_has_word(name,
                     "third extern* vendor* deps modules fuzzkeep googletest scripts contrib")) {
      look_in(self, paths.items[i], depth + 1);
    } else if (S_ISREG(status.st_mode) && status.st_size > 0 && status.st_size <= LARGEST_SEED &&
               depth > 0) {
      fk_strings_add(is_of_format(self, name) ? &typed : &untyped,
                     fk_path_below(self->source, paths.items[i]));
    }
  }
  suggest(&self->typed, below, &typed, paths.count);
  if (fk_has_word(fk_base_name(below), SAMPLE_FOLDERS) ||
      (fk_has_word(below, "example*") && untyped.count == paths.count)) {
    suggest(&self->untyped, below, &untyped, paths.count);
  }
}

void fk_suggest_seeds(const char *source, const char *names, fk_strings *seeds) {
  search self = {.source = source, .names = names};
  look_in(&self, source, 0);
  const fk_strings *found = self.typed.count > 0 ? &self.typed : &self.untyped;
  for (size_t i = 0; i < FK_MIN(found->count, (size_t)MOST_SUGGESTIONS); i++) {
    fk_strings_add(seeds, found->items[i]);
  }
  fk_strings_free(&self.typed);
  fk_strings_free(&self.untyped);
}
