/* Reads a function's machine code for whether it can come back from a place in it.
 *
 * That tells whether it is a helper of abort(). Names and `noreturn` miss too many helpers, and a
 * signature of the whole stack would make many findings of one bug. */
#ifndef FUZZKEEP_CORE_FLOW_H
#define FUZZKEEP_CORE_FLOW_H

#include "support/bytes.h"

typedef enum fk_flow {
  FK_FLOW_AVOIDABLE,   /* some way through the function misses the place; or that is unknown */
  FK_FLOW_UNAVOIDABLE, /* whoever calls the function gets there */
  FK_FLOW_NO_RETURN    /* it never returns at all */
} fk_flow;

/* `listing` is what llvm-objdump -d --no-show-raw-insn printed for the addresses before `end`. */
fk_flow fk_flow_at(const char *listing, uint64_t place, uint64_t end);

#endif
