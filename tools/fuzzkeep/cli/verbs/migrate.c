#include "workflows/corpus/migrate.h"
#include "cli/cli.h"
#include "output/console.h"
#include "run/signals.h"
#include "workflows/session/select.h"

static const fk_option options[] = {
    {"dry-run", NULL, NULL, "say what would be done, and change no corpus"}, {0}};

static bool migrate_all(fk_session *session, bool dry_run) {
  fk_migration migration = {.dry_run = dry_run};
  bool all_built = true;
  fk_session_build(session);
  for (size_t i = 0; i < session->target_count && fk_interrupts() == 0; i++) {
    fk_session_target *target = &session->targets[i];
    if (target->ready) {
      fk_migrate(target, &migration);
    } else {
      fk_complain("%s: %s", target->name, target->result->conclusion.reason.text);
      all_built = false;
    }
  }
  fk_say("%zu %s, %zu up to date, %zu left as they are", migration.migrated,
         dry_run ? "to migrate" : "migrated", migration.current, migration.left);
  if (migration.left > 0) {
    fk_say("For each that is left: make its values fit again, by editing the draws or the "
           "\"values\" in its record, or remove it with: fuzzkeep retire");
  }
  return all_built && migration.left == 0 && fk_interrupts() == 0;
}

static int run(const fk_invocation *invocation) {
  fk_session session;
  bool done = fk_session_begin(&session, NULL, &invocation->settings) &&
              fk_session_select(&session, &invocation->operands) &&
              migrate_all(&session, fk_option_value(invocation, "dry-run") != NULL);
  return fk_session_close(&session, done);
}

const fk_verb fk_verb_migrate = {.name = "migrate",
                                 .position = 85,
                                 .operands = "[name or glob...]",
                                 .summary =
                                     "Carry stale regressions over to a property's changed draws",
                                 .example = "migrate --dry-run round_trip",
                                 .options = {options, fk_build_options},
                                 .run = run};
