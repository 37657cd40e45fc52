#include "random/worker.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

static fk_property_worker *under_way;

/* Printing is not safe here, but the process is lost anyway and its values are worth the try. */
static void report_crash(int number) {
  signal(number, SIG_DFL);
  // NOLINTNEXTLINE(bugprone-signal-handler,cert-sig30-c)
  fk_fail(&under_way->progress->headline, "the property ended with signal %d", number);
  under_way->last_words(under_way->context);
  fflush(NULL); // NOLINT(bugprone-signal-handler,cert-sig30-c)
  _Exit(EXIT_FAILURE);
}

static void report_exit(void) {
  if (!under_way->page->stopped) {
    fk_fail(&under_way->progress->headline, "the property called exit()");
    under_way->last_words(under_way->context);
    fflush(NULL);
    _Exit(EXIT_FAILURE);
  }
}

bool fk_property_worker_open(fk_property_worker *worker, fk_error *error) {
  static const int numbers[] = {SIGABRT, SIGFPE, SIGILL, SIGSEGV};
  (void)error;
  under_way = worker;
  worker->page = (fk_worker_page *)fk_alloc(sizeof(fk_worker_page));
  worker->progress = (fk_progress *)fk_alloc(sizeof(fk_progress));
  worker->log = (char *)fk_alloc(FK_MAX_TRACE_SIZE);
  for (size_t i = 0; i < FK_COUNT(numbers); i++) {
    signal(numbers[i], report_crash);
  }
  atexit(report_exit);
  return true;
}

bool fk_property_worker_run(fk_property_worker *worker, fk_error *error) {
  (void)error;
  worker->work(worker->context);
  return true;
}

uint64_t fk_property_clock_ms(void) {
  return (uint64_t)time(NULL) * 1000;
}
