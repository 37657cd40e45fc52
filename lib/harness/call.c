/* Calls the user's code and checks that it behaved. ISO C. */
#include "harness/framework.h"
#include "harness/harness.h"
#include "target/sequence.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#if defined(__ELF__)
#pragma weak LLVMFuzzerInitialize
#endif

static volatile sig_atomic_t in_input;
static bool ending;
static uint64_t calls_left;
static void (*observe)(bool begins);

fk_call_end fk_harness_call_end;
bool fk_harness_ends_wholly;

bool fk_harness_in_input(void) {
  return in_input != 0;
}

void fk_harness_fail(const char *kind, const char *text) {
  static fk_bytes line;
  fk_bytes_printf(&line, "\n" FK_MARK_ERROR "%s: %s\n", kind, text);
  fflush(stdout);
  fflush(stderr);
  fk_host_print(line.data);
  if (fk_harness_flags()->count == 0 && fk_harness_input_path() == NULL) {
    abort(); /* an engine that runs on its own saves the input only on a signal */
  }
  fk_host_print_stack();
  in_input = 0; /* or this would be the harness's exit */
  _Exit(EXIT_FAILURE);
}

static void watch_exit(void) {
  if (ending) {
    _Exit(EXIT_SUCCESS);
  }
  if (in_input && !fk_host_is_fork()) {
    fk_harness_fail("exit", "the harness called exit() instead of returning");
  }
}

void fk_harness_guard(void) {
  fk_host_guard();
  atexit(watch_exit);
}

void fk_harness_end(void) {
  ending = !fk_harness_ends_wholly;
  exit(EXIT_SUCCESS);
}

void fk_harness_initialize(int *argc, char ***argv) {
  int (*volatile initialize)(int *, char ***) = LLVMFuzzerInitialize;
  if (initialize != NULL) {
    initialize(argc, argv);
  }
  fk_harness_guard();
}

typedef struct harness_call {
  const uint8_t *data;
  size_t size;
  int result;
} harness_call;

static void call_harness(void *context) {
  harness_call *call = (harness_call *)context;
  call->result = LLVMFuzzerTestOneInput(call->data, call->size);
}

int fk_harness_call(const uint8_t *data, size_t size) {
  harness_call call = {data, size, 0};
  fk_harness_call_end = FK_CALL_PASSED;
  in_input = 1;
  bool skipped = fk_call_skippable(call_harness, &call);
  in_input = 0;
  if (skipped || call.result == -1) {
    fk_harness_call_end = skipped ? FK_CALL_SKIPPED : FK_CALL_REJECTED;
  }
  return skipped ? -1 : call.result;
}

/* ASan would check a memcmp(), and an engine would learn from it. */
void fk_harness_compare(const uint8_t *given, const uint8_t *input, size_t size) {
  uint8_t changed = 0;
  for (size_t i = 0; i < size; i++) {
    changed |= given[i] ^ input[i];
  }
  if (changed != 0) {
    fk_harness_fail("input-modified", "the harness wrote to its input, which is const");
  }
}

void fk_harness_check(const fk_bytes *input) {
  /* ASan lets a program read one byte of malloc(0), so the empty input points past a block. */
  size_t padding = input->size == 0 ? 16 : 0;
  uint8_t *block = (uint8_t *)fk_resize(NULL, input->size + padding, 1);
  memcpy(block, fk_bytes_text(input), input->size);
  fk_harness_call(block + padding, input->size);
  fk_host_end_fork();
  fk_harness_compare(block, (const uint8_t *)input->data, input->size);
  free(block);
}

bool fk_harness_has_more(void) {
  return calls_left > 1;
}

void fk_harness_observe(void (*observer)(bool begins)) {
  observe = observer;
}

void fk_harness_run(const fk_bytes *file) {
  fk_item item = {{NULL, 0, 0}, 0, 0};
  fk_error error;
  if (!fk_sequence_count(file, &calls_left, &error)) {
    fk_harness_fail("misuse", error.text);
  }
  if (observe != NULL) {
    observe(true);
  }
  while (fk_sequence_next(file, &item)) {
    for (uint64_t i = 0; i < item.times; i++) {
      fk_harness_check(&item.input);
      if (observe != NULL) {
        observe(false);
      }
      if (--calls_left > 0) {
        fk_host_next_call();
      }
    }
  }
}
