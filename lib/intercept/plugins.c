/* Makes an instrumented harness open its own build's plugins, also where the project names those of
 * the normal build or of the source tree. cmake/modules/Plugins.cmake links this as dlopen(). */
#include <dlfcn.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

/* The paths of the harness's plugins, one after the other, and then an empty one. */
extern const char fk_plugin_files[];
__attribute__((weak)) void *__interceptor_dlopen(const char *path, int flags);
void *fk_open_plugin(const char *path, int flags);

static size_t shared_end(const char *a, const char *b) {
  size_t a_size = strlen(a);
  size_t b_size = strlen(b);
  size_t size = 0;
  while (size < a_size && size < b_size && a[a_size - size - 1] == b[b_size - size - 1]) {
    size++;
  }
  return size;
}

/* A bare name is left to the run path. Of several plugins with one name, the folders decide. */
static const char *own_copy(const char *path) {
  char real[PATH_MAX];
  const char *name = path != NULL ? strrchr(path, '/') : NULL;
  if (name == NULL || realpath(path, real) == NULL || strstr(real, "/_fuzzkeep/") != NULL) {
    return path;
  }
  const char *best = path;
  size_t needed = strlen(name);
  for (const char *file = fk_plugin_files; *file != '\0'; file += strlen(file) + 1) {
    if (shared_end(file, path) >= needed) {
      needed = shared_end(file, path) + 1;
      best = file;
    }
  }
  return best;
}

void *fk_open_plugin(const char *path, int flags) {
  void *(*next)(const char *, int) = __interceptor_dlopen;
  if (next == NULL) {
    *(void **)&next = dlsym(RTLD_NEXT, "dlopen");
  }
  return next(own_copy(path), flags);
}
