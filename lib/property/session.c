#include "property/session.h"
#include "draws/encoding.h"
#include "draws/record.h"
#include "harness/harness.h"
#include "harness/injected.h"
#include "property/feed.h"
#include "property/registry.h"
#include "support/read.h"
#include "support/text.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
  LONGEST_LOG = 16 * 1024 /* for the mutator, which keeps many */
};

typedef struct session {
  fk_test test;
  const char *code; /* the values of the flags in protocol.h, or NULL */
  const char *values_path;
  const char *trace_path;

  FILE *trace_file;
  bool replaying;
  fk_bytes pending;                 /* the log of draws that are not yet shown and compared */
  char steps[FK_MAX_NAME_SIZE + 1]; /* the name of those that are being drawn, or "" */
  size_t step_count;
  size_t step_shown; /* how much of `pending` */
  fk_value recorded;
  fk_value recorded_results;
  fk_provenance provenance;
  fk_value given;
  fk_feeder feeder;
  fk_error origin;
} session;

static const char *flag_value(const char *flag) {
  return fk_strings_value(fk_harness_flags(), flag);
}

static FILE *create_file(const char *path) {
  FILE *file = fopen(path, "wb");
  if (file == NULL) {
    fk_misused("cannot write %s", path);
  }
  return file;
}

static void fail_as_stale(const session *self, const char *format, ...) FK_PRINTF(2, 3);
static void fail_as_stale(const session *self, const char *format, ...) {
  fk_bytes text = {NULL, 0, 0};
  FK_ADD_FORMATTED(&text, format);
  fk_host_print("This regression is stale: it no longer gives the values that failed. ");
  fk_host_print(
      self->provenance == FK_RECORDED_VALUES
          ? "To carry them over to the new draws, run: fuzzkeep migrate\n"
          : "They are not recorded. Give them in an FK_SEED, then run: fuzzkeep retire\n");
  fk_harness_fail("stale", text.data);
}

static void compare_with_record(const session *self, fk_value *then, fk_value *now) {
  if (then != NULL && !fk_value_kept(then, now)) {
    fk_bytes change = {NULL, 0, 0};
    fk_value_quote(&change, then);
    fk_bytes_add_text(&change, " and is now ");
    fk_value_quote(&change, now);
    fail_as_stale(self, "'%s' was %s", now->name, change.data);
  }
}

static void read_values(const session *self, size_t start, fk_value *values) {
  fk_trace trace = {{NULL, 0, 0}, NULL, 0, {NULL, 0, 0}};
  memset(values, 0, sizeof *values);
  fk_trace_read(&trace, fk_bytes_text(&self->pending) + start, self->pending.size - start);
  fk_values_from_trace(values, &trace);
  fk_trace_free(&trace);
}

static void show_values(const fk_value *values, const char *margin) {
  fk_strings lines = {NULL, 0, 0};
  fk_values_lines(values, FK_SHOWN_VALUE_SIZE, &lines);
  for (size_t i = 0; i < lines.count; i++) {
    fprintf(stderr, "%s%s\n", margin, lines.items[i]);
  }
  fk_strings_free(&lines);
}

/* Each value is shown and compared as soon as it is whole, because the next line may crash. */
static void show_pending(session *self, bool compare) {
  fk_value values;
  read_values(self, 0, &values);
  self->pending.size = 0;
  if (self->steps[0] == '\0') {
    show_values(&values, "");
  }
  self->steps[0] = '\0';
  for (size_t i = 0; compare && i < values.count; i++) {
    compare_with_record(self, fk_value_take(&self->recorded, values.members[i].name),
                        &values.members[i]);
  }
  fk_value_free(&values);
}

/* Likewise each step, and what it draws. `start` is where the last draw is in the log. */
static void show_step(session *self, const fk_draw *draw, size_t start) {
  const fk_test *t = &self->test;
  fk_value values;
  if (t->depth == 1 || (t->depth == 2 && draw->kind == FK_DRAW_MORE && draw->value != 0)) {
    self->step_shown = 0;
    if (draw->kind == FK_DRAW_DISCARD && t->depth == 1) {
      fputs(FK_STEP_MARGIN "(does not apply)\n", stderr);
      self->step_count--;
    }
  } else if (self->step_shown == 0) {
    read_values(self, start, &values);
    char *line = fk_step_line(self->steps, self->step_count++, values.members);
    fprintf(stderr, "%s\n", line);
    free(line);
    fk_value_free(&values);
    self->step_shown = self->pending.size;
  } else if (t->depth == 2 && t->held == 0) {
    read_values(self, self->step_shown, &values);
    show_values(&values, FK_STEP_MARGIN);
    fk_value_free(&values);
    self->step_shown = self->pending.size;
  }
}

