#include "workflows/new/declare.h"
#include "core/commands.h"
#include "core/words.h"
#include "os/command.h"
#include "os/files.h"
#include "output/console.h"
#include "run/signals.h"
#include "support/read.h"
#include "workflows/session/build.h"

#include <string.h>
#include <unistd.h>

enum {
  LARGEST_FILE = 16 * 1024 * 1024
};

/* With the line ends that the file has. */
static bool append(const char *path, const fk_bytes *old, const char *lines, fk_error *error) {
  FK_AUTO char *text =
      fk_format("%s\n%s", fk_ends_with(fk_bytes_text(old), "\n") ? "" : "\n", lines);
  FK_AUTO char *ended =
      fk_replace_all(text, "\n", fk_contains(fk_bytes_text(old), "\r\n") ? "\r\n" : "\n");
  return fk_append_file(path, &(fk_bytes){ended, strlen(ended), 0}, error);
}

/* Only configures if `name` is NULL. */
static bool run_cmake(fk_session *session, const char *name, fk_bytes *output) {
  const fk_project *project = &session->project;
  FK_COMMAND(cmake);
  fk_command_add(&cmake, project->cmake, name != NULL ? "--build" : "-B", project->build, NULL);
  if (name != NULL) {
    fk_strings_printf(&cmake.arguments, "--target=%s_fuzz_harness", name);
    fk_command_add(&cmake, project->config[0] != '\0' ? "--config" : NULL, project->config, NULL);
  } else {
    fk_command_add(&cmake, "-S", project->source, NULL);
  }
  bool ok = fk_session_run_build(session, &cmake, FK_IGNORED);
  fk_bytes_set(output, cmake.output.data, cmake.output.size);
  return ok;
}

/* A trial is built without the project's warnings, and its sanitizers bring the math library. */
static bool mend(fk_bytes *lines, const char *output) {
  const char *libraries = strstr(lines->data, "\n    LIBRARIES ");
  const char *place = NULL;
  const char *addition = NULL;
  if (fk_is_one_of(output, "*undefined?reference* *undefined?symbol*") && libraries != NULL &&
      !fk_contains(libraries, " m\n") && !fk_contains(libraries, " m)")) {
    place = libraries + 1 + strcspn(libraries + 1, ")\n");
    addition = " m";
  } else if (fk_contains(output, "[-Werror") && !fk_contains(lines->data, "COMPILE_OPTIONS")) {
    place = lines->data + lines->size - strlen(")\nendif()\n");
    addition = "\n    COMPILE_OPTIONS -w";
  } else {
    return false;
  }
  FK_AUTO char *mended =
      fk_format("%.*s%s%s", (int)(place - lines->data), lines->data, addition, place);
  fk_bytes_set(lines, mended, strlen(mended));
  return true;
}

bool fk_declare_target(fk_session *session, const char *path, const char *name, fk_bytes *lines,
                       fk_error *error) {
  FK_BYTES(old);
  FK_BYTES(output);
  if (!fk_read_file(path, LARGEST_FILE, &old, error)) {
    return false;
  }
  fk_show_progress("building %s in your own build", name);
  do {
    if (!append(path, &old, lines->data, error)) {
      return false;
    }
    if (run_cmake(session, NULL, &output) && run_cmake(session, name, &output)) {
      return true;
    }
    if (truncate(path, (off_t)old.size) != 0) {
      return fk_fail(error, "the lines at the end of %s do not work; remove them", path);
    }
  } while (mend(lines, fk_bytes_text(&output)));
  run_cmake(session, NULL, &output);
  return fk_fail(error, "%s",
                 fk_interrupts() > 0 ? "interrupted"
                                     : "with those lines your own build does not make the harness; "
                                       "correct them, or put them where CMake reads them");
}
