/* The coverage counters of each module: the executable, and each instrumented shared library.
 *
 * libFuzzer cannot forget a module. So for one that dlopen() loads it gets counters of ours, which
 * outlive dlclose(). A program's forks share such counters for all. Under FK_FLAG_REACH, that file
 * gets these lines:
 *
 *     module <edges> <functions> <path>                for each module
 *     edge <module's path>+0x<offset of its function>  for each edge, when an input first takes it
 */
#ifndef FUZZKEEP_HARNESS_MODULES_H
#define FUZZKEEP_HARNESS_MODULES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* module_hooks.c, which is linked into each module, calls these. `places` has two words for each
 * counter: an address, and 1 if a function starts there. */
void fk_module_loaded(uint8_t *counters, size_t count, const uintptr_t *places);
void fk_module_unloaded(const uint8_t *counters);

/* Tells TSan, if it is there, that threads write this coverage data without locks on purpose. */
void fk_allow_races(const void *start, size_t size);

/* What the hooks of instrumented code write is in a static structure with this much room at each
 * end. If a program runs in forks, this function lets them write to its whole pages too. Valgrind
 * finds no lines in an executable that aligns it instead. */
enum {
  FK_LARGEST_PAGE = 65536
};
void fk_share_with_program(void *zeros, size_t size);

/* Whether an address lies among the instrumented functions of a module. */
bool fk_is_instrumented(const void *address);
/* A number for a place in the code that does not depend on where its module was loaded. */
uint64_t fk_code_offset(const void *address);
/* Call at the start of main(). */
void fk_modules_start(void);
/* Call after each input, before libFuzzer reads the counters. */
void fk_modules_collect(void);

/* For an engine that reads them itself. `first` numbers the counters of all modules through. */
void fk_modules_visit(void (*visit)(uint8_t *counters, size_t count, size_t first));

#endif
