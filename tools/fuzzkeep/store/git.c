#include "store/git.h"
#include "os/command.h"
#include "target/inputs.h"

#include <stdlib.h>
#include <string.h>

enum {
  GIT_TIMEOUT_MS = 600000
};

static void begin(fk_command *git, const char *folder) {
  git->timeout_ms = GIT_TIMEOUT_MS;
  fk_strings_add(&git->environment, "LC_ALL=C");
  fk_command_add(git, "git", "--no-optional-locks", "--literal-pathspecs", "-c",
                 "core.hooksPath=/dev/null", "-C", folder, NULL);
}

static char *first_line(const fk_bytes *output) {
  return fk_copy_n(fk_bytes_text(output), strcspn(fk_bytes_text(output), "\n"));
}

bool fk_git(const char *folder, fk_bytes *output, fk_error *error, ...) {
  FK_COMMAND(git);
  va_list arguments;
  begin(&git, folder);
  size_t verb = git.arguments.count;
  va_start(arguments, error);
  fk_strings_add_list(&git.arguments, arguments);
  va_end(arguments);
  git.parsed = output != NULL;
  bool ok = fk_command_run(&git, error);
  FK_AUTO char *complaint = first_line(&git.output);
  if (output != NULL) {
    fk_bytes_set(output, git.output.data, git.output.size);
  }
  return ok || fk_fail(error, "git %s failed in %s: %s", git.arguments.items[verb], folder,
                       output == NULL && complaint[0] != '\0' ? complaint : error->text);
}

void fk_git_split(const fk_bytes *output, fk_strings *items) {
  for (size_t at = 0; at < output->size; at += strlen(output->data + at) + 1) {
    if (output->data[at] != '\0') {
      fk_strings_add(items, output->data + at);
    }
  }
}

bool fk_git_find(const char *folder, char **top, fk_error *error) {
  static const char *const ties[] = {"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR",
                                     "GIT_PREFIX"};
  FK_BYTES(output);
  for (size_t i = 0; i < FK_COUNT(ties); i++) {
    unsetenv(ties[i]);
  }
  *top = NULL;
  if (fk_git(folder, &output, error, "rev-parse", "--show-toplevel", NULL)) {
    *top = first_line(&output);
    return true;
  }
  return !fk_git(folder, NULL, error, "rev-parse", "--show-toplevel", NULL) &&
         strstr(error->text, "not a git repository") != NULL;
}

char *fk_git_commit(const char *top, const char *revision, fk_error *error) {
  FK_AUTO char *commit = fk_format("%s^{commit}", revision);
  FK_BYTES(output);
  if (!fk_git(top, &output, error, "rev-parse", "--verify", "--end-of-options", commit, NULL)) {
    fk_fail(error, "'%s' is no commit in %s; a shallow clone may have to fetch it first", revision,
            top);
    return NULL;
  }
  return first_line(&output);
}

char *fk_git_base(const char *top, const char *revision, fk_error *error) {
  FK_AUTO char *commit = fk_git_commit(top, revision, error);
  FK_BYTES(output);
  if (commit == NULL) {
    return NULL;
  }
  return fk_git(top, &output, error, "merge-base", commit, "HEAD", NULL) ? first_line(&output)
                                                                         : fk_copy(commit);
}

/* Appends entries of the form "<mode> <type> <id>\t<path>". */
static bool list_tree(const char *top, const char *commit, fk_strings *entries, fk_error *error) {
  FK_BYTES(output);
  bool ok = fk_git(top, &output, error, "ls-tree", "-r", "-z", commit, NULL);
  fk_git_split(&output, entries);
  return ok;
}

/* Cuts an entry in two, and returns its path. */
static const char *split_entry(char *entry, const char **id) {
  char *tab = strchr(entry, '\t');
  *tab = '\0';
  *id = strrchr(entry, ' ') + 1;
  return tab + 1;
}

json_t *fk_git_regressions(const char *top, const char *commit, fk_error *error) {
  FK_STRINGS(entries);
  if (!list_tree(top, commit, &entries, error)) {
    return NULL;
  }
  json_t *files = json_object();
  for (size_t i = 0; i < entries.count; i++) {
    const char *id = NULL;
    FK_AUTO char *path = fk_format("%s/%s", top, split_entry(entries.items[i], &id));
    if (fk_regression_prefix(path) != NULL) {
      json_object_set_new_nocheck(files, path, json_string(id));
    }
  }
  return files;
}

bool fk_git_last_content(const char *top, const char *path, fk_bytes *content) {
  const char *relative = fk_path_below(top, path);
  FK_BYTES(output);
  fk_git(top, &output, FK_IGNORED, "log", "-1", "--format=%H", "--no-show-signature",
         "--no-renames", "--diff-filter=AM", "--", relative, NULL);
  FK_AUTO char *commit = first_line(&output);
  FK_AUTO char *object = fk_format("%s:%s", commit, relative);
  return commit[0] != '\0' && fk_git(top, content, FK_IGNORED, "cat-file", "blob", object, NULL);
}

static bool check_out_submodules(const char *top, const char *commit, const char *folder,
                                 fk_error *error) {
  FK_STRINGS(entries);
  bool ok = list_tree(folder, commit, &entries, error);
  for (size_t i = 0; ok && i < entries.count; i++) {
    if (fk_starts_with(entries.items[i], "160000 ")) {
      const char *id = NULL;
      const char *path = split_entry(entries.items[i], &id);
      FK_AUTO char *from = fk_format("%s/%s", top, path);
      FK_AUTO char *initialized = fk_format("%s/.git", from);
      FK_AUTO char *to = fk_format("%s/%s", folder, path);
      ok = !fk_exists(initialized) || fk_git_checkout(from, id, to, error);
    }
  }
  return ok;
}

bool fk_git_supply(const char *top, const char *commit, const char *folder, fk_error *error) {
  return fk_git(folder, NULL, error, "cat-file", "-e", commit, NULL) ||
         fk_git(folder, NULL, error, "fetch", "--quiet", "--update-shallow", top, commit, NULL);
}

bool fk_git_checkout(const char *top, const char *commit, const char *folder, fk_error *error) {
  /* With no remote, a `git push` in the copy cannot reach the original. */
  return fk_git(top, NULL, error, "clone", "--quiet", "--shared", "--no-checkout",
                "--template=", "--origin=origin", "--", top, folder, NULL) &&
         fk_git_supply(top, commit, folder, error) &&
         fk_git(folder, NULL, error, "checkout", "--quiet", "--detach", commit, NULL) &&
         fk_git(folder, NULL, error, "remote", "remove", "origin", NULL) &&
         check_out_submodules(top, commit, folder, error);
}
