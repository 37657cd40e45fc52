#include "harness/injected.h"
#include "fuzzkeep/inject.h"

fk_injected_state fk_injected;

void fk_inject_pause(void) {
  fk_injected.pauses++;
}

void fk_inject_resume(void) {
  fk_injected.pauses -= fk_injected.pauses > 0;
}

unsigned fk_inject_failures(void) {
  return fk_injected.failures;
}
