/* The host of a harness where there is only ISO C: no channel, no sanitizers, no forks. */
#include "harness/harness.h"

#include <stdio.h>
#include <stdlib.h>

void fk_host_open(bool supervised) {
  (void)supervised;
}

void fk_host_guard(void) {}

void fk_host_save_signals(void) {}

void fk_host_restore_signals(void) {}

void fk_host_add_traits(int traits) {
  (void)traits;
}

bool fk_host_is_fork(void) {
  return false;
}

void fk_host_end_fork(void) {}

void fk_host_next_call(void) {}

void fk_host_print(const char *text) {
  fputs(text, stderr);
  fflush(stderr);
}

int fk_host_ready(void) {
  return 0;
}

void fk_host_started(void) {}

void fk_host_returned(void) {
  fputs("\n" FK_MARK_RETURNED "\n", stderr);
}

void fk_host_run(const fk_bytes *file) {
  fk_harness_run(file);
}

void fk_host_print_stack(void) {}

void fk_host_forget_frames(bool last) {
  (void)last;
}

bool fk_host_leaked(bool last) {
  (void)last;
  return false;
}

int fk_host_serve(void) {
  fputs("fuzzkeep: this system has no fork server\n", stderr);
  return EXIT_FAILURE;
}
