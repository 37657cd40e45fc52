/* A scanner whose table is filled by the first call, which reads it to see whether it must. */
#include "subject.h"

static const uint16_t keyword[] = u"\033]1337;File="; /* no string for a dictionary */
enum {
  ACCEPTED = sizeof keyword / sizeof *keyword - 1
};
static uint8_t next[ACCEPTED + 1][256];

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  for (size_t state = next[0][keyword[0]] == 0 ? 0 : ACCEPTED; state < ACCEPTED; state++) {
    next[state][(uint8_t)keyword[state]] = (uint8_t)(state + 1);
  }
  uint8_t state = 0;
  for (size_t i = 0; i < size && state != ACCEPTED; i++) {
    state = next[state][data[i]];
  }
  if (state == ACCEPTED) {
    abort();
  }
  return 0;
}
