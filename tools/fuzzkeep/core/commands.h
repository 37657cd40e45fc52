/* The commands by which a build tree compiles a project. */
#ifndef FUZZKEEP_CORE_COMMANDS_H
#define FUZZKEEP_CORE_COMMANDS_H

#include "support/bytes.h"

/* One entry of compile_commands.json. All zero is empty. */
typedef struct fk_compilation {
  char *target;
  fk_strings flags;  /* the project's that can change the program; one with a value is one item */
  bool without_vptr; /* UBSan's check is off for want of RTTI */
} fk_compilation;

/* Reads a command as CMake writes it for a POSIX shell. `target` is "" if it names no object. */
void fk_compilation_parse(fk_compilation *compilation, const char *command);
void fk_compilation_free(fk_compilation *compilation);

/* Appends the words of such a command, less its input, its outputs, and FuzzKeep's flags unless
 * `instrumented`. */
void fk_bare_command(const char *command, bool instrumented, fk_strings *words);
/* Appends the files in what a compiler printed for -M -MT -. */
void fk_read_dependencies(const char *rule, fk_strings *paths);

/* Appends to `missing` each item of `these` that neither `those` nor `missing` has. */
void fk_add_missing(fk_strings *missing, const fk_strings *these, const fk_strings *those);

/* `text` with `to` in place of each `from`, which is not empty. The caller frees it. */
char *fk_replace_all(const char *text, const char *from, const char *to);

#endif
