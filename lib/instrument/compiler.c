/* fuzzkeep-cc COMPILER ARGUMENT...: the compiler and linker launcher of an instrumented build.
 *
 * Only the finished command holds all of a project's flags, from whatever variable, target or
 * source file they came. FuzzKeep's own stand among them, between two marks. This program runs the
 * command with them in a fixed order: the project's flags, less those that would disarm a check;
 * then FuzzKeep's; then the single checks that the project has switched on or off. */
#include "instrument/commons.h"
#include "instrument/flags.h"
#include "instrument/operators.h"
#include "instrument/relink.h"
#include "instrument/rename.h"
#include "support/read.h"

#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
  MAX_RESPONSE_FILE = 256 * 1024
};

typedef struct command {
  fk_strings project;
  fk_strings ours;
  fk_strings checks;
  bool choose_checks;
  bool shared;     /* it links a shared library */
  bool drop_value; /* the linker's next word belongs to one that was dropped */
} command;

static const char *const harmful_to_linker[] = {
    "-[sSx]", "--strip-*", "--discard-all", "--no-undefined", "--fatal-warnings", "--icf=*", NULL};

static bool harms_linking(command *self, const char *word) {
  /* An executable must export the sanitizers' functions, which come from archives. */
  bool hides = !self->shared && fk_starts_with(word, "--exclude-libs");
  bool harmful = self->drop_value || hides || fk_matches_any(word, harmful_to_linker);
  self->drop_value = hides && strchr(word, '=') == NULL;
  return harmful;
}

/* Adds -Wl,<words> without the harmful ones, if any are left. */
static void add_linker_words(command *self, const char *words) {
  FK_AUTO char *copy = fk_copy(words);
  FK_BYTES(kept);
  for (char *rest = copy, *word = NULL; (word = strsep(&rest, ",")) != NULL;) {
    if (!harms_linking(self, word)) {
      fk_bytes_printf(&kept, ",%s", word);
    }
  }
  if (kept.size > 0) {
    fk_strings_printf(&self->project, "-Wl%s", kept.data);
  }
}

/* Takes one flag of the project's, and returns how many words it has. */
static size_t add_flag(command *self, char **words) {
  const char *flag = words[0];
  if (fk_starts_with(flag, "-X") && words[1] != NULL) {
    if (!fk_equal(flag, "-Xlinker") || !harms_linking(self, words[1])) {
      fk_strings_add_many(&self->project, flag, words[1], NULL);
    }
    return 2;
  }
  if (fk_starts_with(flag, "-Wl,")) {
    add_linker_words(self, flag + strlen("-Wl,"));
  } else if (fk_starts_with(flag, "-ffile-prefix-map=")) { /* a stack must lead to its source */
    fk_strings_printf(&self->project, "-fmacro-prefix-map%s", strchr(flag, '='));
  } else if ((!self->choose_checks && strstr(flag, "sanitize") != NULL) ||
             (!fk_sort_checks(flag, &self->checks, NULL) && !fk_harms_driver(flag))) {
    fk_strings_add(&self->project, flag);
  }
  return 1;
}

/* Flags may stand in a response file. A large one lists objects, and would not fit in a command. */
static void read_words(char **arguments, fk_strings *words) {
  FK_BYTES(text);
  fk_error error;
  for (; *arguments != NULL; arguments++) {
    if (**arguments == '@' && fk_read_file(*arguments + 1, MAX_RESPONSE_FILE, &text, &error)) {
      fk_split_words(fk_bytes_text(&text), words);
    } else {
      fk_strings_add(words, *arguments);
    }
  }
}

static int become(const fk_strings *words) {
  execvp(words->items[0], words->items);
  perror(words->items[0]);
  return 127;
}

/* The file that the command makes, or NULL. */
static const char *output_of(const command *self) {
  const char *output = NULL;
  for (size_t i = 0; i + 1 < self->project.count; i++) {
    output = fk_equal(self->project.items[i], "-o") ? self->project.items[i + 1] : output;
  }
  return !fk_strings_has(&self->project, "-E") ? output : NULL;
}

