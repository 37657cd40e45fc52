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

/* Sets `added` to what it has appended, which has the line ends of the file. */
static bool append(const char *path, const fk_lines *lines, fk_bytes *added, fk_error *error) {
  FK_BYTES(old);
  if (!fk_read_file(path, LARGEST_FILE, &old, error)) {
    return false;
  }
  FK_AUTO char *printed = fk_print_lines(lines);
  FK_AUTO char *text =
      fk_format("%s\n%s", fk_ends_with(fk_bytes_text(&old), "\n") ? "" : "\n", printed);
  FK_AUTO char *ended =
      fk_replace_all(text, "\n", fk_contains(fk_bytes_text(&old), "\r\n") ? "\r\n" : "\n");
  fk_bytes_set(added, ended, strlen(ended));
  return fk_append_file(path, added, error);
}

/* The user may have edited the file during the build. */
static bool take_back(const char *path, const fk_bytes *added, fk_error *error) {
  FK_BYTES(now);
  return (fk_read_file(path, LARGEST_FILE, &now, FK_IGNORED) &&
          fk_ends_with(fk_bytes_text(&now), added->data) &&
          truncate(path, (off_t)(now.size - added->size)) == 0) ||
         fk_fail(error, "those lines do not work, and could not be taken out of %s; remove them",
                 fk_shown_path(path));
}

/* Only configures if `goal` is NULL. */
static bool run_cmake(fk_session *session, const char *goal, fk_bytes *output) {
  const fk_project *project = &session->project;
  FK_COMMAND(cmake);
  fk_command_add(&cmake, project->cmake, goal != NULL ? "--build" : "-B", project->build, NULL);
  if (goal != NULL) {
    fk_strings_printf(&cmake.arguments, "--target=%s", goal);
    fk_command_add(&cmake, project->config[0] != '\0' ? "--config" : NULL, project->config, NULL);
  } else {
    fk_command_add(&cmake, "-S", project->source, NULL);
  }
  bool ok = fk_session_run_build(session, &cmake, FK_IGNORED);
  fk_bytes_set(output, cmake.output.data, cmake.output.size);
  return ok;
}

/* Returns whether there is anything new to try. */
static bool learn_needs(fk_lines *lines, const char *output) {
  bool *need = fk_is_one_of(output, "*undefined?reference* *undefined?symbol*") ? &lines->needs_math
               : fk_contains(output, "exception handling disabled") ? &lines->needs_exceptions
               : fk_contains(output, "[-Werror")                    ? &lines->needs_quiet
                                                                    : NULL;
  bool is_new = need != NULL && !*need;
  if (is_new) {
    *need = true;
  }
  return is_new;
}

bool fk_declare_target(fk_session *session, const char *path, fk_lines *lines, fk_error *error) {
  FK_AUTO char *name = fk_target_name(lines->candidate);
  FK_AUTO char *goal = fk_format("%s_fuzz_harness", name);
  FK_BYTES(added);
  FK_BYTES(output);
  fk_show_progress("building %s in your own build", name);
  do {
    if (!append(path, lines, &added, error)) {
      return false;
    }
    if (run_cmake(session, NULL, &output) && run_cmake(session, goal, &output)) {
      return true;
    }
    if (!take_back(path, &added, error)) {
      return false;
    }
  } while (learn_needs(lines, fk_bytes_text(&output)));
  bool builds =
      run_cmake(session, NULL, &output) && (fk_equal(lines->library->type, "INTERFACE_LIBRARY") ||
                                            run_cmake(session, lines->library->name, &output));
  lines->is_refused = builds && fk_interrupts() == 0;
  return fk_fail(error, "%s",
                 lines->is_refused     ? FK_REFUSAL
                 : fk_interrupts() > 0 ? "interrupted"
                                       : "your own build fails without those lines too");
}
