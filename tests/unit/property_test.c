/* The encoding, the text of values, records, and shrinking by draws. */
#include "draws/encoding.h"
#include "draws/generate.h"
#include "draws/pattern.h"
#include "draws/record.h"
#include "property/feed.h"
#include "property/test.h"
#include "shrink/draws.h"

#include <cmocka.h>
#include <string.h>

#define BYTES(literal) literal, sizeof(literal) - 1
#define SEVEN_ZEROS "\0\0\0\0\0\0\0"

typedef void (*body)(fk_test *t);

static fk_test test;
static fk_bytes draw_log;
static fk_trace trace;
static fk_property property;

static void log_draw(void *context, const fk_draw *draw) {
  (void)context;
  fk_log_add(&draw_log, draw);
}

static fk_test_result run(body draws, fk_source source, void *context) {
  property.run = draws;
  draw_log.size = 0;
  test.observe = log_draw;
  test.source = source;
  test.source_context = context;
  fk_test_result result = fk_test_run(&test, &property);
  fk_trace_read(&trace, draw_log.data, draw_log.size);
  return result;
}

static fk_test_result run_bytes(body draws, const char *data, size_t size) {
  static fk_decoder decoder;
  decoder = (fk_decoder){(const uint8_t *)data, size};
  return run(draws, fk_decode, &decoder);
}

static fk_test_result run_generated(body draws, uint32_t seed, uint64_t index) {
  static fk_generator generator;
  fk_generator_start(&generator, seed, index);
  return run(draws, fk_generate, &generator);
}

/* The last run's values, joined by "; ". */
static const char *shown(void) {
  static fk_bytes text;
  FK_STRINGS(lines);
  fk_trace_lines(&trace, SIZE_MAX, &lines);
  fk_bytes_set(&text, "", 0);
  for (size_t i = 0; i < lines.count; i++) {
    fk_bytes_printf(&text, "%s%s", i > 0 ? "; " : "", lines.items[i]);
  }
  return text.data;
}

static void digit(fk_test *t) {
  fk_int(t, "v", 0, 9);
}
static void thousands(fk_test *t) {
  fk_uint(t, "v", 1000, 1999);
}
static void small_signed(fk_test *t) {
  fk_int(t, "v", -10, -5);
}
static void wide(fk_test *t) {
  fk_int(t, "v", INT64_MIN, INT64_MAX);
}
static void real(fk_test *t) {
  fk_any_double(t, "v");
}
static void unit(fk_test *t) {
  fk_double(t, "v", 0.25, 1);
}
static void colour(fk_test *t) {
  fk_choice(t, "v", "red|green|blue");
}
static void unicode(fk_test *t) {
  fk_utf8(t, "v", 5);
}

static void blob(fk_test *t) {
  size_t size = 0;
  fk_data(t, "v", 2, 5, &size);
}

static void two_strings(fk_test *t) {
  fk_string(t, "a", 2);
  fk_string(t, "b", 2);
}

static void digit_item(fk_test *t, void *item, void *context) {
  (void)item;
  (void)context;
  digit(t);
}

static void digits(fk_test *t) {
  size_t count = 0;
  fk_list(t, "v", 1, 3, &count, 1, digit_item, NULL);
  fk_bool(t, "b");
}

static void tree(fk_test *t) {
  fk_begin(t, "tree");
  if (fk_bool(t, "fork")) {
    tree(t);
    tree(t);
  }
  fk_end(t);
}

static void everything(fk_test *t) {
  static const body all[] = {digit,  thousands, small_signed, wide,   real, unit,
                             colour, unicode,   blob,         digits, tree, two_strings};
  for (size_t i = 0; i < FK_COUNT(all); i++) {
    all[i](t);
  }
}

