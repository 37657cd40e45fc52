/* The parts of a harness executable that FuzzKeep supplies around LLVMFuzzerTestOneInput. */
#ifndef FUZZKEEP_HARNESS_HARNESS_H
#define FUZZKEEP_HARNESS_HARNESS_H

#include "run/protocol.h"
#include "support/bytes.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
int LLVMFuzzerInitialize(int *argc, char ***argv);
size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t max_size);

#if defined(__GNUC__) && defined(__ELF__)
/* Each is NULL unless the harness has it. */
__attribute__((weak)) size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size,
                                                     unsigned seed);
__attribute__((weak)) size_t LLVMFuzzerCustomCrossOver(const uint8_t *data, size_t size,
                                                       const uint8_t *other, size_t other_size,
                                                       uint8_t *out, size_t max_size,
                                                       unsigned seed);
#endif

#if defined(__GNUC__) && defined(__ELF__)
/* Has an address only if each input runs in a fork, as entry/program.c does it. */
__attribute__((weak)) extern const bool fk_runs_a_program;
#endif

/* main.c */

/* The FK_FLAG arguments of this process. */
const fk_strings *fk_harness_flags(void);
/* The file being replayed: "" for the empty input, NULL under an engine or the fork server. */
const char *fk_harness_input_path(void);
/* A property calls this before main(), with what is to run under FK_FLAG_RANDOM. */
void fk_harness_offer_random(int (*run)(int argc, char **argv));
bool fk_harness_is_property(void);
/* All of main() for an executable. `own_engine`, which may be NULL, runs under FK_FLAG_FUZZ. */
int fk_harness_main(int argc, char **argv, int (*own_engine)(int argc, char **argv));

/* call.c: ISO C */

/* Calls the user's LLVMFuzzerInitialize, if any, and then fk_harness_guard(). */
void fk_harness_initialize(int *argc, char ***argv);
/* Makes a call of exit() during an input a failure. Call once, after initializing. */
void fk_harness_guard(void);
/* Ends the process after only those exit handlers that inputs have registered since. They may have
 * files to remove. */
void fk_harness_end(void);
/* Makes that run all exit handlers. */
extern bool fk_harness_ends_wholly;
/* Calls the harness on `data` itself. */
int fk_harness_call(const uint8_t *data, size_t size);
/* Calls the harness on an exact-size copy, and fails if the copy was written to. */
void fk_harness_check(const fk_bytes *input);
/* Fails unless `given`, which the harness has had, is still the same as `input`. */
void fk_harness_compare(const uint8_t *given, const uint8_t *input, size_t size);
/* Checks the content of a file: one input, or those of a sequence. */
void fk_harness_run(const fk_bytes *file);
/* Whether that sequence has more calls after this one. */
bool fk_harness_has_more(void);
/* Has fk_harness_run() call `observer` as it `begins`, and after each call of the harness. */
void fk_harness_observe(void (*observer)(bool begins));
bool fk_harness_in_input(void);
/* How the last call of the harness came to its end. */
typedef enum fk_call_end {
  FK_CALL_PASSED,
  FK_CALL_REJECTED, /* by -1 or by FK_ASSUME, after which a property sets this itself */
  FK_CALL_SKIPPED   /* through a test framework */
} fk_call_end;
extern fk_call_end fk_harness_call_end;
/* Prints FK_MARK_ERROR and the stack, and ends the process with a failure. */
void fk_harness_fail(const char *kind, const char *text);

/* host_posix.c and sanitizer.c, or host_iso.c where there is no POSIX */

/* Call first. With `supervised`, FK_CHANNEL_FD is the channel. */
void fk_host_open(bool supervised);
/* Takes back standard error, in case initializing silenced it, and calls fk_host_adopt(). */
void fk_host_guard(void);
/* Take away the handlers of fatal signals that are installed between these two calls. */
void fk_host_save_signals(void);
void fk_host_restore_signals(void);
/* Prints where standard error went at the start. */
void fk_host_print(const char *text);
/* Makes this process the one that runs the inputs. */
void fk_host_adopt(void);
/* Makes it count as a fork of that one. */
void fk_host_disown(void);
/* Says that the limits now apply to `process`, which is a fork or this one again. */
void fk_host_delegate(int process);
/* Whether this is another one, which the harness has forked. */
bool fk_host_is_fork(void);
/* Ends such a process: if it returns from the harness, it cannot vouch for the input. */
void fk_host_end_fork(void);
/* Tell the supervisor, if there is one. fk_host_ready() returns the FK_TRAIT_* that it sent. */
void fk_host_add_traits(int traits);
int fk_host_ready(void);
void fk_host_started(void);
void fk_host_next_call(void);
void fk_host_returned(void);
void fk_host_send(fk_event event, int value);
/* Returns how many descriptors are open, and fails if inputs have left hundreds open. */
size_t fk_host_count_descriptors(void);
/* Calls fk_harness_run(), and again for as long as that leaves more descriptors open. */
void fk_host_run(const fk_bytes *file);
/* Whether ASAN_OPTIONS ends up setting this option, given as "name=", to 0. */
bool fk_host_is_off(const char *option);
/* Fails if the sanitizer does not see the blocks that the code under test allocates. */
void fk_host_prove_heap_checks(void);
/* Shows `observer` all that the sanitizer runtime prints. */
void fk_host_observe_reports(void (*observer)(const char *text));
/* Prints the stack if a sanitizer runtime is there to do it. */
void fk_host_print_stack(void);
/* Wipes what calls that have ended left on the stack, where a leak check would find pointers. With
 * `last`, no more input will run. */
void fk_host_forget_frames(bool last);
/* Does that, reports leaks if a sanitizer runtime is there, and returns whether there were any. */
bool fk_host_leaked(bool last);
/* The fork server (fork_server.c). Returns the exit code. */
int fk_host_serve(void);

#endif
