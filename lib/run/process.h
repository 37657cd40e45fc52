/* A child process in a process group of its own, with its output on a pipe.
 *
 * It is started by fork() and exec(), not posix_spawn(), because it must first switch off address
 * randomization and ask to die with its parent. */
#ifndef FUZZKEEP_RUN_PROCESS_H
#define FUZZKEEP_RUN_PROCESS_H

#include "run/capture.h"

#include <sys/types.h>

typedef struct fk_launch {
  const fk_strings *arguments;   /* the first is searched for on PATH */
  const fk_strings *environment; /* NAME=value to set, NAME to unset; may be NULL */
  const char *directory;         /* NULL keeps the current one */
  int input;                     /* its standard input; 0 for none */
  int channel;                   /* becomes FK_CHANNEL_FD; 0 for none */
  int requests;                  /* becomes FK_REQUESTS_FD; likewise */
  uint64_t stack_kb;             /* its limit on the stack; 0 keeps ours */
  bool drop_errors;              /* standard error is discarded, not joined to the output */
  const char *image; /* unless NULL or "", the file to run in place of the first argument */
  /* Unless NULL, the child is a part of this process: it stays in its group, keeps its signals, and
   * calls this if there are no arguments or they cannot be run. It must not return. */
  void (*call)(void *context);
  void (*prepare)(void *context); /* unless NULL, the child calls it just before it runs anything */
  void (*on_output)(void *context, const char *data, size_t size); /* sees what is drained */
  void *context;                                                   /* for all three */
} fk_launch;

/* All zero is "no process". */
typedef struct fk_process {
  pid_t id;
  int output; /* non-blocking; -1 once it has reached its end */
  int pipe;   /* the same, but it stays open: a harness may open its end again */
  void (*on_output)(void *context, const char *data, size_t size);
  void *context;
} fk_process;

/* The child has no address randomization where that can be switched off, so runs repeat. */
bool fk_process_start(fk_process *process, const fk_launch *launch, fk_error *error);

/* The limit on the stack that children inherit, or 0 if there is none. */
uint64_t fk_own_stack_kb(void);

/* Reads output without waiting, and returns how much. */
size_t fk_process_read(fk_process *process, char *data, size_t size);
/* Moves the output that is waiting into `capture`: all that a pipe holds, yet never without end. */
void fk_process_drain(fk_process *process, fk_capture *capture);

/* Whether it has ended. It stays unreaped, so its id cannot pass to another process. */
bool fk_process_ended(const fk_process *process);

/* Kills what is left of its group, drains it into `capture` (unless NULL), and returns its wait
 * status. */
int fk_process_finish(fk_process *process, fk_capture *capture);

/* From now on each child leads a session, and writes its id to `fd` before it runs;
 * fk_process_finish() writes the negated id. */
void fk_process_announce_to(int fd);

/* A pipe that no child inherits. */
bool fk_open_pipe(int ends[2]);

/* "exit code 3" or "signal 11 (Segmentation fault)". The caller frees it. */
char *fk_describe_status(int status);

#endif