/* Saved regressions depend on every row. A change here needs a new FK_ENCODING_VERSION. */
static void encoding_1_is_as_documented(void **state) {
  static const struct {
    body draws;
    const char *data;
    size_t size;
    const char *values;
  } rows[] = {{digit, BYTES(""), "v = 0"},
              {digit, BYTES("\x07"), "v = 7"},
              {digit, BYTES("\x17"), "v = 3"},
              {thousands, BYTES(SEVEN_ZEROS "\x05"), "v = 1000"},
              {thousands, BYTES("\0\0\0\0\0\0\x04\xd2"), "v = 1234"},
              {thousands, BYTES("\0\0\0\0\0\0\x07\xd1"), "v = 1001"},
              {small_signed, BYTES(""), "v = -5"},
              {small_signed, BYTES("\x07\x01"), "v = -7"},
              {wide, BYTES(SEVEN_ZEROS "\x02\x01"), "v = -2"},
              {wide, BYTES("\xff\xff\xff\xff\xff\xff\xff\xfe"), "v = -2"},
              {wide, BYTES("\x80"), "v = -9223372036854775808"},
              {real, BYTES("\0" SEVEN_ZEROS "\x03\x01"), "v = -3.0"},
              {real, BYTES("\x01\x3f\xe0"), "v = 0.5"},
              {real, BYTES("\x01\x7f\xf0"), "v = inf"},
              {real, BYTES("\x01\x7f\xf1"), "v = nan"},
              {real, BYTES("\0\0" SEVEN_ZEROS "\x01"), "v = -0.0"},
              {unit, BYTES(""), "v = 0.25"},
              {colour, BYTES("\x04"), "v = \"green\""},
              {blob, BYTES("\x03xyzw"), "v = \"xyz\""},
              {blob, BYTES("\x05x"), "v = \"x\\x00\""},
              {two_strings, BYTES("x\0y"), "a = \"x\"; b = \"y\""},
              {two_strings, BYTES("wxyz"), "a = \"wx\"; b = \"z\""},
              {unicode, BYTES("\xc3\xa9\xed\xa0\x80"), "v = \"\\xc3\\xa9???\""},
              {unicode, BYTES("wxyz\xc3\xa9"), "v = \"wxyz?\""},
              {digits, BYTES("\0\x04\x01\x05\0\x01"), "v = [4, 5]; b = true"}};
  (void)state;
  for (size_t i = 0; i < FK_COUNT(rows); i++) {
    assert_int_equal(run_bytes(rows[i].draws, rows[i].data, rows[i].size), FK_TEST_PASSED);
    assert_string_equal(shown(), rows[i].values);
  }
}

static void generated_values_survive_bytes_and_text(void **state) {
  static fk_feeder feeder;
  (void)state;
  for (uint64_t index = 0; index < 2000; index++) {
    FK_BYTES(input);
    FK_STRINGS(lines);
    fk_value values = {0};
    fk_error error;
    assert_int_equal(run_generated(everything, 1, index), FK_TEST_PASSED);
    FK_AUTO char *expected = fk_copy(shown());
    fk_encode(&input, trace.draws, trace.count);
    fk_trace_lines(&trace, index % 2 == 0 ? FK_FOR_RECORD : SIZE_MAX, &lines);
    run_bytes(everything, input.data, input.size);
    assert_string_equal(shown(), expected);
    for (size_t i = 0; i < lines.count; i++) {
      assert_true(fk_values_parse(&values, lines.items[i], &error));
    }
    fk_feeder_start(&feeder, &values, "it", false);
    assert_int_equal(run(everything, fk_feed, &feeder), FK_TEST_PASSED);
    assert_string_equal(shown(), expected);
    fk_value_free(&values);
  }
}

static void endless(fk_test *t) {
  for (int i = 0; i < 1000; i++) {
    fk_begin(t, "again");
  }
}

static void unclosed(fk_test *t) {
  fk_begin(t, "open");
}
static void bad_name(fk_test *t) {
  fk_bool(t, "a=b");
}
static void no_label(fk_test *t) {
  fk_choice(t, "c", "a||b");
}
static void huge(fk_test *t) {
  fk_string(t, "s", SIZE_MAX);
}
static void reversed(fk_test *t) {
  fk_double(t, "d", 1, -1);
}

