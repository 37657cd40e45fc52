/* Which function may call which, as the relocations in the objects of the coverage build show it. A
 * function that takes the address of another, or of a table with it, counts as its caller.
 *
 * The graph is an object. Its keys are global symbols, and "<object>\n<section>" for the rest. A
 * key without a node is in no object that was read. Each node has "uses", the set of keys that it
 * refers to. The node of a function also has:
 *
 *   "name"      its symbol
 *   "size"      the bytes of its code
 *   "object"    the file that it is in
 *   "exported"  whether the symbol is global and not weak
 *   "hidden"    whether a shared library would hide it
 *   "calls"     with FK_WITH_LINES: [line, key] for each place that refers to a key
 *
 * Relocations are the same for C and C++, and include tables of functions. The syntax tree of every
 * source would take gigabytes. */
#ifndef FUZZKEEP_WORKFLOWS_COVERAGE_CALLS_H
#define FUZZKEEP_WORKFLOWS_COVERAGE_CALLS_H

#include "store/json.h"

typedef enum fk_call_detail {
  FK_WITHOUT_LINES,
  FK_WITH_LINES
} fk_call_detail;

/* Adds what an object file defines. */
bool fk_calls_add(json_t *graph, const char *objdump, const char *object, fk_call_detail detail,
                  fk_error *error);

/* The same for each of `objects` that exists and is not in the set `read`, which it joins. */
bool fk_calls_add_new(json_t *graph, json_t *read, const char *objdump, const fk_strings *objects,
                      fk_call_detail detail, fk_error *error);

/* Adds `key`, and each key that it leads to, to the set `reached`. It does not go through a key
 * that is in that set already. */
void fk_calls_reach(const json_t *graph, const char *key, json_t *reached);

#endif
