#include "instrument/brought.h"
#include "instrument/flags.h"

#include <dirent.h>
#include <fcntl.h>
#include <limits.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct linking {
  const char *build;
  const char *tree;
  long long first_run; /* no later than CMake's first */
} linking;

/* What CMake and FuzzKeep keep in a build folder. Each may have been removed and made again. */
static const char *const traces[] = {"CMakeFiles",          "CMakeCache.txt",      "_fuzzkeep",
                                     "cmake_install.cmake", "CTestTestfile.cmake", "Makefile",
                                     ".ninja_log",          ".ninja_deps",         NULL};

static long long nanoseconds(struct statx_timestamp time) {
  return time.tv_sec * 1000000000LL + time.tv_nsec;
}

static bool examine(const char *folder, const char *name, struct statx *file) {
  FK_AUTO char *path = fk_format("%s/%s", folder, name);
  return statx(AT_FDCWD, path, AT_SYMLINK_NOFOLLOW, STATX_BASIC_STATS | STATX_BTIME, file) == 0 &&
         (file->stx_mask & STATX_BTIME) != 0;
}

static void link_file(const linking *self, const char *name) {
  FK_AUTO char *original = fk_format("%s/%s", self->build, name);
  FK_AUTO char *link = fk_format("%s/%s", self->tree, name);
  for (char *slash = link + strlen(self->tree); (slash = strchr(slash + 1, '/')) != NULL;) {
    *slash = '\0';
    mkdir(link, 0777);
    *slash = '/';
  }
  symlinkat(original, AT_FDCWD, link);
}

/* `below` is "" or ends with a slash. A cache may have restored what another build made. */
static void link_folder(const linking *self, const char *below) {
  FK_AUTO char *path = fk_format("%s/%s", self->build, below);
  struct statx file;
  bool is_built =
      below[0] != '\0' && (examine(path, "CMakeFiles", &file) || fk_equal(below, "_deps/"));
  DIR *folder = is_built ? NULL : opendir(path);
  for (struct dirent *entry = NULL; folder != NULL && (entry = readdir(folder)) != NULL;) {
    if (entry->d_name[0] == '.' || fk_matches_any(entry->d_name, traces) ||
        !examine(path, entry->d_name, &file) || nanoseconds(file.stx_btime) > self->first_run) {
      continue;
    }
    FK_AUTO char *name =
        fk_format("%s%s%s", below, entry->d_name, S_ISDIR(file.stx_mode) ? "/" : "");
    (S_ISDIR(file.stx_mode) ? link_folder : link_file)(self, name);
  }
  if (folder != NULL) {
    closedir(folder);
  }
}

void fk_link_brought_files(const char *build, const char *tree) {
  linking self = {build, tree, LLONG_MAX};
  for (const char *const *name = traces; *name != NULL; name++) {
    struct statx file;
    /* In a copy of a build folder, files are made in any order, but older than the copy. */
    if (examine(build, *name, &file)) {
      self.first_run =
          FK_MIN(self.first_run, FK_MIN(nanoseconds(file.stx_btime), nanoseconds(file.stx_mtime)));
    }
  }
  if (self.first_run != LLONG_MAX) {
    link_folder(&self, "");
  }
}
