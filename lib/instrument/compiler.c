/* fuzzkeep-cc COMPILER ARGUMENT...: the compiler and linker launcher of an instrumented build.
 *
 * Only the finished command holds all of a project's flags, from whatever variable, target or
 * source file they came. FuzzKeep's own stand among them, between two marks. This program runs the
 * command with them in a fixed order: the project's flags, less those that would disarm a check;
 * then FuzzKeep's; then the single checks that the project has switched on or off. */
#include "instrument/flags.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

typedef struct command {
  fk_strings project;
  fk_strings ours;
  fk_strings checks;
  bool choose_checks;
  bool shared;     /* it links a shared library */
  bool drop_value; /* the linker's next word belongs to one that was dropped */
} command;

/* These strip, link statically or optimize across files, or hide the sanitizers' own functions. */
static const char *const harmful_to_driver[] = {"-s",
                                                "-static",
                                                "-static-pie",
                                                "-flto*",
                                                "-fwhole-program*",
                                                "-fprofile-use*",
                                                "-fno-sanitize-link*",
                                                "-fno-sanitize-coverage=*",
                                                "-fsanitize-coverage=*",
                                                "-fsanitize-recover*",
                                                "-fsanitize-trap*",
                                                "-fsanitize-undefined-trap-on-error",
                                                "-fsanitize-minimal-runtime",
                                                "-shared-lib?san",
                                                "-gsplit-dwarf*",
                                                NULL};
static const char *const harmful_to_linker[] = {
    "-[sSx]", "--strip-*", "--discard-all", "--no-undefined", "--fatal-warnings", "--icf=*", NULL};
/* FuzzKeep's flags undefine these, but some spellings are read after any other. */
static const char *const harmful_to_preprocessor[] = {"-DNDEBUG", "-DNDEBUG=*",
                                                      "-UFUZZING_BUILD_MODE_*", NULL};

/* Whether a word that the driver passes on to the linker, or else the compiler, is dropped. */
static bool is_harmful(command *self, const char *word, bool linker) {
  if (!linker) {
    return fk_matches_any(word, harmful_to_preprocessor);
  }
  /* An executable must export the sanitizers' functions, which come from archives. */
  bool hides = !self->shared && fk_starts_with(word, "--exclude-libs");
  bool harmful = self->drop_value || hides || fk_matches_any(word, harmful_to_linker);
  self->drop_value = hides && strchr(word, '=') == NULL;
  return harmful;
}

/* Adds a flag such as -Wl,a,b without its harmful parts, if any are left. */
static void add_list(command *self, const char *flag) {
  FK_AUTO char *copy = fk_copy(flag);
  FK_BYTES(kept);
  char *rest = copy;
  const char *start = strsep(&rest, ",");
  for (const char *part = NULL; (part = strsep(&rest, ",")) != NULL;) {
    if (!is_harmful(self, part, fk_equal(start, "-Wl"))) {
      fk_bytes_printf(&kept, ",%s", part);
    }
  }
  if (kept.size > 0) {
    fk_strings_printf(&self->project, "%s%s", start, kept.data);
  }
}

/* Takes one flag of the project's, and returns how many words it has. */
static int add_flag(command *self, char **words) {
  const char *flag = words[0];
  if (fk_starts_with(flag, "-X") && words[1] != NULL) {
    if (!is_harmful(self, words[1], fk_equal(flag, "-Xlinker"))) {
      fk_strings_add(&self->project, flag);
      fk_strings_add(&self->project, words[1]);
    }
    return 2;
  }
  if (fk_starts_with(flag, "-Wl,") || fk_starts_with(flag, "-Wp,")) {
    add_list(self, flag);
  } else if ((!self->choose_checks && strstr(flag, "sanitize") != NULL) ||
             (!fk_sort_checks(flag, &self->checks, NULL) &&
              !fk_matches_any(flag, harmful_to_driver))) {
    fk_strings_add(&self->project, flag);
  }
  return 1;
}

static bool has_word(char **words, const char *word) {
  while (*words != NULL && !fk_equal(*words, word)) {
    words++;
  }
  return *words != NULL;
}

int main(int argc, char **argv) {
  static command self;
  self.choose_checks = has_word(argv, FK_CHOOSES_CHECKS);
  self.shared = has_word(argv, "-shared");
  bool ours = false;
  for (int i = 1; i < argc;) {
    if (fk_equal(argv[i], FK_FLAGS_BEGIN) || fk_equal(argv[i], FK_FLAGS_END)) {
      ours = fk_equal(argv[i++], FK_FLAGS_BEGIN);
    } else if (fk_equal(argv[i], FK_CHOOSES_CHECKS)) {
      i++;
    } else if (ours) {
      fk_strings_add(&self.ours, argv[i++]);
    } else {
      i += add_flag(&self, argv + i);
    }
  }
  fk_strings_add_all(&self.project, &self.ours);
  fk_strings_add_all(&self.project, &self.checks);
  /* A distribution's libFuzzer needs libstdc++, whose name clang would replace with libc++. */
  if (fk_strings_has(&self.ours, "-fsanitize=fuzzer") && has_word(argv, "-stdlib=libc++")) {
    fk_strings_add(&self.project, "-lc++");
    fk_strings_add(&self.project, "-l:libstdc++.so.6");
  }
  if (argc > 1) {
    execvp(self.project.items[0], self.project.items);
    perror(self.project.items[0]);
  }
  return 127;
}
