/* The entry point of a harness executable that holds libFuzzer, linked with --wrap=main. Started
 * without FuzzKeep's flags, it is an ordinary libFuzzer program. */
#include "harness/comparisons.h"
#include "harness/mutations.h"
#include "harness/worker.h"

#include <stdlib.h>

int LLVMFuzzerRunDriver(int *argc, char ***argv, int (*callback)(const uint8_t *, size_t));
int __wrap_main(int argc, char **argv);

static fk_worker_page *page;

static int execute(const uint8_t *data, size_t size) {
  int result = fk_worker_execute(data, size);
  fk_comparisons_reward();
  if (fk_comparisons_count() > page->comparison_limit) {
    page->limit = 0;
  }
  return result;
}

static int run_libfuzzer(int argc, char **argv) {
  if (!fk_strings_has(fk_harness_flags(), FK_FLAG_FUZZ)) {
    return LLVMFuzzerRunDriver(&argc, &argv, LLVMFuzzerTestOneInput);
  }
  page = fk_worker_attach();
  if (page == NULL) {
    return EXIT_FAILURE;
  }
  fk_comparisons_choose(page->comparisons);
  fk_mutations_choose(page->mutations);
  return LLVMFuzzerRunDriver(&argc, &argv, execute);
}

int __wrap_main(int argc, char **argv) {
  return fk_harness_main(argc, argv, run_libfuzzer);
}
