/* fuzzkeep-step configure|build TREE COMPILER COMMAND...
 *     Runs the command into TREE/<step>.log, again while that shows more flags that clang refuses.
 *     If it fails, prints why (see log.h) and exits with 1.
 * fuzzkeep-step stand-ins TREE SOURCE
 *     Adds to TREE/guarded.txt each file that the steps would have changed; see guard.c.
 * fuzzkeep-step brought TREE BUILD
 *     Links into TREE what was brought into the normal tree BUILD; see brought.h. */
#include "instrument/brought.h"
#include "instrument/log.h"
#include "instrument/refused.h"
#include "support/read.h"

#include <fcntl.h>
#include <glob.h>
#include <limits.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
  MAX_FILE = 256 * 1024 * 1024
};

static bool succeeds(char **command, const char *log) {
  posix_spawn_file_actions_t files;
  pid_t child = 0;
  int status = 1;
  posix_spawn_file_actions_init(&files);
  posix_spawn_file_actions_addopen(&files, STDOUT_FILENO, log, O_WRONLY | O_CREAT | O_TRUNC, 0666);
  posix_spawn_file_actions_adddup2(&files, STDOUT_FILENO, STDERR_FILENO);
  if (posix_spawnp(&child, command[0], &files, NULL, command, environ) == 0) {
    waitpid(child, &status, 0);
  }
  posix_spawn_file_actions_destroy(&files);
  return status == 0;
}

static void append_line(const char *path, const char *line) {
  int file = open(path, O_WRONLY | O_CREAT | O_APPEND, 0666);
  dprintf(file, "%s\n", line);
  close(file);
}

static int run_step(const char *step, const char *tree, const char *compiler, char **command) {
  FK_AUTO char *log = fk_format("%s/%s.log", tree, step);
  FK_BYTES(text);
  fk_error error;
  do {
    putenv(fk_clang_edits(tree));
    if (succeeds(command, log)) {
      return EXIT_SUCCESS;
    }
    fk_read_file(log, MAX_FILE, &text, &error);
    fk_bytes_replace(&text, '\0', ' ');
  } while (fk_note_refused_flags(tree, fk_bytes_text(&text)));
  fk_explain_log(fk_bytes_text(&text), log, step, compiler);
  return EXIT_FAILURE;
}

static int list_stand_ins(const char *tree, const char *source) {
  FK_BYTES(wanted);
  FK_BYTES(present);
  glob_t links = {0};
  fk_error error;
  if (chdir(tree) == 0 && glob("stand-ins/*/*.original", 0, NULL, &links) == 0) {
    for (char **link = links.gl_pathv; *link != NULL; link++) {
      FK_AUTO char *stand_in = fk_copy_n(*link, strlen(*link) - strlen(".original"));
      char path[PATH_MAX + 1] = ".";
      /* A copy of an instrumented program or library is bound to differ. */
      if (fk_read_file(stand_in, MAX_FILE, &wanted, &error) && wanted.size > 0 &&
          !fk_starts_with(wanted.data, "\177ELF") && !fk_starts_with(wanted.data, "!<ar") &&
          fk_read_file(*link, MAX_FILE, &present, &error) && !fk_bytes_equal(&wanted, &present) &&
          readlink(*link, path + 1, PATH_MAX - 1) > 0) {
        size_t skipped = fk_starts_with(path + 1, source) ? strlen(source) - 1 : 0;
        path[skipped] = '.';
        append_line("guarded.txt", skipped > 0 ? path + skipped : path + 1);
      }
    }
    globfree(&links);
  }
  return EXIT_SUCCESS;
}

int main(int argc, char **argv) {
  if (argc == 4 && fk_equal(argv[1], "brought")) {
    fk_link_brought_files(argv[3], argv[2]);
    return EXIT_SUCCESS;
  }
  return argc > 4    ? run_step(argv[1], argv[2], argv[3], argv + 4)
         : argc == 4 ? list_stand_ins(argv[2], argv[3])
                     : EXIT_FAILURE;
}
