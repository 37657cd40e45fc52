#include "workflows/new/write.h"
#include "core/commands.h"
#include "output/console.h"
#include "support/read.h"
#include "workflows/new/declare.h"
#include "workflows/new/includes.h"
#include "workflows/new/lines.h"
#include "workflows/new/notes.h"
#include "workflows/new/seeds.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <unistd.h>

enum {
  SHOWN_OUTPUT = 2000,
  LARGEST_FILE = 16 * 1024 * 1024
};

static void print_harness(const fk_candidate *candidate, const fk_draft *draft,
                          const fk_strings *todo, fk_bytes *out) {
  FK_STRINGS(includes);
  FK_BYTES(code);
  fk_draft_print(draft, todo, &code);
  fk_bytes_printf(out, "/* Passes each input to %s(). */\n", candidate->function->qualified);
  for (size_t i = 0; i < draft->notes.count; i++) {
    fk_bytes_printf(out, "/* Note: %s. */\n", draft->notes.items[i]);
  }
  fk_print_standard_includes(code.data, out);
  fk_bytes_add_text(out, "\n");
  fk_library_print_definitions(candidate->library, out);
  fk_library_add_includes(candidate->library, &draft->headers, &includes);
  for (size_t i = 0; i < includes.count; i++) {
    fk_bytes_printf(out, "#include \"%s\"\n", includes.items[i]);
  }
  fk_bytes_printf(out, "\n%s", code.data);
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

/* On trial, the draft had the headers of others beside its own. */
static bool compiles_alone(const fk_candidate *candidate, const fk_draft *draft,
                           fk_strings *folders) {
  const fk_library *library = candidate->library;
  FK_STRINGS(paths);
  FK_BYTES(text);
  FK_COMMAND(clang);
  fk_strings_printf(&paths, "%s/harness", library->session->run.folder);
  print_harness(candidate, draft, &(fk_strings){0}, &text);
  fk_write_file(paths.items[0], &text, FK_SCRATCH, FK_IGNORED);
  fk_find_folders(library, &library->private_folders, &paths, folders);
  fk_library_command(library, folders, &clang);
  fk_command_add(&clang, "-fsyntax-only", paths.items[0], NULL);
  bool ok = !fk_is_ready(candidate) || fk_command_run(&clang, FK_IGNORED);
  fk_say_quoted(&clang.output, ok ? 0 : SHOWN_OUTPUT);
  return ok;
}

/* Sets `ready` to whether it has no TODO. */
static bool write_harness(const fk_candidate *candidate, const char *path, fk_strings *folders,
                          bool *ready, fk_error *error) {
  FK_DRAFT draft = {0};
  FK_STRINGS(todo);
  FK_BYTES(text);
  bool created = false;
  fk_write_draft(candidate, &candidate->outline, 0, &draft);
  fk_add_dropped_notes(candidate, &draft);
  fk_list_todo(candidate, &todo);
  if (!compiles_alone(candidate, &draft, folders)) {
    fk_strings_add(&todo, "it does not compile by itself");
  }
  print_harness(candidate, &draft, &todo, &text);
  if (!create(path, &text, &created, error)) {
    return false;
  }
  fk_say(created ? "Wrote %s" : "%s exists and is up to date", fk_shown_path(path));
  for (size_t i = 0; i < draft.notes.count; i++) {
    fk_say("  note: %s", draft.notes.items[i]);
  }
  *ready = todo.count == 0;
  if (!*ready) {
    fk_say("No draft works as it is; %zu %s tried. Left to fill in, at each TODO in %s:",
           candidate->drafts, candidate->drafts == 1 ? "was" : "were", fk_shown_path(path));
  }
  for (size_t i = 0; i < todo.count; i++) {
    fk_say("  - %s", todo.items[i]);
  }
  return true;
}

/* Gives each string that a trial needed a file in `folder`. */
static bool write_strings(const fk_trial *trial, const char *folder, fk_error *error) {
  fk_trial_entry entry;
  const char *input = NULL;
  for (size_t at = 0; (input = fk_next_entry(&trial->strings.bytes, &at, &entry)) != NULL;) {
    FK_AUTO char *path = fk_format("%s/%016" PRIx64, folder, fk_hash(input, entry.size));
    bool created = false;
    if (!create(path, &(fk_bytes){(char *)input, entry.size, 0}, &created, error)) {
      return false;
    }
  }
  fk_say("Wrote %zu string%s of your sources to %s", FK_PLURAL(trial->strings.count),
         fk_shown_path(folder));
  return true;
}

/* A harness that could not be tried gets the seeds of the best draft for a library of its own. */
static const fk_trial *trial_for_seeds(const fk_candidates *candidates,
                                       const fk_candidate *candidate) {
  for (const fk_candidate *each = candidates->items;
       candidate->trial.grade == FK_DANGEROUS && each < candidates->items + candidates->count;
       each++) {
    if (each->function != NULL && each->trial.samples.count > 0 &&
        fk_strings_has(&candidate->libraries, each->library->name)) {
      return &each->trial;
    }
  }
  return &candidate->trial;
}

bool fk_offer(const fk_candidates *candidates, fk_candidate *candidate, bool declare) {
  fk_session *session = candidates->rig.session;
  FK_AUTO char *name = fk_target_name(candidate);
  FK_AUTO char *lists = fk_format("%s/CMakeLists.txt", session->project.source);
  FK_AUTO char *program = fk_program_command(&session->project);
  const fk_trial *sampled = trial_for_seeds(candidates, candidate);
  __attribute__((cleanup(fk_lines_free)))
  fk_lines lines = {&candidates->repository, .candidate = candidate};
  fk_error error;
  bool ready = true;
  if (fk_strings_has(&session->project.targets, name) && (declare || candidate->function != NULL)) {
    fk_fail(
        &error,
        "the project already has a target %s, and nothing was changed; to fuzz it, run: %s run %s",
        name, program, name);
    return fk_session_misused(session, error.text);
  }
  fk_strings_add_all(&lines.sources, &candidate->sources);
  if (candidate->function != NULL) {
    fk_strings_printf(&lines.sources, "%s/fuzz/%s_fuzz.%s", candidates->repository.source, name,
                      candidate->library->cxx ? "cpp" : "c");
    if (!write_harness(candidate, lines.sources.items[0], &lines.folders, &ready, &error)) {
      return fk_session_misused(session, error.text);
    }
  }
  fk_choose_seeds(sampled, &lines.seeds);
  if (ready && (declare || candidate->function != NULL) && fk_needs_strings(sampled)) {
    fk_strings_printf(&lines.seeds, "%s/fuzz/%s_seeds", candidates->repository.source, name);
    if (!write_strings(sampled, lines.seeds.items[lines.seeds.count - 1], &error)) {
      return fk_session_misused(session, error.text);
    }
  }
  fk_add_missing(&lines.seeds, &candidate->trial.fatal, &(fk_strings){0});
  __attribute__((cleanup(fk_library_free_language))) fk_library library =
      fk_library_in(candidate->library, !fk_ends_with(lines.sources.items[0], ".c"));
  if (candidate->function == NULL) {
    fk_find_folders(&library, &candidate->folders, &lines.sources, &lines.folders);
  }
  if (ready) {
    fk_say_notes(candidates, candidate, sampled, lines.sources.items[0]);
  }
  lines.library = &library;
  bool failed = declare && ready && !fk_declare_target(session, lists, &lines, &error);
  FK_AUTO char *text = fk_print_lines(&lines);
  if (ready && lines.seeds.count == 0) {
    fk_say("  note: it has no seeds, and may test little without; name a valid input in SEEDS");
  }
  fk_say("%s to the end of %s:",
         !ready    ? "Then add these lines"
         : failed  ? "These lines were not added"
         : declare ? "Added these lines"
                   : "Add these lines",
         fk_shown_path(lists));
  for (char *rest = text; rest != NULL && *rest != '\0';) {
    fk_say("%s", strsep(&rest, "\n"));
  }
  if (lines.is_refused && candidate->function == NULL) {
    fk_refuse(&candidate->trial, FK_UNBUILT, "is refused by your own build");
    return true;
  }
  if (failed) {
    return fk_conclude_obstacle(&session->result.conclusion, error.text);
  }
  fk_say("To fuzz it, run: %s run %s", program, name);
  return true;
}
