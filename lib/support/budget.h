/* How much a piece of work may spend. cmake/modules/Arguments.cmake reads the same syntax. */
#ifndef FUZZKEEP_SUPPORT_BUDGET_H
#define FUZZKEEP_SUPPORT_BUDGET_H

#include "support/bytes.h"

typedef enum fk_budget_unit {
  FK_BUDGET_UNSET,
  FK_BUDGET_MILLISECONDS,
  FK_BUDGET_EXECUTIONS,
  FK_BUDGET_FOREVER
} fk_budget_unit;

typedef struct fk_budget {
  fk_budget_unit unit;
  uint64_t amount;
} fk_budget;

/* Reads 500ms, 30s, 1m30s, 1.5h, 10000x, forever, or a number of seconds. Zero is accepted. A
 * number of time units has at most 9 digits, and one of executions at most 18. */
bool fk_budget_parse(const char *text, fk_budget *budget);

/* Whether work that has taken so many executions and so long must stop. */
bool fk_budget_is_spent(fk_budget budget, uint64_t executions, uint64_t milliseconds);

/* Reads a whole decimal number between `least` and `most`. */
bool fk_number_parse(const char *text, uint64_t least, uint64_t most, uint64_t *number);

#endif
