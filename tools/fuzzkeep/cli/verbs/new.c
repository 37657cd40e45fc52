#include "workflows/new/new.h"
#include "cli/cli.h"

static const fk_option options[] = {
    {"library", "TARGET", NULL, "look only at this library; default: the project's own"},
    {"function", "NAME", NULL, "write its harness, as fuzz/<name>_fuzz.c or .cpp"},
    {"write", NULL, NULL, "add the target, or the best one, to the root CMakeLists.txt"},
    {"json", "FILE", NULL, "write the list as JSON"},
    {0}};

static int run(const fk_invocation *invocation) {
  fk_new_request request = {
      fk_option_value(invocation, "library"), fk_option_value(invocation, "function"),
      fk_option_value(invocation, "json"), fk_option_value(invocation, "write") != NULL};
  fk_session session;
  bool done = fk_session_begin(&session, NULL, &invocation->settings) && fk_new(&session, &request);
  return fk_session_close(&session, done);
}

const fk_verb fk_verb_new = {.name = "new",
                             .position = 12,
                             .operands = "",
                             .summary =
                                 "List the functions that are worth fuzzing, or write a harness",
                             .example = "new --write",
                             .options = {options, fk_build_options},
                             .run = run};