/* Appends the log from `start` on to the file, if there is one. */
static void write_trace(const session *self, size_t start) {
  size_t size = self->pending.size - start;
  if (self->trace_file != NULL &&
      (fwrite(self->pending.data + start, 1, size, self->trace_file) != size ||
       fflush(self->trace_file) != 0)) {
    fk_misused("cannot write %s", self->trace_path);
  }
}

static bool has_unnamed_field(const fk_value *value) {
  bool found = fk_equal(value->name, FK_FIELD_MARK);
  for (size_t i = 0; !found && i < value->count; i++) {
    found = has_unnamed_field(&value->members[i]);
  }
  return found;
}

static void trace_result(session *self, const fk_value *result) {
  fk_strings lines = {NULL, 0, 0};
  fk_draw remark = fk_new_draw(FK_DRAW_RESULT, "", 0, 0);
  size_t start = self->pending.size;
  fk_values_lines(result, FK_FOR_RECORD, &lines);
  fk_strings_printf(&lines, "%s = " FK_ANY_VALUE, result->members->name);
  remark.data = lines.items[strlen(lines.items[0]) < FK_MAX_DRAW_SIZE ? 0 : 1];
  remark.size = (uint32_t)strlen(remark.data) + 1;
  fk_log_add(&self->pending, &remark);
  write_trace(self, start);
  self->pending.size = start;
  fk_strings_free(&lines);
}

/* A function that sets fields by name gives the same value when they change places. So a build that
 * cannot name them leaves such a result to the instrumented one. */
static void observe_result(void *context, const char *name, fk_private_describer describe,
                           const void *value) {
  session *self = (session *)context;
  fk_value *then = fk_value_take(&self->recorded_results, name);
  fk_value now;
  memset(&now, 0, sizeof now);
  if (then == NULL && self->trace_file == NULL) {
    return;
  }
  fk_result_value(name, describe, value, &now);
  if (self->trace_file != NULL) {
    trace_result(self, &now);
  }
  if (then != NULL && (has_unnamed_field(then) || !has_unnamed_field(now.members))) {
    compare_with_record(self, then, now.members);
  }
  fk_value_free(&now);
}

static void observe_draw(void *context, const fk_draw *draw) {
  session *self = (session *)context;
  size_t start = self->pending.size;
  fk_log_add(&self->pending, draw);
  write_trace(self, start);
  if (!self->replaying) {
    self->pending.size = 0;
  } else if (self->test.depth == 0 && self->test.held == 0) {
    show_pending(self, true);
  } else if (self->steps[0] != '\0') {
    show_step(self, draw, start);
  } else if (start == 0 && self->test.held == 0 && draw->kind == FK_DRAW_LIST && draw->value != 0) {
    snprintf(self->steps, sizeof self->steps, "%s", draw->name);
    self->step_count = 0;
  }
}

static void log_draw(void *context, const fk_draw *draw) {
  fk_bytes *log = &((session *)context)->pending;
  if (log->size <= LONGEST_LOG) {
    fk_log_add(log, draw);
  }
}

void fk_print_failed_check(const fk_test *t) {
  fk_bytes line = {NULL, 0, 0};
  fk_text_line(&line, t->place.data, t->place.size);
  fk_bytes_add_text(&line, t->message.size > 0 ? FK_MARK_CHECK ": " : FK_MARK_CHECK);
  fk_text_line(&line, t->message.data, t->message.size);
  fk_bytes_add_text(&line, "\n");
  fflush(stdout);
  fk_host_print(line.data);
  fk_bytes_free(&line);
}

static void end_process(void *context, const fk_test *t) {
  if (t->shows) {
    show_pending((session *)context, false);
  }
  if (t->result == FK_TEST_MISUSED) {
    fk_harness_fail("misuse", t->message.data);
  }
  fk_print_failed_check(t);
  fk_harness_fail("assertion", t->condition);
}

static void write_labels(const char *path) {
  fk_strings labels = {NULL, 0, 0};
  FILE *file = create_file(path);
  fk_seed_labels(&labels);
  for (size_t i = 0; i < labels.count; i++) {
    fprintf(file, "%s\n", labels.items[i]);
  }
  fk_strings_free(&labels);
  if (fclose(file) != 0) {
    fk_misused("cannot write %s", path);
  }
}

