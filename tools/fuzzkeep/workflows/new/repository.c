#include "workflows/new/repository.h"
#include "core/words.h"
#include "store/json.h"
#include "survey/protocol.h"
#include "workflows/draft/examples.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#define CODE "*.[ch] *.[ch]pp *.[ch]xx *.cc *.hh"

enum {
  DEEPEST_FOLDER = 8,
  MOST_FILES = 50000,
  MOST_SAMPLES = 800,
  SMALL_SAMPLE = 16 * 1024,
  LARGE_SAMPLE = 256 * 1024, /* a larger one is tried only as the smallest of its kind */
  SNIFFED = 64
};

typedef struct file {
  char *path;
  char *kind; /* its extension, and the first bytes of a binary one */
  size_t size;
  size_t turn; /* among those of its kind */
  size_t peers;
} file;

typedef struct walk {
  fk_repository *repository;
  char *own; /* FuzzKeep's folder */
  file *files;
  size_t count;
} walk;

bool fk_is_project_file(const char *path) {
  return fk_is_one_of(
      fk_base_name(path),
      CODE " *.in *.inc *.cmake CMakeLists.txt Makefile* *.am *.ac *.m4 *.py *.sh *.java *.go *.cs "
           "*.rs *.kt "
           "*.pl *.build *.bazel *.bzl *.dict *.md *.rst *Presets.json README* LICEN[CS]E* "
           "COPYING* CHANGE* Change* NEWS* AUTHORS* CONTRIBUTING*");
}

static char *kind_of(const char *path) {
  const char *dot = strrchr(fk_base_name(path), '.');
  unsigned char start[SNIFFED] = {0};
  FILE *stream = fopen(path, "rbe");
  size_t size = stream != NULL ? fread(start, 1, sizeof start, stream) : 0;
  bool binary = false;
  for (size_t i = 0; i < size; i++) {
    binary = binary || start[i] < '\t';
  }
  if (stream != NULL) {
    fclose(stream);
  }
  FK_AUTO char *folder = fk_parent_path(path);
  return fk_is_project_file(path) ? fk_copy("")
                                  : fk_format("%s %02x%02x",
                                              dot != NULL ? dot
                                              : binary    ? ""
                                                          : folder,
                                              binary * start[0], binary * start[1]);
}

static void add_file(walk *self, const char *path, size_t size) {
  const char *below = fk_path_below(self->repository->source, path);
  bool is_code = fk_is_one_of(fk_base_name(path), CODE);
  if (is_code || (strchr(below, '/') == NULL && fk_is_readme(below))) {
    fk_strings_add(&self->repository->examples, path);
  }
  if (is_code) {
    fk_strings_add(&self->repository->code, path);
  } else if (fk_ends_with(path, ".dict")) {
    fk_strings_add(&self->repository->dictionaries, path);
  }
  /* CMake cannot name every file. */
  if (size > 0 && size <= FK_LARGEST_SAMPLE && strpbrk(below, "[];\"$\\\n") == NULL) {
    self->files = fk_resize(self->files, self->count + 1, sizeof *self->files);
    self->files[self->count++] = (file){fk_copy(path), kind_of(path), size, 0, 0};
  }
}

static void look_in(walk *self, const char *folder, int depth) {
  FK_STRINGS(paths);
  fk_glob_folder(folder, "*", &paths);
  for (size_t i = 0; i < paths.count && self->count < MOST_FILES; i++) {
    const char *path = paths.items[i];
    FK_AUTO char *cache = fk_format("%s/CMakeCache.txt", path);
    FK_AUTO char *records = fk_format("%s/.fuzzkeep", path);
    struct stat status;
    if (lstat(path, &status) != 0) {
      continue;
    }
    if (S_ISREG(status.st_mode)) {
      add_file(self, path, (size_t)status.st_size);
    } else if (S_ISDIR(status.st_mode) && depth < DEEPEST_FOLDER && !fk_exists(cache) &&
               !fk_exists(records) && !fk_equal(path, self->own) &&
               !fk_is_one_of(fk_base_name(path), "CMakeFiles _fuzzkeep _deps")) {
      look_in(self, path, depth + 1);
    }
  }
}

/* Within a kind, the small files come first, in an order that has nothing to do with their names.
 */
static int by_kind(const void *a, const void *b) {
  const file *one = a;
  const file *other = b;
  int order = strcmp(one->kind, other->kind);
  size_t sizes[] = {FK_MAX(one->size, (size_t)SMALL_SAMPLE),
                    FK_MAX(other->size, (size_t)SMALL_SAMPLE)};
  uint64_t hashes[] = {fk_hash(fk_base_name(one->path), strlen(fk_base_name(one->path))),
                       fk_hash(fk_base_name(other->path), strlen(fk_base_name(other->path)))};
  return order != 0               ? order
         : sizes[0] != sizes[1]   ? (sizes[0] < sizes[1] ? -1 : 1)
         : hashes[0] != hashes[1] ? (hashes[0] < hashes[1] ? -1 : 1)
                                  : strcmp(one->path, other->path);
}

static int by_turn(const void *a, const void *b) {
  const file *one = a;
  const file *other = b;
  return one->turn != other->turn     ? (one->turn < other->turn ? -1 : 1)
         : one->peers != other->peers ? (one->peers > other->peers ? -1 : 1)
                                      : strcmp(one->path, other->path);
}

void fk_repository_read(fk_repository *repository, const fk_project *project) {
  walk self = {repository, fk_real_path(project->root), fk_alloc(sizeof(file)), 0};
  repository->source = fk_real_path(project->source);
  FK_AUTO char *hidden = fk_format("%s/.clusterfuzzlite", repository->source);
  look_in(&self, repository->source, 0);
  look_in(&self, hidden, 1); /* where that service wants a project's harnesses */
  qsort(self.files, self.count, sizeof(file), by_kind);
  for (size_t first = 0, end = 0; first < self.count; first = end) {
    while (end < self.count && fk_equal(self.files[end].kind, self.files[first].kind)) {
      end++;
    }
    for (size_t i = first; i < end; i++) {
      self.files[i].turn = (i - first) * (self.files[i].kind[0] == '\0' ? 8 : 1);
      self.files[i].peers = end - first;
    }
  }
  qsort(self.files, self.count, sizeof(file), by_turn);
  for (size_t i = 0; i < self.count; i++) {
    if (repository->samples.count < MOST_SAMPLES &&
        (self.files[i].size <= LARGE_SAMPLE || self.files[i].turn == 0)) {
      fk_strings_add(&repository->samples, self.files[i].path);
    }
    free(self.files[i].path);
    free(self.files[i].kind);
  }
  free(self.files);
  free(self.own);
}

void fk_repository_free(fk_repository *repository) {
  free(repository->source);
  fk_strings_free(&repository->code);
  fk_strings_free(&repository->examples);
  fk_strings_free(&repository->dictionaries);
  fk_strings_free(&repository->samples);
}
