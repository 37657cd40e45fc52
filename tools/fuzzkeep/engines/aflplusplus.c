/* afl-fuzz chooses the inputs, and lib/entry/aflplusplus.c keeps it from deciding which
 * fail. */
#include "engines/engine.h"
#include "os/files.h"
#include "run/environment.h"
#include "target/inputs.h"

#include <inttypes.h>
#include <string.h>
#include <unistd.h>

#define A_DAY_MS "86400000" /* our watchdog keeps the limits, and may suspend a worker for long */

enum {
  LONGEST_INPUT = 1024 * 1024, /* that afl-fuzz takes */
  INPUTS_OF_A_TURN = 5000      /* from the cache */
};

static size_t length_limit(const fk_plan *plan) {
  return FK_MIN(fk_usual_length(plan), (size_t)LONGEST_INPUT);
}

static void add_option(fk_strings *arguments, const char *option, const char *value) {
  if (value != NULL) {
    fk_strings_add_many(arguments, option, value, NULL);
  }
}

static void command(const fk_plan *plan, fk_strings *arguments) {
  fk_strings_add(arguments, "afl-fuzz");
  fk_strings_printf(arguments, "-i%s/in", plan->scratch);
  fk_strings_printf(arguments, "-o%s/out", plan->scratch);
  fk_strings_printf(arguments, "-s%" PRIu32, plan->seed);
  fk_strings_printf(arguments, "-G%zu", length_limit(plan));
  add_option(arguments, "-t", A_DAY_MS);
  add_option(arguments, "-c", plan->target->executable);
  add_option(arguments, "-l", "2");
  add_option(arguments, "-x", plan->dictionary != NULL ? "/dev/stdin" : NULL);
  fk_strings_add(arguments, "--");
  fk_harness_command(plan->target, FK_FLAG_FUZZ, arguments);
  fk_strings_add(arguments, FK_FLAG_CHANNEL);
  fk_strings_printf(arguments, FK_FLAG_SAVE "%s", plan->artifact);
}

static bool write_input(const fk_plan *plan, size_t number, fk_bytes *input, fk_error *error) {
  FK_AUTO char *path = fk_format("%s/in/%07zu", plan->scratch, number);
  input->size = FK_MIN(input->size, length_limit(plan));
  return input->size == 0 || fk_write_file(path, input, FK_SCRATCH, error);
}

/* afl-fuzz reads one folder, follows no link, and needs an input that is not empty. It can solve a
 * comparison only if the bytes are there, so a property gets the zeros that it reads anyway. */
static bool write_inputs(const fk_plan *plan, fk_error *error) {
  static const char zeros[64];
  FK_STRINGS(paths);
  FK_BYTES(input);
  fk_inputs_below(plan->staged, &paths);
  fk_sample_folder(plan->cache, INPUTS_OF_A_TURN, &paths);
  fk_bytes_set(&input, zeros, plan->property ? sizeof zeros : 4);
  bool ok = write_input(plan, 0, &input, error);
  for (size_t i = 0; ok && i < paths.count; i++) {
    bool present = fk_input_read(paths.items[i], &input, error); /* another run may evict it */
    ok = !present || write_input(plan, i + 1, &input, error);
  }
  return ok;
}

/* Most of AFL++'s variables change when it stops or what it takes for a failure. */
static void unset_inherited(fk_strings *environment) {
  for (char **entry = environ; *entry != NULL; entry++) {
    if (fk_starts_with(*entry, "AFL_") && !fk_starts_with(*entry, "AFL_CUSTOM_MUTATOR_")) {
      fk_strings_adopt(environment, fk_copy_n(*entry, strcspn(*entry, "=")));
    }
  }
}

static bool prepare(const fk_plan *plan, fk_strings *environment, fk_error *error) {
  /* For the first two it would ask for changes to the system, which matter only when it looks for
   * crashes. */
  static const char *const fixed[] = {
      "AFL_I_DONT_CARE_ABOUT_MISSING_CRASHES=1",
      "AFL_SKIP_CPUFREQ=1",
      "AFL_NO_AFFINITY=1",
      "AFL_DEBUG_CHILD=1",
      "AFL_NO_UI=1",
      "AFL_FAST_CAL=1",
      "AFL_IGNORE_PROBLEMS=1", /* or dlopen() of instrumented code aborts */
      "MSAN_OPTIONS"};
  FK_STRINGS(adapted);
  unset_inherited(&adapted);
  for (size_t i = 0; i < environment->count; i++) {
    const char *entry = environment->items[i];
    if (fk_starts_with(entry, "ASAN_OPTIONS=") || fk_starts_with(entry, "LSAN_OPTIONS=")) {
      /* afl-fuzz wants to find these words. FuzzKeep's own follow, and win. */
      const char *value = strchr(entry, '=') + 1;
      fk_strings_printf(&adapted, "%.*sabort_on_error=1:symbolize=0:%s", (int)(value - entry),
                        entry, value);
    } else {
      fk_strings_add(&adapted, entry);
    }
  }
  for (size_t i = 0; i < FK_COUNT(fixed); i++) {
    fk_strings_add(&adapted, fixed[i]);
  }
  fk_strings_add(&adapted, "AFL_FORKSRV_INIT_TMOUT=" A_DAY_MS);
  if (plan->property) {
    fk_strings_add(&adapted, "AFL_DISABLE_TRIM=1"); /* see write_inputs() */
  }
  fk_strings_free(environment);
  fk_strings_add_all(environment, &adapted);
  return write_inputs(plan, error);
}

static void list_new_inputs(const char *scratch, fk_strings *paths) {
  FK_AUTO char *queue = fk_format("%s/out/default/queue", scratch);
  fk_glob_folder(queue, "*,src:*", paths); /* those that it was given have "orig:" there */
}

const fk_engine fk_aflplusplus = {.name = "AFL++",
                                  .flavor = "aflplusplus",
                                  .command = command,
                                  .read_log = fk_engine_log_read_aflplusplus,
                                  .dictionary_on_input = true, /* it cuts a path at an '@' */
                                  .prepare = prepare,
                                  .list_new_inputs = list_new_inputs};
