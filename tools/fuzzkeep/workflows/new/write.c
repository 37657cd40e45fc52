#include "workflows/new/write.h"
#include "core/commands.h"
#include "output/console.h"
#include "support/read.h"
#include "workflows/new/seeds.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

enum {
  SHOWN_OUTPUT = 2000,
  LARGEST_FILE = 16 * 1024 * 1024
};

static bool compiles(const fk_library *library, const fk_strings *folders, const char *path) {
  FK_COMMAND(clang);
  fk_library_command(library, folders, &clang);
  fk_command_add(&clang, "-fsyntax-only", path, NULL);
  bool ok = fk_command_run(&clang, FK_IGNORED);
  fk_say_quoted(&clang.output, ok ? 0 : SHOWN_OUTPUT);
  return ok;
}

static bool finds_headers(const fk_library *library, const fk_strings *folders, const char *path) {
  FK_COMMAND(clang);
  fk_library_command(library, folders, &clang);
  fk_command_add(&clang, "-E", "-o", "/dev/null", path, NULL);
  return fk_command_run(&clang, FK_IGNORED);
}

/* Appends the fewest folders that the library does not offer, and the harness needs. */
static void find_folders(const fk_library *library, const char *path, fk_strings *needed) {
  const fk_strings *all = &library->private_folders;
  for (size_t i = 0; i < all->count; i++) {
    FK_STRINGS(others);
    fk_strings_add_all(&others, needed);
    for (size_t k = i + 1; k < all->count; k++) {
      fk_strings_add(&others, all->items[k]);
    }
    if (!finds_headers(library, &others, path)) {
      fk_strings_add(needed, all->items[i]);
    }
  }
}

static void add_argument(fk_bytes *lines, const char *variable, const char *path) {
  bool plain = variable[0] == '\0' && path[strcspn(path, " \t\n()#\"\\$;")] == '\0';
  fk_bytes_printf(lines, " %s%s", plain ? "" : "\"", variable);
  for (const char *at = path; *at != '\0'; at++) {
    fk_bytes_printf(lines, "%s%c", strchr("\"\\$;", *at) != NULL ? "\\" : "", *at);
  }
  fk_bytes_add_text(lines, plain ? "" : "\"");
}

static void add_folder(fk_bytes *lines, const fk_library *library, const char *folder) {
  FK_AUTO char *tree = fk_real_path(library->tree);
  FK_AUTO char *source = fk_real_path(library->session->project.source);
  if (fk_path_within(tree, folder)) {
    add_argument(lines, "${CMAKE_CURRENT_BINARY_DIR}", folder + strlen(tree));
    return;
  }
  FK_BYTES(relative);
  while (!fk_path_within(source, folder) && strrchr(source, '/') != source) {
    *strrchr(source, '/') = '\0';
    fk_bytes_add_text(&relative, "../");
  }
  fk_bytes_add_text(&relative, fk_equal(source, folder) ? "." : fk_path_below(source, folder));
  add_argument(lines, "", fk_path_within(source, folder) ? relative.data : folder);
}

static void print_lines(const fk_candidate *candidate, const char *name, const char *file,
                        const fk_strings *folders, fk_bytes *lines) {
  const fk_library *library = candidate->library;
  const fk_project *project = &library->session->project;
  FK_AUTO char *names = fk_format("%s %s %s", candidate->draft.function->qualified, library->name,
                                  fk_base_name(candidate->draft.function->header));
  FK_AUTO char *tests = fk_format("%s/CTestTestfile.cmake", project->build);
  FK_STRINGS(seeds);
  fk_suggest_seeds(project->source, names, &seeds);
  /* The project may add FuzzKeep only for its own tests. */
  fk_bytes_add_text(lines, "if(COMMAND add_fuzz_target)\n");
  fk_bytes_add_text(lines, fk_exists(tests) ? "" : "  enable_testing()\n");
  fk_bytes_add_text(lines, !library->lacks_language ? ""
                           : library->cxx           ? "  enable_language(CXX)\n"
                                                    : "  enable_language(C)\n");
  fk_bytes_printf(lines, "  add_fuzz_target(%s\n    SOURCES %s\n    LIBRARIES %s", name, file,
                  library->name);
  for (size_t i = 0; i < folders->count; i++) {
    fk_bytes_add_text(lines, i == 0 ? "\n    INCLUDE_DIRECTORIES" : "");
    add_folder(lines, library, folders->items[i]);
  }
  if (library->standard != NULL) {
    fk_bytes_printf(lines, "\n    COMPILE_FEATURES cxx_std_%s", library->standard);
  }
  for (size_t i = 0; i < seeds.count; i++) {
    fk_bytes_add_text(lines, i == 0 ? "\n    SEEDS" : "\n         ");
    add_argument(lines, "", seeds.items[i]);
  }
  fk_bytes_add_text(lines, ")\nendif()\n");
}

