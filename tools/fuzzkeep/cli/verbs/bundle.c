#include "workflows/bundle/bundle.h"
#include "cli/cli.h"
#include "workflows/session/select.h"

static int run(const fk_invocation *invocation) {
  fk_strings patterns = FK_LATER_OPERANDS(invocation);
  fk_session session;
  fk_error error;
  if (invocation->operands.items[0][0] == '\0') {
    return fk_misuse(invocation, "the folder's name is empty; is $OUT set?");
  }
  bool ok = fk_session_begin(&session, NULL, &invocation->settings) &&
            fk_session_select(&session, &patterns);
  if (ok && !fk_bundle(&session, invocation->operands.items[0], &error)) {
    ok = fk_conclude_obstacle(&session.result.conclusion, error.text);
  }
  return fk_session_close(&session, ok);
}

const fk_verb fk_verb_bundle = {.name = "bundle",
                                .position = 190,
                                .operands = "<dir> [name or glob...]",
                                .summary = "Write targets to a folder for OSS-Fuzz or ClusterFuzz",
                                .example = "bundle out",
                                .options = {fk_build_options},
                                .run = run};
