/* The entry point of a harness executable that holds libFuzzer, linked with --wrap=main. Started
 * without FuzzKeep's flags, it is an ordinary libFuzzer program. */
#include "harness/comparisons.h"
#include "harness/descriptors.h"
#include "harness/modules.h"
#include "harness/mutations.h"
#include "harness/worker.h"
#include "havoc/havoc.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

int LLVMFuzzerRunDriver(int *argc, char ***argv, int (*callback)(const uint8_t *, size_t));
int __wrap_main(int argc, char **argv);
/* fuzzer::SetOutputFile(), under the name that glibc's FILE gives it */
__attribute__((weak)) void
set_engine_output(FILE *file) __asm__("_ZN6fuzzer13SetOutputFileEP8_IO_FILE");

/* fuzzer::RunningUserCallback */
__attribute__((weak)) extern bool engine_is_in_input __asm__("_ZN6fuzzer19RunningUserCallbackE");

/* fuzzer::TPC, which starts with the tables of compared values */
__attribute__((weak)) extern char engine_tables[] __asm__("_ZN6fuzzer3TPCE");

enum {
  ENGINE_TABLES_SIZE = 80 * 1024
};

static fk_worker_page *page;

/* Or libFuzzer would take the exit of a fork, or of the worker, for a failure of the harness. */
static void leave_input(void) {
  if (&engine_is_in_input != NULL) {
    engine_is_in_input = false;
  }
}

static void let_worker_exit(void) {
  if (page->stopped != 0) {
    leave_input();
  }
}

static int execute(const uint8_t *data, size_t size) {
  static bool begun;
  if (!begun) { /* so that it runs before libFuzzer's handler */
    begun = true;
    atexit(let_worker_exit);
  }
  int result = fk_worker_execute(data, size);
  fk_modules_collect();
  fk_comparisons_reward();
  if (fk_comparisons_count() > page->comparison_limit) {
    page->limit = 0;
  }
  return result;
}

static int execute_alone(const uint8_t *data, size_t size) {
  int result = LLVMFuzzerTestOneInput(data, size);
  fk_modules_collect();
  return result;
}

static ssize_t write_output(void *unused, const char *data, size_t size) {
  (void)unused;
  fk_descriptor_write(FK_OUTPUT, data, size);
  return (ssize_t)size;
}

/* libFuzzer would print to stderr, which is the harness's to close. */
static void separate_output(void) {
  static char buffer[BUFSIZ];
  if (set_engine_output != NULL) {
    FILE *output = fopencookie(NULL, "w", (cookie_io_functions_t){.write = write_output});
    setvbuf(output, buffer, _IOLBF, sizeof buffer);
    set_engine_output(output);
  }
}

static int run_libfuzzer(int argc, char **argv) {
  if (engine_tables != NULL) { /* every thread's strcmp() writes there */
    fk_allow_races(engine_tables, ENGINE_TABLES_SIZE);
  }
  if (!fk_strings_has(fk_harness_flags(), FK_FLAG_FUZZ)) {
    return LLVMFuzzerRunDriver(&argc, &argv, execute_alone);
  }
  if (fk_strings_value(fk_harness_flags(), FK_FLAG_HAVOC) != NULL) {
    fk_comparisons_choose(FK_COMPARISONS_LOGGED);
    return fk_havoc_main(argc, argv, false);
  }
  page = fk_worker_attach();
  if (page == NULL) {
    return EXIT_FAILURE;
  }
  separate_output();
  pthread_atfork(NULL, NULL, leave_input);
  fk_comparisons_choose(page->comparisons);
  fk_mutations_choose(page->mutations);
  return LLVMFuzzerRunDriver(&argc, &argv, execute);
}

int __wrap_main(int argc, char **argv) {
  fk_modules_start();
  fk_host_add_traits(fk_mutations_are_custom() ? FK_TRAIT_MUTATOR : 0);
  return fk_harness_main(argc, argv, run_libfuzzer);
}
