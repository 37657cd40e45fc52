#include "target/inputs.h"
#include "support/read.h"

#include <errno.h>
#include <fts.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

bool fk_input_read(const char *path, fk_bytes *content, fk_error *error) {
  struct stat status;
  if (stat(path, &status) != 0) {
    return fk_fail(error, "cannot read %s: %s", path, strerror(errno));
  }
  if (S_ISDIR(status.st_mode)) {
    return fk_fail(error, "cannot read %s: %s", path,
                   access(path, R_OK | X_OK) != 0
                       ? strerror(errno)
                       : "links to folders are not followed; name the folder in SEEDS instead");
  }
  if (!S_ISREG(status.st_mode)) {
    return fk_fail(error, "cannot read %s: it is not a regular file", path);
  }
  if (status.st_size > FK_MAX_INPUT_SIZE) {
    return fk_fail(error, "%s is larger than the limit of 64 MiB for one input", path);
  }
  return fk_read_file(path, FK_MAX_INPUT_SIZE, content, error);
}

void fk_inputs_below(const char *root, fk_strings *paths) {
  FK_STRINGS(roots);
  FK_STRINGS(found);
  fk_strings_add(&roots, root);
  FTS *walk = fts_open(roots.items, FTS_PHYSICAL | FTS_COMFOLLOW | FTS_NOCHDIR, NULL);
  if (walk == NULL) {
    fk_strings_add(paths, root);
    return;
  }
  for (FTSENT *entry = fts_read(walk); entry != NULL; entry = fts_read(walk)) {
    if (entry->fts_level > 0 && entry->fts_name[0] == '.') {
      fts_set(walk, entry, FTS_SKIP);
    } else if (entry->fts_info != FTS_D && entry->fts_info != FTS_DP) {
      fk_strings_add(&found, entry->fts_path);
    }
  }
  fts_close(walk);
  fk_strings_sort(&found);
  fk_strings_add_all(paths, &found);
}

void fk_inputs_if_any(const char *root, fk_strings *paths) {
  struct stat status;
  if (lstat(root, &status) == 0 || errno != ENOENT) {
    fk_inputs_below(root, paths);
  }
}

char *fk_corpus_test_name(const fk_target *target, const char *relative) {
  return fk_format("%s/%s%s", target->name, relative[0] == '@' ? "@" : "", relative);
}

void fk_input_tests(const fk_target *target, fk_strings *tests) {
  FK_STRINGS(paths);
  fk_inputs_if_any(target->corpus, &paths);
  for (size_t i = 0; i < paths.count; i++) {
    const char *rest = paths.items[i] + strlen(target->corpus);
    fk_strings_adopt(tests, fk_corpus_test_name(target, *rest == '/' ? rest + 1 : "."));
  }
  for (size_t seed = 0; seed < FK_MIN(target->seed_paths.count, target->seed_labels.count);
       seed++) {
    const char *root = target->seed_paths.items[seed];
    fk_strings_free(&paths);
    fk_inputs_below(root, &paths);
    for (size_t i = 0; i < paths.count; i++) {
      fk_strings_printf(tests, "%s/@seeds/%s%s", target->name, target->seed_labels.items[seed],
                        paths.items[i] + strlen(root));
    }
  }
}
