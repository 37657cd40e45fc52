/* Lets a harness in a bundle find what the bundle carries, wherever it is moved and started.
 *
 * <harness>.options has sanitizer options, and says whether the harness opens files of the bundle.
 * Sanitizers read their options before any code of ours runs, so the process starts over. */
#include "harness/framework.h"
#include "run/protocol.h"
#include "support/read.h"

#include <ctype.h>
#include <limits.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define STARTED "FUZZKEEP_BUNDLED_HARNESS"

enum {
  MAX_OPTIONS = 1024 * 1024
};

__attribute__((weak)) int LLVMFuzzerRunDriver(void);
__attribute__((weak)) void *__real_dlopen(const char *path, int flags);
void *__wrap_dlopen(const char *path, int flags);
void fk_bundle_start(int argc, char **argv);
int __real_main(int argc, char **argv);
int __wrap_main(int argc, char **argv);

static char executable[PATH_MAX];

static char *in_bundle(const char *folder, const char *name) {
  return fk_format("%.*s%s%s", (int)(fk_base_name(executable) - executable), executable, folder,
                   name);
}

/* A harness may know its plugin by the path that it had in the build tree. BundleExecutable.cmake
 * keeps the end of that path. */
void *__wrap_dlopen(const char *path, int flags) {
  static const char mark[] = "/_fuzzkeep/";
  const char *built = path != NULL ? strstr(path, mark) : NULL;
  FK_AUTO char *carried = built != NULL ? in_bundle("lib/", built + strlen(mark)) : fk_copy("");
  return __real_dlopen(access(carried, R_OK) == 0 ? carried : path, flags);
}

/* Puts "key = value" of the section [asan] before what ASAN_OPTIONS has, which so wins. */
static void add_option(const char *section, const char *line) {
  FK_AUTO char *variable = fk_format("%.*s_OPTIONS", (int)strlen(section) - 2, section + 1);
  for (char *at = variable; *at != '\0'; at++) {
    *at = (char)toupper(*at);
  }
  const char *given = getenv(variable);
  int key = (int)strcspn(line, " =");
  FK_AUTO char *options = fk_format("%.*s=%s:%s", key, line, line + key + strspn(line + key, " ="),
                                    given != NULL ? given : "");
  setenv(variable, options, 1);
}

/* Returns whether the process has to start over. */
static bool apply_options(bool *has_files) {
  FK_AUTO char *path = fk_format("%s.options", executable);
  FK_BYTES(text);
  fk_error error;
  const char *section = "";
  bool changed = false;
  char *rest = fk_read_file(path, MAX_OPTIONS, &text, &error) ? text.data : NULL;
  for (const char *line = NULL; (line = strsep(&rest, "\r\n")) != NULL;) {
    if (line[0] == '[') {
      section = line;
    } else if (fk_ends_with(section, "san]") && isalpha((uint8_t)line[0])) {
      add_option(section, line);
      changed = true;
    } else if (fk_equal(section, FK_BUNDLE_SECTION) && fk_equal(line, FK_BUNDLE_HAS_FILES)) {
      *has_files = changed = true;
    } else if (fk_equal(section, FK_BUNDLE_SECTION) && fk_starts_with(line, FK_BUNDLE_PROPERTY)) {
      setenv(FK_CHOSEN_PROPERTY, line + strlen(FK_BUNDLE_PROPERTY), 1);
    }
  }
  return changed;
}

/* The engine's paths must mean what they did in the folder `from`. */
static void add_anchored(fk_strings *arguments, const char *argument, const char *from) {
  static const char *const path_flags[] = {
      "-artifact_prefix=", "-exact_artifact_path=", "-dict=",      "-merge_control_file=",
      "-features_dir=",    "-data_flow_trace=",     "-stop_file=", "-mutation_graph_file="};
  size_t at = 0;
  for (size_t i = 0; i < FK_COUNT(path_flags); i++) {
    at = fk_starts_with(argument, path_flags[i]) ? strlen(path_flags[i]) : at;
  }
  if (argument[at] != '/' && (at > 0 || access(argument, F_OK) == 0)) {
    fk_strings_printf(arguments, "%.*s%s/%s", (int)at, argument, from, argument + at);
  } else {
    fk_strings_add(arguments, argument);
  }
}

__attribute__((constructor(101))) void fk_bundle_start(int argc, char **argv) {
  bool has_files = false;
  const char *started = getenv(STARTED);
  if (readlink("/proc/self/exe", executable, sizeof executable - 1) <= 0 ||
      (started != NULL && fk_equal(started, executable)) || !apply_options(&has_files)) {
    return;
  }
  FK_STRINGS(arguments);
  char folder[PATH_MAX];
  const char *from = getcwd(folder, sizeof folder) != NULL ? folder : ".";
  FK_AUTO char *bundle = in_bundle("", "");
  fk_strings_add(&arguments, executable);
  if (has_files && LLVMFuzzerRunDriver != NULL) {
    fk_strings_printf(&arguments, "-artifact_prefix=%s/", from);
  }
  for (int i = 1; i < argc; i++) {
    add_anchored(&arguments, argv[i], has_files ? from : ".");
  }
  if (setenv(STARTED, executable, 1) != 0 || (has_files && chdir(bundle) != 0)) {
    abort();
  }
  execv(executable, arguments.items);
  abort();
}

static void abort_at_trap(int number) {
  (void)number;
  abort();
}

/* GoogleTest stops with SIGTRAP, on which an engine would not save the input. */
int __wrap_main(int argc, char **argv) {
  struct sigaction trap;
  if (sigaction(SIGTRAP, NULL, &trap) == 0 && trap.sa_handler == SIG_DFL) {
    signal(SIGTRAP, abort_at_trap);
  }
  fk_enter_frameworks(__real_main, argc, argv);
  return __real_main(argc, argv);
}
