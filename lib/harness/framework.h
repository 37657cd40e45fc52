/* Makes a failed assertion of the user's test framework a failure of the input.
 *
 * GoogleTest and cmocka have a setting that stops the process there. Catch2 and doctest work only
 * within a test of theirs, so a header of FuzzKeep's runs all of main() in one. A harness
 * that lacks the header ends before it is ready. */
#ifndef FUZZKEEP_HARNESS_FRAMEWORK_H
#define FUZZKEEP_HARNESS_FRAMEWORK_H

#include <stdbool.h>

/* Call first in main(). Returns if no framework is to surround run(argc, argv), and otherwise exits
 * with its result. */
void fk_enter_frameworks(int (*run)(int argc, char **argv), int argc, char **argv);

/* Returns whether call(context) used a framework's way to skip a test. It must not be left by a
 * longjmp(). */
bool fk_call_skippable(void (*call)(void *context), void *context);

/* While a rejected input is being left, GoogleTest's failures do not count: a mock that goes out of
 * scope early has not had its calls. */
void fk_mute_frameworks(bool muted);

/* barrier.c: exits with the result of run(argc, argv). The search for an exception's handler ends
 * here, before the framework's, so the exception stays uncaught. */
void fk_exit_behind_barrier(int (*run)(int argc, char **argv), int argc, char **argv);

#endif
