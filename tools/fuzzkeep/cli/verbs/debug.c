#include "workflows/debug/debug.h"
#include "cli/cli.h"
#include "os/reaper.h"
#include "output/console.h"
#include "workflows/session/cases.h"

static const fk_option options[] = {{"debugger", "PROGRAM", "FUZZ_DEBUGGER",
                                     "a gdb or an lldb; default: the first of these that runs"},
                                    {0}};

static int run(const fk_invocation *invocation) {
  const char *debugger = fk_option_value(invocation, "debugger");
  FK_AUTO char *whole =
      debugger != NULL && strchr(debugger, '/') != NULL ? fk_absolute_path(debugger) : NULL;
  fk_session session;
  fk_debugging plan = {0};
  fk_error error;
  FK_AUTO char *test = fk_session_begin(&session, NULL, &invocation->settings)
                           ? fk_select_case(&session, invocation->operands.items[0])
                           : NULL;
  bool planned =
      test != NULL && fk_plan_debugging(&session, test, whole != NULL ? whole : debugger, &plan);
  int exit_code = fk_session_close(&session, planned);
  if (planned) {
    fk_reaper_stop();
    fk_start_debugging(&plan, &error);
    fk_complain("%s", error.text);
    exit_code = fk_verdict_exit_code(FK_BLOCKED);
  }
  fk_debugging_free(&plan);
  return exit_code;
}

const fk_verb fk_verb_debug = {.name = "debug",
                               .position = 42,
                               .operands = "<test>",
                               .summary = "Open a case in gdb or lldb, stopped at the failing line",
                               .example =
                                   "debug pair/crash-58e6b3a414a1e090dfc6029add0f3555ccba127f",
                               .options = {options, fk_build_options},
                               .run = run};
