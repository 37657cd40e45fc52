#include "engines/engine.h"
#include "os/files.h"
#include "run/environment.h"

#include <inttypes.h>

/* libFuzzer gives up if it can read none of the files that it has listed, and other workers remove
 * files from the cache. So without seeds it gets the input that it would make up for itself. */
static bool prepare(const fk_plan *plan, fk_strings *environment, fk_error *error) {
  FK_AUTO char *path = fk_format("%s/newline", plan->scratch);
  FK_BYTES(newline);
  (void)environment;
  fk_bytes_add_text(&newline, "\n");
  return plan->longest_seed > 0 ? fk_make_folder(plan->scratch, error)
                                : fk_write_file(path, &newline, FK_SCRATCH, error);
}

static void command(const fk_plan *plan, fk_strings *arguments) {
  /* Our watchdog keeps the limits, since libFuzzer can hang in its own report of one. Signals from
   * outside are left fatal, since libFuzzer answers some with exit code 0. */
  static const char *const fixed[] = {
      "-timeout=0",     "-rss_limit_mb=0",  "-handle_int=0",
      "-handle_term=0", "-handle_usr1=0",   "-handle_usr2=0",
      "-print_funcs=0", "-close_fd_mask=2", "-report_slow_units=1000000000"};
  fk_harness_program(plan->target, arguments);
  fk_strings_add_many(arguments, FK_FLAG_FUZZ, FK_FLAG_CHANNEL, NULL);
  for (size_t i = 0; i < FK_COUNT(fixed); i++) {
    fk_strings_add(arguments, fixed[i]);
  }
  /* With no memory limit of its own, it would hand ASan's free memory back every second. */
  fk_strings_add(arguments, "-purge_allocator_interval=30");
  fk_strings_printf(arguments, "-seed=%" PRIu32, plan->seed);
  fk_strings_printf(arguments, "-reload=%d", !plan->alone);
  fk_strings_printf(arguments, "-exact_artifact_path=%s", plan->artifact);
  fk_strings_printf(arguments, "-max_len=%zu", fk_usual_length(plan));
  if (plan->dictionary != NULL) {
    fk_strings_printf(arguments, "-dict=%s", plan->dictionary);
  }
  fk_strings_add_all(arguments, &plan->target->engine_args); /* the last of a flag wins */
  fk_strings_printf(arguments, "-stop_file=%s/stop", plan->scratch);
  fk_strings_printf(arguments, FK_FLAG_STOP "%s/stop", plan->scratch);
  fk_strings_add_many(arguments, plan->cache, plan->longest_seed > 0 ? plan->staged : plan->scratch,
                      NULL);
}

const fk_engine fk_libfuzzer = {.name = "libFuzzer",
                                .command = command,
                                .prepare = prepare,
                                .read_log = fk_engine_log_read_libfuzzer};
