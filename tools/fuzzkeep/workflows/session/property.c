#include "workflows/session/property.h"
#include "core/lines.h"
#include "draws/encoding.h"
#include "draws/record.h"
#include "support/read.h"
#include "target/sequence.h"

#include <string.h>
#include <unistd.h>

enum {
  MAX_RECORDED_SIZE = 1024 * 1024 /* escaped for JSON, this stays below what discovery reads */
};

static const fk_bytes no_input;

void fk_draw_log_open(fk_draw_log *log, fk_runner *runner) {
  *log = (fk_draw_log){.file = fk_memory_file_open(&no_input)};
  fk_strings_printf(&runner->flags, FK_FLAG_TRACE "%s", log->file.path);
}

const fk_trace *fk_draw_log_read(fk_draw_log *log) {
  FK_BYTES(text);
  fk_read_file(log->file.path, FK_MAX_TRACE_SIZE, &text, FK_IGNORED); /* or its start */
  fk_trace_read(&log->draws, text.data, text.size);
  return &log->draws;
}

void fk_draw_log_close(fk_draw_log *log) {
  fk_trace_free(&log->draws);
  if (log->file.path[0] != '\0') {
    close(log->file.fd);
  }
}

bool fk_is_property(fk_session_target *target) {
  if (target->runner.traits == 0) {
    fk_runner_serve(&target->runner);
  }
  return (target->runner.traits & FK_TRAIT_PROPERTY) != 0;
}

static void prepare(fk_runner *runner, fk_session_target *target, const fk_target *build) {
  fk_runner_init_symbolized(runner, build, &target->session->symbolizer);
  runner->samples = 0;
  fk_session_progress(target->session, "replaying", 4 * fk_startup_allowance_ms(build));
}

/* Runs the input once. The caller frees `draws`. */
static fk_input_status run_traced(fk_runner *runner, const fk_bytes *input, fk_trace *draws) {
  fk_draw_log log;
  fk_draw_log_open(&log, runner);
  fk_run_input(runner, input, FK_FRESH);
  *draws = *fk_draw_log_read(&log);
  close(log.file.fd);
  return runner->outcome.status;
}

/* Returns false if the input did not get to run. `results` may be NULL. */
static bool values_in(fk_session_target *target, const fk_target *build, const fk_bytes *input,
                      const fk_failure *failure, size_t limit, fk_strings *lines,
                      fk_strings *results) {
  FK_RUNNER(runner);
  prepare(&runner, target, build);
  runner.interrupts = 1; /* as triage, which saves what it has after the first */
  if (failure != NULL && fk_failure_is(failure, FK_KIND_TIMEOUT)) {
    runner.timeout_ms = fk_hang_threshold_ms(&target->normal);
  }
  fk_trace draws;
  fk_item last = fk_sequence_last(input);
  bool ran = run_traced(&runner, &last.input, &draws) != FK_INPUT_NOT_RUN;
  fk_trace_lines(&draws, limit, lines);
  if (results != NULL) {
    fk_strings_add_all(results, &draws.results);
  }
  fk_trace_free(&draws);
  return ran;
}

void fk_input_values(fk_session_target *target, const fk_bytes *input, const fk_failure *failure,
                     size_t limit, fk_strings *lines) {
  if (fk_is_property(target)) {
    values_in(target, &target->instrumented, input, failure, limit, lines, NULL);
  }
}

static bool is_unfinished(const char *line) {
  return fk_ends_with(line, "...]") || fk_ends_with(line, "...}");
}

/* One build may know the names of fields, and the other only their places. */
static bool are_alike(const char *first, const char *second) {
  fk_value both = {0};
  bool alike =
      fk_equal(first, second) || is_unfinished(first) || is_unfinished(second) ||
      (fk_values_parse(&both, first, FK_IGNORED) && fk_values_parse(&both, second, FK_IGNORED) &&
       fk_equal(both.members[0].name, both.members[1].name) &&
       fk_value_kept(&both.members[0], &both.members[1]));
  fk_value_free(&both);
  return alike;
}

