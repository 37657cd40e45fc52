#include "property/worker.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

static fk_attempt *under_way;

/* Printing is not safe here, but the process is lost anyway and its values are worth the try. */
static void report_crash(int number) {
  signal(number, SIG_DFL);
  // NOLINTNEXTLINE(bugprone-signal-handler,cert-sig30-c)
  fk_fail(&under_way->progress->failure, "the property ended with signal %d", number);
  under_way->last_words(under_way->context);
  fflush(NULL); // NOLINT(bugprone-signal-handler,cert-sig30-c)
  _Exit(EXIT_FAILURE);
}

static void report_exit(void) {
  if (!under_way->progress->finished) {
    fk_fail(&under_way->progress->failure, "the property called exit()");
    under_way->last_words(under_way->context);
    fflush(NULL);
    _Exit(EXIT_FAILURE);
  }
}

bool fk_attempt_open(fk_attempt *attempt, fk_error *error) {
  static const int numbers[] = {SIGABRT, SIGFPE, SIGILL, SIGSEGV};
  (void)error;
  under_way = attempt;
  attempt->progress = (fk_progress *)fk_alloc(sizeof(fk_progress));
  attempt->log = (char *)fk_alloc(FK_MAX_TRACE_SIZE);
  for (size_t i = 0; i < FK_COUNT(numbers); i++) {
    signal(numbers[i], report_crash);
  }
  atexit(report_exit);
  return true;
}

bool fk_attempt_run(fk_attempt *attempt, fk_error *error) {
  (void)error;
  attempt->work(attempt->context);
  return true;
}

double fk_attempt_clock(void) {
  return (double)time(NULL);
}
