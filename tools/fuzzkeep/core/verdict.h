/* The four answers that a run can give. */
#ifndef FUZZKEEP_CORE_VERDICT_H
#define FUZZKEEP_CORE_VERDICT_H

#include "support/bytes.h"

/* In the order in which they outrank each other. */
typedef enum fk_verdict {
  FK_UNDECIDED, /* nothing has been concluded; reported as INCONCLUSIVE */
  FK_PASS,
  FK_INCONCLUSIVE,
  FK_BLOCKED,
  FK_FAIL
} fk_verdict;

enum {
  FK_EXIT_USAGE = 2
};

const char *fk_verdict_word(fk_verdict verdict);
int fk_verdict_exit_code(fk_verdict verdict);

/* A verdict and the line that explains it. All zero is undecided. */
typedef struct fk_conclusion {
  fk_verdict verdict;
  fk_error reason;
} fk_conclusion;

/* Takes the verdict and its reason only if it outranks the one that stands. */
void fk_conclude(fk_conclusion *conclusion, fk_verdict verdict, const char *format, ...)
    FK_PRINTF(3, 4);

#endif
