#include "cli/cli.h"
#include "output/console.h"
#include "store/corpus.h"
#include "target/inputs.h"

static void list_regression(const fk_target *target, const char *test, const char *path) {
  fk_error error;
  json_auto_t *record = fk_record_load(target->corpus, path, &error);
  const char *signature = fk_json_get_text(record, "signature");
  fk_say("  %s", test);
  fk_say("      %s", error.text[0] != '\0'  ? error.text
                     : signature[0] != '\0' ? signature
                                            : "how it failed is not recorded");
}

static void mention_waiting_inputs(const fk_project *project, const char *name) {
  FK_AUTO char *pending = fk_project_path(project, "findings/%s/pending", name);
  FK_STRINGS(waiting);
  fk_list_folder(pending, &waiting);
  if (waiting.count > 0) {
    fk_say("  %zu failing input%s that the next run will save, in %s", FK_PLURAL(waiting.count),
           fk_shown_path(pending));
  }
}

static void list_target(const fk_project *project, const fk_target *target) {
  FK_STRINGS(tests);
  FK_STRINGS(regressions);
  fk_input_tests(target, &tests);
  fk_corpus_regressions(target, &regressions);
  fk_say("%s: %zu seed%s, %zu regression%s, corpus %s", target->name,
         FK_PLURAL(tests.count - FK_MIN(regressions.count, tests.count)),
         FK_PLURAL(regressions.count), fk_shown_path(target->corpus));
  for (size_t i = 0; i < tests.count; i++) {
    FK_AUTO char *path = fk_target_input_path(target, tests.items[i]);
    if (fk_regression_prefix(path) != NULL) {
      list_regression(target, tests.items[i], path);
    }
  }
  mention_waiting_inputs(project, target->name);
}

static int run(const fk_invocation *invocation) {
  const fk_settings *settings = &invocation->settings;
  FK_STRINGS(names);
  fk_project project;
  fk_error error;
  bool ok = fk_project_load(&project, settings->build, settings->config, &error) &&
            fk_project_select(&project, &invocation->operands, &names, &error);
  for (size_t i = 0; ok && i < names.count; i++) {
    FK_TARGET(target);
    ok = fk_project_load_target(&project, names.items[i], &target, &error);
    if (ok) {
      list_target(&project, &target);
    }
  }
  fk_project_free(&project);
  return ok ? 0 : fk_misuse(invocation, error.text);
}

const fk_verb fk_verb_list = {.name = "list",
                              .position = 30,
                              .operands = "[name or glob...]",
                              .summary = "List the targets and their regressions",
                              .example = "list",
                              .run = run};