/* With the line ends that the file has. */
static bool append_lines(const char *path, const char *lines, fk_error *error) {
  FK_BYTES(old);
  if (!fk_read_file(path, LARGEST_FILE, &old, error)) {
    return false;
  }
  FK_AUTO char *text =
      fk_format("%s\n%s", fk_ends_with(fk_bytes_text(&old), "\n") ? "" : "\n", lines);
  FK_AUTO char *ended =
      fk_replace_all(text, "\n", fk_contains(fk_bytes_text(&old), "\r\n") ? "\r\n" : "\n");
  return fk_append_file(path, &(fk_bytes){ended, strlen(ended), 0}, error);
}

/* Leaves a file that is there alone. It is no error if that is this harness, from an earlier call.
 */
static bool create(const char *path, const fk_bytes *text, bool *created, fk_error *error) {
  FK_AUTO char *folder = fk_parent_path(path);
  FK_BYTES(old);
  if (!fk_make_folder(folder, error)) {
    return false;
  }
  int file = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
  *created = file >= 0;
  if (*created) {
    close(file);
    return fk_append_file(path, text, error);
  }
  return errno != EEXIST
             ? fk_fail(error, "cannot write %s: %s", path, strerror(errno))
             : (fk_read_file(path, LARGEST_FILE, &old, FK_IGNORED) && fk_bytes_equal(&old, text)) ||
                   fk_fail(error, "%s exists and is left as it is; to get a new one, move it away",
                           fk_shown_path(path));
}

/* The harness without what is open, so that the rest can be checked. */
static bool check(const fk_session *session, const fk_candidate *candidate, fk_strings *folders) {
  FK_AUTO char *path = fk_format("%s/harness", session->run.folder);
  FK_BYTES(text);
  fk_candidate closed = *candidate;
  closed.draft.open.count = 0;
  fk_print_harness(&closed, "LLVMFuzzerTestOneInput", &text);
  fk_write_file(path, &text, FK_SCRATCH, FK_IGNORED);
  find_folders(candidate->library, path, folders);
  return candidate->draft.open.count == 0 && compiles(candidate->library, folders, path);
}

static void tell(const fk_candidate *candidate, const char *path, bool ready) {
  const fk_draft *draft = &candidate->draft;
  for (size_t i = 0; i < draft->notes.count; i++) {
    fk_say("  note: %s", draft->notes.items[i]);
  }
  if (draft->open.count > 0) {
    fk_say("The headers do not show everything. Left to fill in, at each TODO in %s:",
           fk_shown_path(path));
  } else if (!ready) {
    fk_say("It does not compile yet. Left to fill in: what clang names above.");
  }
  for (size_t i = 0; i < draft->open.count; i++) {
    fk_say("  - %s", draft->open.items[i]);
  }
}

static char *name_of(const fk_function *function) {
  const char *colon = function->owner.name != NULL ? strrchr(function->owner.name, ':') : NULL;
  return function->owner.name == NULL || function->calling == FK_CALL_CONSTRUCTOR
             ? fk_copy(function->name)
             : fk_format("%s_%s", colon != NULL ? colon + 1 : function->owner.name, function->name);
}

bool fk_write_harness(fk_session *session, const fk_candidate *candidate, bool declare) {
  FK_AUTO char *name = name_of(candidate->draft.function);
  FK_AUTO char *file = fk_format("fuzz/%s_fuzz.%s", name, candidate->library->cxx ? "cpp" : "c");
  FK_AUTO char *path = fk_format("%s/%s", session->project.source, file);
  FK_AUTO char *lists = fk_format("%s/CMakeLists.txt", session->project.source);
  FK_AUTO char *program = fk_program_command(&session->project);
  FK_STRINGS(folders);
  FK_BYTES(text);
  FK_BYTES(lines);
  fk_error error;
  bool created = false;
  if (fk_strings_has(&session->project.targets, name)) {
    fk_fail(
        &error,
        "the project already has a target %s, and nothing was changed; to fuzz it, run: %s run %s",
        name, program, name);
    return fk_session_misused(session, error.text);
  }
  fk_print_harness(candidate, "LLVMFuzzerTestOneInput", &text);
  if (!create(path, &text, &created, &error)) {
    return fk_session_misused(session, error.text);
  }
  bool ready = check(session, candidate, &folders);
  fk_say(created ? "Wrote %s" : "%s exists and is up to date", fk_shown_path(path));
  tell(candidate, path, ready);
  print_lines(candidate, name, file, &folders, &lines);
  if (declare && ready && !append_lines(lists, lines.data, &error)) {
    return fk_conclude_obstacle(&session->result.conclusion, error.text);
  }
  fk_say("%s to the end of %s:",
         !ready    ? "Then add these lines"
         : declare ? "Added these lines"
                   : "Add these lines",
         fk_shown_path(lists));
  for (char *rest = lines.data; rest != NULL && *rest != '\0';) {
    fk_say("%s", strsep(&rest, "\n"));
  }
  fk_say("To fuzz it, run: %s run %s", program, name);
  return true;
}