static void misuse_is_named(void **state) {
  static const struct {
    body draws;
    const char *message;
  } rows[] = {{endless, "nest 200 deep"},
              {unclosed, "has no fk_end"},
              {fk_end, "has no fk_begin"},
              {bad_name, "fk_bool(a=b): a name is"},
              {no_label, "none empty"},
              {huge, "above the limit"},
              {reversed, "fk_double(d): min is above max"}};
  (void)state;
  for (size_t i = 0; i < FK_COUNT(rows); i++) {
    assert_int_equal(run_bytes(rows[i].draws, "", 0), FK_TEST_MISUSED);
    assert_non_null(strstr(test.message.data, rows[i].message));
  }
}

static void no_input_recurses_without_end(void **state) {
  char ones[4096];
  (void)state;
  memset(ones, 1, sizeof ones);
  assert_int_equal(run_bytes(tree, ones, sizeof ones), FK_TEST_PASSED);
}

static void a_value_is_kept_if_it_only_grew(void **state) {
  static const struct {
    const char *then;
    const char *now;
    bool kept;
  } rows[] = {{"v = [1, 2]", "v = [1, 2]", true},
              {"v = [1, 2]", "v = [1, 2, 0]", false},
              {"v = [1, {x = 2, ...}, ...]", "v = [1, {x = 2, y = 3}, 4]", true},
              {"v = [1]", "v = [{x = 1, y = 0}]", true},
              {"v = {a = 1, b = 2}", "v = {b = 2, a = 1}", true},
              {"v = {a = 1, b = 2}", "v = {a = 1}", false},
              {"v = [{x = 1}]", "v = [{y = 1, x = 0}]", false},
              {"v = 1", "v = \"1\"", false},
              {"v = []", "v = {}", false}};
  (void)state;
  for (size_t i = 0; i < FK_COUNT(rows); i++) {
    fk_value both = {0};
    fk_error error;
    assert_true(fk_values_parse(&both, rows[i].then, &error));
    assert_true(fk_values_parse(&both, rows[i].now, &error));
    assert_int_equal(fk_value_kept(&both.members[0], &both.members[1]), rows[i].kept);
    fk_value_free(&both);
  }
}

static void malformed_records_are_refused(void **state) {
  static const char *const records[] = {"",
                                        "{\"values\": 3}",
                                        "{\"values\": [\"x = [1\"]}",
                                        "{\"values\": [\"x = \\\"a\"]}",
                                        "{\"values\": [\"x = \\\"\\u001b\\\"\"]}",
                                        "{\"values\": [\"x = 1\"]",
                                        "{\"encoding\": 2}"};
  FK_BYTES(deep);
  fk_value values = {0};
  fk_error error;
  (void)state;
  for (size_t i = 0; i < FK_COUNT(records); i++) {
    assert_false(fk_recorded_values(records[i], &values, &error));
  }
  for (int i = 0; i < 100000; i++) {
    fk_bytes_add_text(&deep, "[");
  }
  assert_false(fk_values_parse(&values, deep.data, &error));
  fk_value_free(&values);
}

static void sevens(fk_test *t) {
  FK_CHECK(t, fk_int(t, "x", 1, 1000000) % 7 != 0);
}
static void hundreds(fk_test *t) {
  FK_CHECK(t, fk_int(t, "x", 1, 1000000) % 100 != 0);
}
static void flag(fk_test *t) {
  FK_CHECK(t, (fk_uint(t, "x", 0, UINT64_MAX) & 0x400) == 0);
}
static void negative(fk_test *t) {
  FK_CHECK(t, fk_int(t, "x", INT64_MIN, INT64_MAX) > -5000);
}
static void fraction(fk_test *t) {
  FK_CHECK(t, fk_double(t, "x", 0.1, 0.9) < 0.5);
}
static void colon(fk_test *t) {
  FK_CHECK(t, strchr(fk_utf8(t, "s", 99), ':') == NULL);
}

static void not_a_number(fk_test *t) {
  FK_CHECK(t, fk_double_ordinal(fk_any_double(t, "x")) != FK_ORDINAL_NAN);
}

static void counted_loop(fk_test *t) {
  bool found = false;
  for (int64_t n = fk_int(t, "n", 0, 30); n > 0; n--) {
    found |= fk_int(t, "x", 0, 100) == 77;
  }
  FK_CHECK(t, !found);
}

