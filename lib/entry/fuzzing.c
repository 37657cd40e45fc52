/* The entry point of a harness in a build that fuzzes, linked with --wrap=main.
 *
 * Havoc and libFuzzer both take the hooks of instrumented code, so an executable holds only one of
 * them, which the link names with --undefined. The one that the build makes has havoc, and also
 * replays. instrument/relink.h says how the other is made. */
#include "harness/features.h"
#include "harness/harness.h"
#include "harness/modules.h"

__attribute__((weak)) int fk_run_havoc(int argc, char **argv);
__attribute__((weak)) int fk_run_libfuzzer(int argc, char **argv);
__attribute__((weak)) void fk_log_observed(bool begins);
int __wrap_main(int argc, char **argv);

int __wrap_main(int argc, char **argv) {
  fk_modules_start();
  if (fk_features_attach()) {
    fk_harness_observe(fk_log_observed);
  }
  fk_host_add_traits(
      LLVMFuzzerCustomMutator != NULL || LLVMFuzzerCustomCrossOver != NULL ? FK_TRAIT_MUTATOR : 0);
  return fk_harness_main(argc, argv, fk_run_libfuzzer != NULL ? fk_run_libfuzzer : fk_run_havoc);
}