/* Either build may fail before the other, so only the values that both finished are compared. */
static bool normal_build_gives(fk_session_target *target, const fk_bytes *input,
                               const fk_failure *failure, const fk_strings *lines,
                               fk_strings *results, fk_error *error) {
  FK_STRINGS(normal);
  if (!target->in_place) {
    values_in(target, &target->normal, input, failure, FK_FOR_RECORD, &normal, results);
  }
  for (size_t i = 0; i < FK_MIN(normal.count, lines->count); i++) {
    if (!are_alike(normal.items[i], lines->items[i])) {
      return fk_fail(error,
                     "the normal build draws %.120s where the instrumented one draws %.120s, so a "
                     "regression is stale in one of them. Compilers differ in the order of "
                     "arguments and operands: give each draw a statement of its own",
                     normal.items[i], lines->items[i]);
    }
  }
  return true;
}

bool fk_builds_draw_alike(fk_session_target *target, const fk_bytes *input,
                          const fk_failure *failure, fk_error *error) {
  FK_STRINGS(lines);
  fk_input_values(target, input, failure, FK_FOR_RECORD, &lines);
  return normal_build_gives(target, input, failure, &lines, NULL, error);
}

static size_t size_in_record(const char *line) {
  return strlen(line) + strlen("    \"\",\n");
}

static void make_any(void *unused, fk_value *then, const fk_value *now) {
  (void)unused;
  (void)now;
  char *name = fk_copy(then->name);
  fk_value_free(then);
  *then = (fk_value){.kind = FK_VALUE_SCALAR, .name = name, .scalar = fk_copy(FK_ANY_VALUE)};
}

/* What differs between the builds, such as an address, is no part of the value. */
static void keep_common_part(const char *line, const char *other, fk_strings *lines) {
  fk_value own = {0};
  fk_value theirs = {0};
  if (!fk_values_parse(&own, line, FK_IGNORED)) { /* it is nested too deeply */
    make_any(NULL, own.members, NULL);
  } else if (other != NULL && fk_values_parse(&theirs, other, FK_IGNORED)) {
    fk_value_compare(own.members, theirs.members, make_any, NULL);
  }
  fk_values_lines(&own, FK_FOR_RECORD, lines);
  fk_value_free(&own);
  fk_value_free(&theirs);
}

static void record_results(fk_session_target *target, const fk_strings *results,
                           const fk_strings *normal, size_t size, json_t *record) {
  FK_STRINGS(lines);
  json_object_del(record, FK_KEY_RESULTS);
  for (size_t i = 0; i < results->count && size <= MAX_RECORDED_SIZE; i++) {
    keep_common_part(results->items[i], i < normal->count ? normal->items[i] : NULL, &lines);
    size += size_in_record(lines.items[i]);
    if (size > MAX_RECORDED_SIZE) {
      fk_warn(target, "a record leaves out the C++ values past its first MiB, so only a change to "
                      "their draws will be noticed");
    } else {
      json_array_append_new(fk_json_member(record, FK_KEY_RESULTS, json_array),
                            json_string(lines.items[i]));
    }
  }
}

void fk_record_values(fk_session_target *target, const fk_bytes *input, const fk_failure *failure,
                      json_t *record) {
  FK_STRINGS(lines);
  FK_STRINGS(results);
  FK_STRINGS(normal_results);
  fk_error error;
  size_t size = 0;
  if (!fk_is_property(target)) {
    return;
  }
  bool ran =
      values_in(target, &target->instrumented, input, failure, FK_FOR_RECORD, &lines, &results);
  if (!normal_build_gives(target, input, failure, &lines, &normal_results, &error)) {
    fk_warn(target, "%s", error.text);
  }
  json_t *values = json_array();
  for (size_t i = 0; i < lines.count; i++) {
    size += size_in_record(lines.items[i]);
    if (size > MAX_RECORDED_SIZE) {
      break;
    }
    json_array_append_new(values, json_string(lines.items[i]));
  }
  json_object_set_new(record, "encoding", json_integer(FK_ENCODING_VERSION));
  json_object_set_new(record, "values", values);
  record_results(target, &results, &normal_results, size, record);
  if (!ran || size > MAX_RECORDED_SIZE) {
    json_object_set_new(record, FK_KEY_VALUES_CUT, json_true());
    fk_warn(target, "a record leaves out %s, so a change to their draws will go unnoticed",
            ran ? "the values past its first MiB" : "values that could not be read");
  }
}

