#include "workflows/corpus/import.h"
#include "cli/cli.h"

static const fk_option options[] = {
    {"regression", NULL, NULL, "inputs that pass are failures that were fixed earlier"},
    {"raw", NULL, NULL, "take zip archives and Go corpus files as they are, as inputs"},
    {"dry-run", NULL, NULL, "run the inputs, and only say what would be kept"},
    {0}};

static int run(const fk_invocation *invocation) {
  fk_import_request request = {.target = invocation->operands.items[0],
                               .paths = FK_LATER_OPERANDS(invocation),
                               .regression = fk_option_value(invocation, "regression") != NULL,
                               .raw = fk_option_value(invocation, "raw") != NULL,
                               .dry_run = fk_option_value(invocation, "dry-run") != NULL};
  fk_session session;
  if (fk_session_begin(&session, "import", &invocation->settings)) {
    fk_import(&session, &request);
  }

  return fk_session_end(&session);
}

const fk_verb fk_verb_import = {
    .name = "import",
    .position = 50,
    .operands = "<name> <path>...",
    .summary = "Take in files, folders, zip archives, AFL++ output and Go corpus files",
    .example = "import pair ~/Downloads/testcase",
    .options = {options, fk_sanitizer_option, fk_minimize_options, fk_report_options,
                fk_build_options},
    .run = run};
