#include "engines/engine.h"
#include "os/files.h"
#include "run/environment.h"

static void command(const fk_plan *plan, fk_strings *arguments) {
  fk_harness_command(plan->target, FK_FLAG_FUZZ, arguments);
  fk_strings_add(arguments, FK_FLAG_CHANNEL);
  if (plan->state != NULL) {
    fk_strings_printf(arguments, FK_FLAG_HAVOC "%s", plan->state);
    fk_strings_printf(arguments, FK_FLAG_CORPUS "%s", plan->corpus);
  }
  fk_strings_printf(arguments, FK_FLAG_SEEDS "%s", plan->staged);
  fk_strings_printf(arguments, FK_FLAG_CACHE "%s", plan->cache);
  fk_strings_printf(arguments, FK_FLAG_WORK "%s", plan->work);
  if (plan->dictionary != NULL) {
    fk_strings_printf(arguments, FK_FLAG_DICTIONARY "%s", plan->dictionary);
  }
}

static bool prepare(const fk_plan *plan, fk_strings *environment, fk_error *error) {
  FK_AUTO char *slow = fk_format("%s/" FK_SLOW_FOLDER, plan->work);
  FK_AUTO char *rejected = fk_format("%s/" FK_REJECTED_FOLDER, plan->work);
  FK_AUTO char *edges = fk_format("%s/" FK_EDGES_FOLDER, plan->work);
  FK_AUTO char *places = fk_format("%s/" FK_PLACES_FOLDER, plan->work);
  (void)environment;
  return fk_make_folder(slow, error) && fk_make_folder(places, error) &&
         fk_make_folder(rejected, error) && fk_make_folder(edges, error);
}

const fk_engine fk_havoc_engine = {.name = "havoc",
                                   .command = command,
                                   .read_log = fk_engine_log_read_libfuzzer,
                                   .prepare = prepare};

const fk_engine fk_fast_havoc_engine = {.name = "havoc",
                                        .flavor = "fast",
                                        .command = command,
                                        .read_log = fk_engine_log_read_libfuzzer,
                                        .prepare = prepare};