static void encode_and_free(fk_trace *draws, fk_bytes *input) {
  fk_bytes_set(input, "", 0);
  fk_encode(input, draws->draws, draws->count);
  fk_trace_free(draws);
}

/* A property that fails never gets to say that values were left over. */
static bool drew_all(const fk_runner *runner, const fk_trace *draws, const fk_strings *lines,
                     fk_error *error) {
  fk_value given = {0};
  fk_value drawn = {0};
  bool ok = true;
  fk_values_from_trace(&drawn, draws);
  for (size_t i = 0; ok && i < lines->count; i++) {
    ok = fk_values_parse(&given, lines->items[i], error);
    const fk_value *value = ok ? fk_value_take(&drawn, given.members[i].name) : NULL;
    if (ok && (value == NULL || (value->unfinished && !given.members[i].unfinished))) {
      ok = fk_fail(error, "the property fails (%s) before it has drawn %.120s",
                   runner->outcome.failure.signature, lines->items[i]);
    }
  }
  fk_value_free(&given);
  fk_value_free(&drawn);
  return ok;
}

static bool encode_values(fk_session_target *target, const fk_strings *lines, bool fill,
                          fk_bytes *input, fk_strings *results, fk_error *error) {
  FK_BYTES(text);
  FK_RUNNER(runner);
  if (!fk_is_property(target)) {
    return fk_fail(error, "%s is no FK_PROPERTY, so it takes bytes and not typed values",
                   target->name);
  }
  for (size_t i = 0; i < lines->count; i++) {
    fk_bytes_printf(&text, "%s\n", lines->items[i]);
  }
  fk_memory_file file = fk_memory_file_open(&text);
  prepare(&runner, target, &target->instrumented);
  fk_strings_printf(&runner.flags, FK_FLAG_VALUES "%s", file.path);
  if (fill) {
    fk_strings_add(&runner.flags, FK_FLAG_FILL);
  }
  fk_trace draws;
  fk_input_status status = run_traced(&runner, &no_input, &draws);
  bool ok = status == FK_INPUT_PASSED;
  if (status == FK_INPUT_NOT_RUN) {
    *error = runner.outcome.description;
  } else if (!ok) {
    ok = fk_failure_is(&runner.outcome.failure, FK_KIND_MISUSE)
             ? fk_fail(error, "%s", runner.outcome.failure.message)
             : drew_all(&runner, &draws, lines, error);
  }
  fk_strings_add_all(results, &draws.results);
  encode_and_free(&draws, input);
  close(file.fd);
  return ok;
}

bool fk_encode_values(fk_session_target *target, const fk_strings *lines, bool fill,
                      fk_bytes *input, fk_error *error) {
  FK_STRINGS(results);
  return encode_values(target, lines, fill, input, &results, error);
}

bool fk_encode_recorded(fk_session_target *target, const fk_strings *lines, fk_bytes *input,
                        fk_strings *results, fk_error *error) {
  return encode_values(target, lines, true, input, results, error);
}

void fk_code_seeds(fk_session_target *target, fk_strings *labels) {
  FK_BYTES(text);
  FK_RUNNER(runner);
  if (!fk_is_property(target)) {
    return;
  }
  fk_memory_file file = fk_memory_file_open(&no_input);
  prepare(&runner, target, &target->normal);
  fk_strings_printf(&runner.flags, FK_FLAG_LABELS "%s", file.path);
  fk_run_input(&runner, &no_input, FK_FRESH);
  if (fk_read_file(file.path, FK_MAX_INPUT_SIZE, &text, FK_IGNORED) && text.size > 0) {
    text.data[--text.size] = '\0'; /* the last line end */
    fk_split_lines(&text, labels, FK_IGNORED);
    fk_strings_sort(labels);
  }
  close(file.fd);
}

fk_input_status fk_run_code_seed(fk_session_target *target, const char *label, fk_runner *runner,
                                 fk_bytes *input) {
  prepare(runner, target, &target->normal);
  fk_strings_printf(&runner->flags, FK_FLAG_CODE "%s", label);
  fk_trace draws;
  fk_input_status status = run_traced(runner, &no_input, &draws);
  encode_and_free(&draws, input);
  return status;
}
