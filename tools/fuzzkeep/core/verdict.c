#include "core/verdict.h"

static const struct {
  const char *word;
  int exit_code;
} verdicts[] = {[FK_UNDECIDED] = {"INCONCLUSIVE", 4},
                [FK_PASS] = {"PASS", 0},
                [FK_INCONCLUSIVE] = {"INCONCLUSIVE", 4},
                [FK_BLOCKED] = {"BLOCKED", 3},
                [FK_FAIL] = {"FAIL", 1}};

const char *fk_verdict_word(fk_verdict verdict) {
  return verdicts[verdict].word;
}

int fk_verdict_exit_code(fk_verdict verdict) {
  return verdicts[verdict].exit_code;
}

void fk_conclude(fk_conclusion *conclusion, fk_verdict verdict, const char *format, ...) {
  if (verdict > conclusion->verdict) {
    FK_BYTES(reason);
    FK_ADD_FORMATTED(&reason, format);
    conclusion->verdict = verdict;
    fk_fail(&conclusion->reason, "%s", reason.data);
  }
}