/* Returns the command's exit code. */
static int run(const fk_strings *words) {
  int status = 0;
  pid_t child = fork();
  if (child == 0) {
    _exit(become(words));
  }
  return waitpid(child, &status, 0) == child && WIFEXITED(status) ? WEXITSTATUS(status) : 127;
}

/* Only the result shows which operators the program has replaced. */
static int link_executable(fk_strings *words, const char *executable) {
  int code = run(words);
  bool again = code == 0 && fk_complete_operators(executable, words);
  fk_note_relink(executable, words);
  return again ? become(words) : code;
}

static int compile_with_commons(command *self, const char *object, const char *register_file) {
  FK_STRINGS(commons);
  int code = run(&self->project);
  if (code == 0) {
    fk_find_commons(object, fk_strings_has(&self->ours, "-Xclang"), &commons, &self->project);
  }
  if (commons.count > 0 && (code = run(&self->project)) == 0) {
    fk_weaken_commons(object, &commons, register_file);
  }
  return code;
}

/* An object that is left as it was would pass for up to date. */
static int rename_calls(const command *self, const char *object) {
  FK_STRINGS(words);
  fk_plan_renaming(object, !fk_last_is(&self->project, "-fno-exceptions", "-fexceptions"), &words);
  int code = words.count > 0 ? run(&words) : 0;
  if (code != 0) {
    unlink(object);
  }
  return code;
}

/* A check that FuzzKeep names would outweigh a flag that makes it wrong or impossible. */
static void yield_to_dialect(command *self) {
  if (fk_wraps_overflow(&self->project)) {
    fk_strings_add(&self->ours, "-fno-sanitize=signed-integer-overflow");
  }
  if (fk_last_is(&self->project, "-fno-rtti", "-frtti")) {
    fk_strings_add(&self->ours, "-fno-sanitize=vptr");
  }
}

int main(int argc, char **argv) {
  static command self;
  static fk_strings words;
  bool ours = false;
  read_words(argv + 1, &words);
  self.choose_checks = fk_strings_has(&words, FK_CHOOSES_CHECKS);
  self.shared = fk_strings_has(&words, "-shared");
  for (size_t i = 0; i < words.count; i++) {
    const char *word = words.items[i];
    if (fk_equal(word, FK_FLAGS_BEGIN) || fk_equal(word, FK_FLAGS_END)) {
      ours = fk_equal(word, FK_FLAGS_BEGIN);
    } else if (!ours) {
      i += add_flag(&self, words.items + i) - 1;
    } else if (!fk_equal(word, FK_CHOOSES_CHECKS)) {
      fk_strings_add(&self.ours, word);
    }
  }
  if (self.choose_checks) {
    yield_to_dialect(&self);
  }
  fk_strings_add_all(&self.project, &self.ours);
  fk_strings_add_all(&self.project, &self.checks);
  if (fk_strings_has(&self.ours, "-fsanitize=fuzzer")) {
    fk_add_libfuzzer_libraries(&words, &self.project);
  }
  const char *output = output_of(&self);
  bool has_asan = output != NULL && fk_strings_value(&self.project, "-fsanitize=address") != NULL;
  bool compiles = fk_strings_has(&words, "-c");
  FK_AUTO char *register_file = fk_format("%s.commons", argv[0]);
  bool has_commons = has_asan && fk_last_is(&self.project, "-fcommon", "-fno-common");
  bool renames = output != NULL && fk_strings_has(&self.ours, FK_RENAMES_CALLS);
  if (compiles && (has_commons || renames)) {
    int code =
        has_commons ? compile_with_commons(&self, output, register_file) : run(&self.project);
    return code == 0 && renames ? rename_calls(&self, output) : code;
  }
  if (has_asan && !compiles) {
    FK_AUTO char *linked = fk_copy(output);
    fk_merge_commons(linked, register_file, &self.project);
    return self.shared ? become(&self.project) : link_executable(&self.project, linked);
  }
  if (output != NULL) {
    fk_note_relink(output, &self.project);
  }
  return argc < 2 ? 127 : become(&self.project);
}
