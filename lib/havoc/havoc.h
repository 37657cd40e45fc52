/* Havoc is FuzzKeep's own engine. Unlike libFuzzer it weighs inputs by their cost, survives a
 * failure, and needs no time to start again.
 *
 *     observers.h  turn an execution into features
 *     corpus.h     keeps the cheapest input for each feature
 *     picker.h     chooses the entry to work on
 *     stages.h     do that work, with the changes of mutant.h and the hints of comparisons.h
 *     fields.h     keeps lengths and offsets true through those changes
 *     repair.h     puts checksums right after them
 *     blame.h      keeps known failures from taking the time
 *     execute.h    runs each input
 *     files.h      shares inputs with other engines and builds
 *
 * A worker is two processes. The child runs the inputs. The parent replaces it when an input has
 * failed in a known way or takes too long, and holds any other failure for the program. A harness
 * that a fork would change gets one process, which ends at each failure. */
#ifndef FUZZKEEP_HAVOC_HAVOC_H
#define FUZZKEEP_HAVOC_HAVOC_H

/* All of a worker. Returns the exit code. */
int fk_run_havoc(int argc, char **argv);

#endif
