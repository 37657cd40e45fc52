#include "harness/worker.h"
#include "harness/ignored_blocks.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
  INPUTS_BETWEEN_COUNTS = 256 /* of descriptors */
};

static fk_worker_page *page;
static bool forked; /* cheaper than asking after each input */

static void note_fork(void) {
  forked = true;
}

fk_worker_page *fk_worker_attach(void) {
  void *memory = mmap(NULL, sizeof *page + FK_WORKER_ROOM, PROT_READ | PROT_WRITE, MAP_SHARED,
                      FK_CHANNEL_FD, 0);
  if (memory == MAP_FAILED) {
    perror("fuzzkeep: cannot map the worker's page");
    return NULL;
  }
  close(FK_CHANNEL_FD);
  page = (fk_worker_page *)memory;
  return page;
}

bool fk_worker_is_at_limit(void) {
  bool stops = page->executions >= page->limit || fk_has_ignored_much();
  if (stops || (page->executions - page->earlier) % INPUTS_BETWEEN_COUNTS == 1) {
    fk_host_count_descriptors();
  }
  return stops;
}

void fk_worker_stop_at_limit(void) {
  if (fk_worker_is_at_limit()) {
    fk_host_forget_frames(true);
    page->stopped = 1;
    exit(EXIT_SUCCESS); /* through exit handlers, destructors and the leak check */
  }
}

/* ASan checks every byte that memcpy() touches, which costs a small harness a twentieth of its
 * speed. */
__attribute__((no_builtin("memcpy"))) static void
copy(uint8_t *__restrict to, const uint8_t *__restrict from, size_t size) {
  for (size_t i = 0; i < size; i++) {
    to[i] = from[i];
  }
}

void fk_worker_begin(const uint8_t *data, size_t size) {
  size_t kept = FK_MIN(size, (size_t)FK_MAX_INPUT_SIZE);
  uint32_t size_word = (uint32_t)kept;
  uint32_t start = page->executions > page->earlier
                       ? page->input_start + page->input_size + (uint32_t)sizeof size_word
                       : 0;
  if (start > FK_HISTORY_SIZE) {
    page->wrapped_at = start;
    start = 0;
  }
  copy((uint8_t *)(page + 1) + start, data, kept);
  __builtin_memcpy((uint8_t *)(page + 1) + start + kept, &size_word, sizeof size_word);
  page->input_start = start;
  page->input_size = size_word;
  page->executions = page->executions + 1;
  page->longest = FK_MAX(page->longest, size_word);
  page->in_input = 1;
}

void fk_worker_delegate(int process) {
  page->process = process;
}

void fk_worker_end(void) {
  page->in_input = 0;
  page->passed = page->passed | (page->input_size > 0 && fk_harness_call_end == FK_CALL_PASSED);
}

int fk_worker_execute(const uint8_t *data, size_t size) {
  static bool guarded;
  static bool kept_one;
  if (!guarded) {
    guarded = true;
    fk_harness_guard();
    pthread_atfork(NULL, NULL, note_fork);
  }
  fk_worker_begin(data, size);
  int result = fk_harness_call(data, size);
  if (forked) {
    fk_host_end_fork();
  }
  /* libFuzzer compares only the ends of a long input. */
  fk_harness_compare(data, (const uint8_t *)(page + 1) + page->input_start, page->input_size);
  fk_worker_end();
  page->rejected = page->rejected + (result == -1 || size == 0);
  /* Other values than "reject this input" mean nothing in replay, and abort some libFuzzers. The
   * first input is kept in any case: an engine that has none takes the code for uninstrumented. */
  bool rejects = result == -1 && __clang_major__ >= 15 && kept_one;
  kept_one = kept_one || size > 0;
  return rejects ? -1 : 0;
}