static void open_loop(fk_test *t) {
  while (fk_bool(t, "more")) {
    FK_CHECK(t, fk_int(t, "x", 0, 100) != 77);
  }
}

static fk_shrink_answer still_fails(void *context, const fk_bytes *input) {
  (void)context;
  return run_bytes(property.run, input->data, input->size) == FK_TEST_FAILED ? FK_SHRINK_ACCEPT
                                                                             : FK_SHRINK_REJECT;
}

static const fk_trace *last_trace(void *context) {
  (void)context;
  return &trace;
}

static void shrinking_ends_at_the_simplest_failure(void **state) {
  static const struct {
    body draws;
    const char *values;
  } rows[] = {
      {sevens, "x = 7"},       {hundreds, "x = 100"},           {flag, "x = 1024"},
      {negative, "x = -5000"}, {fraction, "x = 0.5"},           {not_a_number, "x = nan"},
      {colon, "s = \":\""},    {counted_loop, "n = 1; x = 77"}, {open_loop, "more = true; x = 77"}};
  (void)state;
  for (size_t i = 0; i < FK_COUNT(rows); i++) {
    for (uint32_t seed = 1; seed <= 100; seed++) {
      FK_BYTES(input);
      for (uint64_t index = 0; run_generated(rows[i].draws, seed, index) != FK_TEST_FAILED;
           index++) {
        assert_true(index < 100000);
      }
      assert_true(fk_shrink_draws(&input, still_fails, last_trace, NULL));
      assert_int_equal(still_fails(NULL, &input), FK_SHRINK_ACCEPT);
      assert_string_equal(shown(), rows[i].values);
    }
  }
}

static const char *fitted(const char *source, const char *bytes) {
  static fk_bytes text;
  static fk_error error;
  fk_pattern pattern = {0};
  bool ok = fk_pattern_compile(&pattern, source, &error);
  fk_bytes_set(&text, bytes, strlen(bytes));
  if (ok) {
    fk_pattern_fit(&pattern, &text);
  }
  fk_pattern_free(&pattern);
  return ok ? text.data : error.text;
}

/* The first rows are a stored format: see lib/draws/encoding.h. */
static void a_pattern_fits_bytes_or_is_refused(void **state) {
  static const char *const rows[][3] = {
      {"[a-c]+@x", "ab@x", "ab@x"},
      {"[a-c]+@x", "abca", "ab@x"},
      {"[a-c]+@x", "\1\3\5\5\6", "bbc@x"},
      {"[a-c]+@x", "\1\2\4\5\6", "b@x"},
      {"a|bcd", "zz", "a"},
      {"[\xce\xb1-\xcf\x89]", "\xcf\xbf", "\xcf\x81"},
      {"a{2", "", "at byte 4, write a repeat as {3}, {3,} or {3,5}"},
      {"a{1001}", "", "at byte 7, a repeat takes counts from 0 to 1000"},
      {"(a", "", "at byte 3, a ( has no )"},
      {"a)", "", "at byte 2, a ) has no ("},
      {"[a", "", "at byte 3, a [ has no ]"},
      {"a\\b", "", "at byte 3, this escape is not supported"},
      {"[^\\x01-\\x7f]", "", "at byte 13, this class has no character"},
      {"((a{999}){999}){999}", "", "with its repeats written out, it has more than 20000 parts"},
      {"(((){999}){999}){999}a", "a", "a"}};
  (void)state;
  for (size_t i = 0; i < FK_COUNT(rows); i++) {
    assert_string_equal(fitted(rows[i][0], rows[i][1]), rows[i][2]);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(encoding_1_is_as_documented),
                                     cmocka_unit_test(generated_values_survive_bytes_and_text),
                                     cmocka_unit_test(misuse_is_named),
                                     cmocka_unit_test(a_pattern_fits_bytes_or_is_refused),
                                     cmocka_unit_test(no_input_recurses_without_end),
                                     cmocka_unit_test(a_value_is_kept_if_it_only_grew),
                                     cmocka_unit_test(malformed_records_are_refused),
                                     cmocka_unit_test(shrinking_ends_at_the_simplest_failure)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
