#include "workflows/corpus/sources.h"
#include "core/go_corpus.h"
#include "os/command.h"
#include "os/files.h"
#include "target/inputs.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

static bool add_file(fk_sources *self, const char *path, const char *label, size_t depth,
                     const char *prefix, fk_error *error) {
  FK_BYTES(content);
  fk_go_file go = {0};
  if (!fk_input_read(path, &content, error) ||
      !fk_import_admit(&self->load, label, content.size, depth, error)) {
    return false;
  }
  bool is_go = !self->raw && fk_is_go_file(&content);
  bool ok = !is_go || fk_go_parse(&go, label, &content, error);
  fk_go_file_free(&go);
  self->files = fk_resize(self->files, self->count + 1, sizeof(fk_source_file));
  self->files[self->count++] =
      (fk_source_file){fk_absolute_path(path), fk_copy(label), prefix, is_go};
  return ok || fk_fail(error, "%s (--raw takes the file as it is)", error->text);
}

static bool holds(const char *folder, const char *name) {
  FK_AUTO char *path = fk_format("%s/%s", folder, name);
  return fk_exists(path);
}

static bool is_afl_instance(const char *folder) {
  return holds(folder, "queue") && (holds(folder, "fuzzer_stats") || holds(folder, "crashes"));
}

static bool is_real_folder(const char *path) {
  struct stat status;
  return lstat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

/* AFL++ keeps its inputs in three kinds of folder, among statistics and a README. */
static bool add_folder(fk_sources *self, const char *folder, const char *label, size_t depth,
                       fk_error *error) {
  FK_AUTO char *real = fk_real_path(folder);
  FK_AUTO char *parent = fk_parent_path(real);
  FK_STRINGS(names);
  bool instance = is_afl_instance(folder);
  bool afl_inputs = is_afl_instance(parent);
  bool afl_crashes = afl_inputs && fk_starts_with(fk_base_name(real), "crashes");
  if (access(folder, R_OK | X_OK) != 0) {
    return fk_fail(error, "cannot read %s: %s", label, strerror(errno));
  }
  bool ok = fk_import_admit(&(fk_import_load){0}, label, 0, depth, error);
  fk_list_folder(folder, &names);
  for (size_t i = 0; ok && i < names.count; i++) {
    const char *name = names.items[i];
    FK_AUTO char *path = fk_format("%s/%s", folder, name);
    FK_AUTO char *inner = fk_format("%s%s%s", label, fk_ends_with(label, "/") ? "" : "/", name);
    if ((instance && !fk_equal(name, "queue") && !fk_starts_with(name, "crashes") &&
         !fk_starts_with(name, "hangs")) ||
        (afl_inputs && fk_equal(name, "README.txt"))) {
      continue;
    }
    ok = is_real_folder(path)
             ? add_folder(self, path, inner, depth + 1, error)
             : add_file(self, path, inner, depth,
                        afl_crashes ? "crash-" : fk_regression_prefix(name), error);
  }
  return ok;
}

static bool run_tar(const fk_sources *self, fk_command *tar, const char *mode, const char *archive,
                    fk_error *error) {
  FK_AUTO char *path = fk_absolute_path(archive);
  fk_strings_add(&tar->environment, "LC_ALL=C.UTF-8");
  fk_command_add(tar, self->cmake, "-E", "tar", mode, path, NULL);
  return fk_command_run(tar, error) ||
         (tar->finished && fk_fail(error, "it is damaged, encrypted, or no zip archive"));
}

static bool add_archive(fk_sources *self, const char *path, fk_error *error) {
  FK_AUTO char *folder = fk_format("%s/archive-%zu", self->scratch, self->count);
  FK_COMMAND(list);
  FK_COMMAND(unpack);
  list.parsed = true;
  unpack.directory = folder;
  if (!run_tar(self, &list, "tvf", path, error) ||
      !fk_listing_check(&list.output, self->load, error) || !fk_make_folder(folder, error) ||
      !run_tar(self, &unpack, "xf", path, error)) {
    return fk_fail(error, "%s: %s (--raw takes the archive itself as one input)", path,
                   error->text);
  }
  return add_folder(self, folder, path, 0, error);
}

static bool is_archive(const char *path) {
  const char *extension = strrchr(fk_base_name(path), '.');
  struct stat status;
  return extension != NULL && strcasecmp(extension, ".zip") == 0 && stat(path, &status) == 0 &&
         S_ISREG(status.st_mode);
}

bool fk_sources_add(fk_sources *sources, const char *path, fk_error *error) {
  size_t before = sources->count;
  bool ok = fk_is_folder(path) ? add_folder(sources, path, path, 0, error)
            : !sources->raw && is_archive(path)
                ? add_archive(sources, path, error)
                : add_file(sources, path, path, 0, fk_regression_prefix(path), error);
  return ok &&
         (sources->count > before ||
          fk_fail(error, "%s holds no input; names that start with a dot do not count", path));
}

void fk_sources_free(fk_sources *sources) {
  for (size_t i = 0; i < sources->count; i++) {
    free(sources->files[i].path);
    free(sources->files[i].label);
  }
  free(sources->files);
  fk_remove(sources->scratch);
  *sources = (fk_sources){0};
}
