#include "cli/cli.h"
#include "draws/record.h"
#include "output/console.h"
#include "store/corpus.h"
#include "target/sequence.h"
#include "workflows/session/cases.h"
#include "workflows/session/property.h"
#include "workflows/session/sanitizers.h"
#include "workflows/session/select.h"

enum {
  SHOWN_BYTES = 1024
};

static void show_lines(const char *label, const json_t *lines) {
  for (size_t i = 0; i < json_array_size(lines); i++) {
    const char *line = json_string_value(json_array_get(lines, i));
    fk_say("%-12s%.*s", i == 0 ? label : "", FK_SHOWN_VALUE_SIZE, line != NULL ? line : "");
  }
}

static void show_record(const fk_target *target, const char *path) {
  static const char *const keys[] = {"signature", "sanitizer",  "inject",   "repeats", "origin",
                                     "seed",      "executions", "compiler", "commit"};
  fk_error error;
  json_auto_t *record = fk_record_load(target->corpus, path, &error);
  if (error.text[0] != '\0') {
    fk_say("record:     %s", error.text);
  }
  for (size_t i = 0; i < FK_COUNT(keys); i++) {
    const json_t *value = json_object_get(record, keys[i]);
    FK_AUTO char *label = fk_format("%s:", fk_equal(keys[i], "commit") ? "revision" : keys[i]);
    if (json_is_string(value)) {
      fk_say("%-12s%s", label, json_string_value(value));
    } else if (json_is_integer(value)) {
      fk_say("%-12s%" JSON_INTEGER_FORMAT, label, json_integer_value(value));
    }
  }
  if (fk_accepted_reason(record) != NULL) {
    fk_say("accepted:   %s", fk_accepted_reason(record));
  }
  show_lines("recorded:", json_object_get(record, "values"));
  if (!json_equal(json_object_get(record, "values"), json_object_get(record, FK_KEY_RESULTS))) {
    show_lines("in C++:", json_object_get(record, FK_KEY_RESULTS));
  }
  const json_t *frames = json_object_get(record, "frames");
  for (size_t i = 0; i < json_array_size(frames); i++) {
    const json_t *frame = json_array_get(frames, i);
    fk_say("%-12s%s  %s", i == 0 ? "stack then:" : "", fk_json_get_text(frame, "function"),
           fk_json_get_text(frame, "place"));
  }
}

static void show_outcome(fk_session_target *target, const char *path, const fk_bytes *input) {
  FK_STRINGS(values);

  if (!target->ready) {
    fk_say("now:        unknown: %s", target->result->conclusion.reason.text);
    return;
  }
  fk_runner_serve(&target->runner);
  fk_input_status status = fk_run_saved(target, path, input);
  fk_runner *runner = target->last;
  fk_input_values(target, input, &runner->outcome.failure, FK_SHOWN_VALUE_SIZE, &values);
  for (size_t i = 0; i < values.count; i++) {
    fk_say("%-12s%s", i == 0 ? "values:" : "", values.items[i]);
  }
  const fk_stack *stack = &runner->outcome.failure.stack;
  if (status == FK_INPUT_PASSED) {
    fk_say("now:        passes, in the normal build and under sanitizers");
  } else if (status == FK_INPUT_NOT_RUN) {
    fk_say("now:        unknown: %s", runner->outcome.description.text);
  } else if (fk_failure_is(&runner->outcome.failure, FK_KIND_STALE)) {
    fk_say("now:        stale: %s; run: fuzzkeep %s", runner->outcome.failure.message,
           fk_is_property(target) ? "migrate" : "retire");
    return;
  } else {
    fk_failure_quote(&runner->outcome.failure);
    fk_say("now:        still fails: %s", runner->outcome.failure.signature);
  }
  for (size_t i = 0; status == FK_INPUT_FAILED && i < FK_MIN(stack->functions.count, 16); i++) {
    fk_say("%-12s%s  %s", i == 0 ? "stack now:" : "", stack->functions.items[i],
           fk_shown_path(stack->places.items[i]));
  }
}

static bool show(fk_session *session, const char *test) {
  fk_session_target *target = session->targets;
  FK_AUTO char *path = NULL;
  FK_BYTES(input);
  FK_BYTES(literal);
  if (!fk_read_case(session, test, &path, &input)) {
    return false;
  }
  fk_session_build(session);
  fk_describe_input(&literal, &input, SHOWN_BYTES);
  fk_say("test:       %s", test);
  fk_say("input:      %s", literal.data);
  if (path != NULL) {
    fk_say("file:       %s", fk_shown_path(path));
    show_record(&target->normal, path);
  }
  show_outcome(target, path, &input);
  return target->ready;
}

static int run(const fk_invocation *invocation) {
  fk_session session;
  FK_AUTO char *test = fk_session_begin(&session, NULL, &invocation->settings)
                           ? fk_select_case(&session, invocation->operands.items[0])
                           : NULL;
  bool shown = test != NULL && show(&session, test);
  return fk_session_close(&session, shown);
}

const fk_verb fk_verb_show = {.name = "show",
                              .position = 40,
                              .operands = "<test>",
                              .summary =
                                  "Show a case's input and stack, and whether it still fails",
                              .example = "show pair/crash-58e6b3a414a1e090dfc6029add0f3555ccba127f",
                              .options = {fk_build_options},
                              .run = run};
