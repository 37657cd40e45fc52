/* Runs a tool to its end, under a deadline. */
#ifndef FUZZKEEP_OS_COMMAND_H
#define FUZZKEEP_OS_COMMAND_H

#include "run/process.h"

/* Fill in the first group of members; fk_command_run() sets the rest. */
typedef struct fk_command {
  fk_strings arguments;
  fk_strings environment; /* as in fk_launch */
  const char *directory;
  uint64_t timeout_ms; /* 0 means one minute */
  int interrupts;      /* it is ended once there are more interrupts than this */
  bool parsed;         /* keep standard output whole, up to 256 MiB, and drop standard error */
  /* Unless NULL, this is called now and then with `log` and the output so far. */
  void (*meanwhile)(const char *log, const fk_bytes *output, uint64_t elapsed_ms);
  const char *log;
  /* Unless NULL, this appends to `output` what it keeps of each part of a `parsed` one. */
  void (*sift)(void *sieve, const char *part, size_t size, fk_bytes *output);
  void *sieve;

  bool finished;   /* it started, and ended by itself */
  int status;      /* its wait status */
  fk_bytes output; /* unless `parsed`, bounded as in fk_capture */
} fk_command;

/* Appends arguments, up to a NULL. */
#define fk_command_add(command, ...) fk_strings_add_many(&(command)->arguments, __VA_ARGS__)

/* True if it exited with 0. Nothing that it started is left running. */
bool fk_command_run(fk_command *command, fk_error *error);
/* Runs it, and returns the first line that it printed, or NULL. The caller frees that. */
char *fk_command_answer(fk_command *command);
void fk_command_free(fk_command *command);

#define FK_COMMAND(name) __attribute__((cleanup(fk_command_free))) fk_command name = {0}

enum {
  FK_SHA1_SIZE = 40
};

typedef struct fk_sha1 {
  char hex[FK_SHA1_SIZE + 1];
} fk_sha1;

/* Both ask `cmake`. The second appends a hash for each path. */
bool fk_sha1_of_bytes(const char *cmake, const fk_bytes *content, fk_sha1 *sha1, fk_error *error);
bool fk_sha1_of_files(const char *cmake, const fk_strings *paths, fk_strings *hashes,
                      fk_error *error);

#endif