static void open_session(session *self) {
  self->code = flag_value(FK_FLAG_CODE);
  self->values_path = flag_value(FK_FLAG_VALUES);
  self->trace_path = flag_value(FK_FLAG_TRACE);

  self->test.context = self;
  self->test.on_failure = end_process;
  self->test.on_result = observe_result;
}

static void load_given_values(session *self) {
  fk_bytes text = {NULL, 0, 0};
  fk_error error;
  bool ok = fk_read_file(self->values_path, FK_MAX_TRACE_SIZE, &text, &error);
  for (size_t at = 0; ok && at < text.size; at += strlen(text.data + at) + 1) {
    text.data[at + strcspn(text.data + at, "\n")] = '\0';
    ok = fk_values_parse(&self->given, text.data + at, &error);
  }
  if (!ok) {
    fk_misused("%s", error.text);
  }
  fk_bytes_free(&text);
}

static void run_on_values(session *self) {
  if (self->code != NULL) {
    fk_seed_values(self->code, &self->given);
    fk_fail(&self->origin, "the seed '%s'", self->code);
  } else {
    load_given_values(self);
    fk_fail(&self->origin, "the input");
  }
  fk_feeder_start(&self->feeder, &self->given, self->origin.text,
                  fk_strings_has(fk_harness_flags(), FK_FLAG_FILL));
  self->test.source = fk_feed;
  self->test.on_discard = fk_feeder_discard;
  self->test.source_context = &self->feeder;
  fk_test_result result = fk_test_run(&self->test, fk_chosen_property());
  if (!fk_injected.disturbed) { /* or it may end before its last draw */
    if (result == FK_TEST_REJECTED) {
      fk_misused("%s is rejected by %s", self->origin.text, fk_test_rejecter(&self->test));
    }
    fk_feeder_finish(&self->feeder);
  }
  fk_value_free(&self->given);
}

static void run_on_bytes(session *self, const uint8_t *data, size_t size) {
  fk_decoder decoder = {data, size};
  fk_error error;
  if (self->replaying &&
      !fk_load_recorded_values(fk_harness_input_path(), &self->recorded, &self->recorded_results,
                               &self->provenance, &error)) {
    fk_misused("%s", error.text);
  }
  if (self->provenance == FK_RECORDED_BYTES) {
    fail_as_stale(self, "its record has no values: it was saved for a harness that took bytes");
  }
  fk_private_for_record = fk_private_for_record || self->provenance == FK_RECORDED_VALUES;
  self->test.source = fk_decode;
  self->test.source_context = &decoder;
  fk_test_result result = fk_test_run(&self->test, fk_chosen_property());
  self->test.source_context = NULL;
  if (self->provenance != FK_NO_REGRESSION) {
    const fk_value *missing = fk_value_take(&self->recorded, "");
    if (result == FK_TEST_REJECTED) {
      fail_as_stale(self, "%s now rejects the input", fk_test_rejecter(&self->test));
    } else if (missing != NULL) {
      fail_as_stale(self, "'%s' is no longer drawn", missing->name);
    }
  }
  fk_value_free(&self->recorded);
  fk_value_free(&self->recorded_results);
}

int fk_session_run(const uint8_t *data, size_t size, fk_bytes *log) {
  static session self;
  if (self.test.context == NULL) {
    if (flag_value(FK_FLAG_LABELS) != NULL) {
      write_labels(flag_value(FK_FLAG_LABELS));
      return 0;
    }
    open_session(&self);
  }
  /* The record of a sequence has the values of its last input. */
  self.replaying = fk_harness_input_path() != NULL && !fk_harness_has_more();
  self.provenance = FK_NO_REGRESSION;
  fk_private_for_record = self.replaying && self.trace_path != NULL;
  self.test.observe = self.replaying || self.trace_path != NULL ? observe_draw : NULL;
  self.test.shows = self.test.observe != NULL;
  self.test.observe = log != NULL && !self.test.shows ? log_draw : self.test.observe;
  self.pending.size = 0;
  self.steps[0] = '\0';
  self.trace_file = self.trace_path != NULL ? create_file(self.trace_path) : NULL;
  if (self.code != NULL || self.values_path != NULL) {
    run_on_values(&self);
  } else {
    run_on_bytes(&self, data, size);
  }
  if (log != NULL && self.pending.size <= LONGEST_LOG) {
    fk_bytes_add(log, fk_bytes_text(&self.pending), self.pending.size);
  }
  if (self.trace_file != NULL) {
    fclose(self.trace_file);
  }
  if (self.test.result == FK_TEST_REJECTED) {
    fk_harness_call_end = FK_CALL_REJECTED;
  }
  return self.test.skipped ? -1 : 0;
}
