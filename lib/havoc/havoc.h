/* Havoc is FuzzKeep's own engine. Unlike libFuzzer it weighs inputs by their cost, survives a
 * failure, and needs no time to start again.
 *
 * A worker is two processes. The child runs the inputs. The parent replaces it when an input has
 * failed in a known way or takes too long, and holds any other failure for the program. */
#ifndef FUZZKEEP_HAVOC_HAVOC_H
#define FUZZKEEP_HAVOC_HAVOC_H

#include <stdbool.h>

/* All of a worker that was started with FK_FLAG_HAVOC. Returns the exit code. */
int fk_havoc_main(int argc, char **argv, bool fast);

#endif
