/* A scanner that looks up its next state, and has no branch until it has met a keyword. */
#include "subject.h"

static const uint16_t keyword[] = u"Transfer-Encoding: zq"; /* no string for a dictionary */
enum {
  ACCEPTED = sizeof keyword / sizeof *keyword - 1
};
static uint8_t next[ACCEPTED + 1][256];

__attribute__((constructor)) static void fill_table(void) {
  for (size_t state = 0; state < ACCEPTED; state++) {
    next[state][(uint8_t)keyword[state]] = (uint8_t)(state + 1);
  }
  memset(next[ACCEPTED], ACCEPTED, sizeof *next);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  uint8_t state = 0;
  for (size_t i = 0; i < size; i++) {
    state = next[state][data[i]];
  }
  if (next[state][0] != 0) {
    abort();
  }
  return 0;
}
