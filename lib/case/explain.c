#include "case/case.h"
#include "run/protocol.h"
#include "support/text.h"
#include "target/sequence.h"

enum {
  SHOWN_INPUT = 96,
  SHOWN_OUTPUT = 48 * 1024 /* escaped, this stays below the 300 KB at which CTest cuts output */
};

fk_bytes fk_case_output;
bool fk_case_saw_failure;

void fk_case_say(const char *format, ...) {
  FK_BYTES(line);

  FK_ADD_FORMATTED(&line, format);
  fk_text_line(&fk_case_output, line.data, line.size);
  fk_bytes_add_text(&fk_case_output, "\n");
}

void fk_case_show_output(const fk_outcome *outcome) {
  FK_BYTES(output);

  fk_capture_text(&outcome->output, SHOWN_OUTPUT, &output);
  fk_text_block(&fk_case_output, "| ", output.data, output.size);
}

void fk_case_explain(const fk_case *self, const fk_target *harness, const fk_outcome *outcome) {
  FK_BYTES(input);
  FK_BYTES(rerun);
  FK_BYTES(debug);

  fk_case_saw_failure = fk_case_saw_failure || outcome->cause != FK_CAUSE_INTERRUPT;
  fk_describe_input(&input, &self->input, SHOWN_INPUT);
  fk_text_ctest_command(&rerun, self->target.build, self->target.ctest_config, self->test);
  fk_text_debug_command(&debug, self->target.build, self->target.ctest_config, self->test);
  fk_case_show_output(outcome);
  fk_case_say("FAIL %s%s%s: %s", self->test,
              fk_is_set(harness->sanitizer) ? ", under the sanitizer "
              : harness != &self->target    ? ", under sanitizers"
                                            : "",
              harness->sanitizer, outcome->description.text);
  const fk_stack *related = &outcome->failure.related;
  if (outcome->failure.injection.kind != 0 && related->places.count > 0) {
    fk_case_say("  %s", outcome->failure.signature);
    for (size_t i = fk_harmed_call(&outcome->failure); i < related->places.count; i++) {
      fk_case_say(related->places.items[i][0] == '\0' ? "  %s%s" : "    %s  %s",
                  related->functions.items[i], related->places.items[i]);
    }
  }
  const char *advice = fk_fake_stack_advice(outcome->fake_stack, &outcome->failure);
  if (advice != NULL) {
    fk_case_say("  %s", advice);
  }
  if (self->path != NULL) {
    fk_case_say("  file:  %s", self->path);
  }
  if (fk_strings_value(&harness->engine_args, FK_FLAG_CODE) == NULL) {
    fk_case_say("  input: %s", input.data);
  }
  fk_case_say("  rerun: %s", rerun.data);
  fk_case_say("  debug: %s", debug.data);
}
