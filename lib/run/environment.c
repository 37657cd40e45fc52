#include "run/environment.h"

#include "run/features.h"
#include "run/signals.h"
#include "support/budget.h"
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <time.h>
#include <unistd.h>

void fk_harness_environment(const fk_runner *runner, unsigned quarantine_mb, fk_strings *entries) {
  fk_strings_add(entries, "DEBUGINFOD_URLS="); /* or the symbolizer waits for the network */
  fk_strings_add_many(entries, "GTEST_BREAK_ON_FAILURE=1", "CMOCKA_TEST_ABORT=1", NULL);
  if (fk_is_set(runner->target->archer)) {
    fk_strings_printf(entries, "OMP_TOOL_LIBRARIES=%s", runner->target->archer);
    fk_strings_add(entries, "OMP_TOOL=enabled");
  }
  fk_strings_add_all(entries, &runner->target->environment);
  fk_stacks stacks = runner->stacks;
  stacks.needed = runner->sweep.page != NULL;
  if (runner->sweep.page != NULL) {
    fk_strings_printf(entries, FK_INJECTION_FILE "=%s", runner->sweep.file.path);
  }
  if (runner->feature_file != NULL) {
    fk_strings_printf(entries, FK_FEATURE_FILE "=%s", runner->feature_file);
  }
  fk_sanitizer_options(runner->target, &runner->in_source, &stacks,
                       (fk_asan_mode){quarantine_mb, runner->fake_stack}, entries);
}

void fk_harness_program(const fk_target *target, fk_strings *arguments) {
  if (fk_is_set(target->valgrind)) {
    fk_strings_add_many(arguments, target->valgrind, "--command-line-only=yes", "--quiet",
                        "--vgdb=no", "--error-exitcode=1", "--exit-on-first-error=yes",
                        "--track-origins=yes", "--expensive-definedness-checks=yes",
                        "--leak-check=no", "--show-mismatched-frees=no", "--num-callers=40",
                        "--fullpath-after=", "--main-stacksize=67108864", NULL);
  }
  fk_strings_add(arguments, target->executable);
}

void fk_harness_command(const fk_target *target, const char *mode, fk_strings *arguments) {
  fk_harness_program(target, arguments);
  fk_strings_add(arguments, mode);
  for (size_t i = 0; i < target->engine_args.count; i++) {
    if (fk_starts_with(target->engine_args.items[i], "--")) {
      fk_strings_add(arguments, target->engine_args.items[i]);
    }
  }
}

bool fk_seed_parse(const char *text, uint32_t *seed) {
  uint64_t state = (uint64_t)time(NULL) << 32 ^ fk_now_ms() << 20 ^ (uint64_t)getpid();
  uint64_t number = fk_random(&state) % UINT32_MAX + 1;
  bool ok = text == NULL || strcasecmp(text, "random") == 0 ||
            fk_number_parse(text, 1, UINT32_MAX, &number);
  *seed = (uint32_t)number;
  return ok;
}

bool fk_in_ci(void) {
  const char *value = getenv("CI");
  return value != NULL && value[0] != '\0' && !fk_equal(value, "0") &&
         strcasecmp(value, "false") != 0;
}
