/* The parts of the program that do no I/O. */
#include "core/budget.h"
#include "core/dictionary.h"
#include "core/remedy.h"
#include "core/result.h"
#include "core/schedule.h"

#include <setjmp.h>
#include <string.h>

#include <cmocka.h>

static void budgets_are_read_or_refused(void **state) {
  static const struct {
    const char *text;
    fk_budget_unit unit; /* unset for a refusal */
    uint64_t amount;
  } rows[] = {{"500ms", FK_BUDGET_MILLISECONDS, 500},
              {"1m30s", FK_BUDGET_MILLISECONDS, 90000},
              {"1.5H", FK_BUDGET_MILLISECONDS, 5400000},
              {"0.5", FK_BUDGET_MILLISECONDS, 500},
              {"0", FK_BUDGET_MILLISECONDS, 0},
              {"10000X", FK_BUDGET_EXECUTIONS, 10000},
              {"Forever", FK_BUDGET_FOREVER, 0},
              {"", FK_BUDGET_UNSET, 0},
              {"-1", FK_BUDGET_UNSET, 0},
              {"1m30", FK_BUDGET_UNSET, 0},
              {"1M", FK_BUDGET_UNSET, 0},
              {"1.2.3", FK_BUDGET_UNSET, 0},
              {"0.1ms", FK_BUDGET_UNSET, 0},
              {"1.5x", FK_BUDGET_UNSET, 0},
              {"9999999999h", FK_BUDGET_UNSET, 0}};
  (void)state;
  for (size_t i = 0; i < FK_COUNT(rows); i++) {
    fk_budget budget;
    bool parsed = fk_budget_parse(rows[i].text, &budget);
    assert_int_equal(parsed ? budget.unit : FK_BUDGET_UNSET, rows[i].unit);
    assert_int_equal(parsed ? budget.amount : 0, rows[i].amount);
  }
}

#define BYTES(literal) literal, sizeof(literal) - 1

static void a_dictionary_reads_the_same_however_it_was_saved(void **state) {
  static const struct {
    const char *data;
    size_t size;
    const char *result; /* the entries, or how the error starts */
  } rows[] = {{BYTES("\xef\xbb\xbf# c\r\n\r\n a@1=\"x\"\t\r\n"), "\"x\"\n"},
              {BYTES("\"x\"\r\"y\" # say \"z\""), "\"x\"\n\"y\"\n"},
              {BYTES("\xff\xfe\"\0x\0\"\0\r\0\n\0"), "\"x\"\n"},
              {BYTES("\"a\"b\"\n\"#\"#\n\"\""), "\"a\\x22b\"\n\"#\"\n"},
              {BYTES("\"\\X4a\\n\\\\\xc3\xa9\""), "\"J\\x0a\\x5c\\xc3\\xa9\"\n"},
              {BYTES(""), ""},
              {BYTES("\"x\"\r\n\r\nword"), "d:3: "},
              {BYTES("\"x\\\""), "d:1: "},
              {BYTES("\"\\x4\""), "d:1: a backslash"},
              {BYTES("\"\0\""), "d: it holds a NUL"}};
  (void)state;
  for (size_t i = 0; i < FK_COUNT(rows); i++) {
    FK_BYTES(file);
    fk_dictionary dictionary = {0};
    fk_error error;
    fk_bytes_set(&file, rows[i].data, rows[i].size);
    if (fk_dictionary_parse(&dictionary, "d", &file, &error)) {
      assert_string_equal(fk_bytes_text(&dictionary.text), rows[i].result);
    } else {
      assert_true(rows[i].result[0] == 'd' && fk_starts_with(error.text, rows[i].result));
    }
    fk_dictionary_free(&dictionary);
  }
}

static void the_last_real_report_counts(void **state) {
  static const char output[] =
      "script.lua: runtime error: only the harness talking\n"
      "==1==ERROR: LeakSanitizer: detected memory leaks\n"
      "no line end==1==ERROR: AddressSanitizer: attempting double-free on 0x60 in thread T0:\n"
      "    #0 0x55 (/my dir (x)/t+0x1a) (BuildId: 12)\n"
      "\nfreed by thread T0 here:\n"
      "    #0 0x56 (/my dir (x)/t+0x2b)\n"
      "\nSUMMARY: AddressSanitizer: double-free (/t+0x1a)\n"
      "#7\tNEW    cov: 3 MS: 1 ManualDict- DE: \"==Shadow memory range interleaves\"-\n";
  fk_report report;
  (void)state;
  fk_report_parse(&report, output, strcspn(output, "="));
  assert_string_equal(report.kind, "");
  fk_report_free(&report);
  fk_report_parse(&report, BYTES(output));
  assert_string_equal(report.kind, "double-free");
  assert_int_equal(report.stack.count, 1);
  assert_string_equal(report.stack.items[0], "/my dir (x)/t+0x1a");
  fk_report_free(&report);
}

/* Each letter of `functions` is a frame; '_' is one of the runtime's. */
static char *signature_of(const char *kind, const char *functions) {
  fk_stack stack = {0};
  fk_failure failure = {0};
  for (const char *at = functions; *at != '\0'; at++) {
    char name[] = {*at, '\0'};
    fk_stack_add(&stack, *at == '_' ? "__asan_memcpy" : name, "/file.c:1");
  }
  fk_failure_set(&failure, kind, "", "", &stack);
  char *signature = fk_copy(failure.signature);
  fk_failure_free(&failure);
  return signature;
}

static void signatures_ignore_the_runtime_and_fold_recursion(void **state) {
  static const char *const rows[][3] = {{"segv", "_abcd", "segv in a < b < c"},
                                        {"segv", "abbbbc", "segv in a < b < c"},
                                        {"segv", "_", "segv"},
                                        {"stack-overflow", "xbababab", "stack-overflow in a < b"},
                                        {"stack-overflow", "ababab", "stack-overflow in a < b"},
                                        {"stack-overflow", "xy", "stack-overflow in x < y"}};
  (void)state;
  for (size_t i = 0; i < FK_COUNT(rows); i++) {
    FK_AUTO char *signature = signature_of(rows[i][0], rows[i][1]);
    assert_string_equal(signature, rows[i][2]);
  }
}

static void the_worst_target_decides_and_none_is_no_pass(void **state) {
  static const fk_verdict rows[][3] = {{FK_PASS, FK_PASS, FK_PASS},
                                       {FK_PASS, FK_UNDECIDED, FK_INCONCLUSIVE},
                                       {FK_BLOCKED, FK_INCONCLUSIVE, FK_BLOCKED},
                                       {FK_BLOCKED, FK_FAIL, FK_FAIL}};
  fk_result result = {0};
  (void)state;
  fk_result_conclude(&result);
  assert_int_equal(result.conclusion.verdict, FK_INCONCLUSIVE);
  for (size_t i = 0; i < FK_COUNT(rows); i++) {
    fk_result_free(&result);
    fk_result_add_target(&result, "a")->conclusion.verdict = rows[i][0];
    fk_result_add_target(&result, "b")->conclusion.verdict = rows[i][1];
    fk_result_conclude(&result);
    assert_int_equal(result.conclusion.verdict, rows[i][2]);
  }
  fk_result_free(&result);
}

static void time_moves_to_the_target_that_gains_and_none_starves(void **state) {
  fk_share shares[] = {{.active = true, .fair_ms = 60000},
                       {.active = true, .fair_ms = 60000},
                       {.active = true, .fair_ms = 60000},
                       {.active = false, .fair_ms = 60000}};
  (void)state;
  for (uint64_t spent = 0; spent < 180000;) {
    fk_share *share = &shares[fk_schedule_pick(shares, FK_COUNT(shares)).share];
    spent += fk_share_turn_ms(share, FK_HAVOC);
    share->used_ms += fk_share_turn_ms(share, FK_HAVOC);
    shares[1].gained_at_ms = shares[1].used_ms;
  }
  assert_true(shares[1].used_ms > 100000);
  assert_true(shares[0].used_ms > 20000 && shares[2].used_ms > 20000);
  assert_int_equal(shares[3].used_ms, 0);
}

/* Returns the percentage of turns that `watched` gets if only `finder` finds edges, and known
 * failures take `lost` percent of the watched turns. */
static int part_when_losing(fk_engine_id watched, fk_engine_id finder, uint64_t lost) {
  fk_share share = {.active = true};
  int turns = 0;
  for (fk_engine_id engine = 0; engine < FK_ENGINES; engine++) {
    fk_share_add_engine(&share, engine);
  }
  for (int i = 0; i < 1000; i++) {
    fk_engine_id engine = fk_schedule_pick(&share, 1).engine;
    fk_share_end_turn(&share, engine,
                      (fk_turn_yield){.ms = 1000,
                                      .known_ms = engine == watched ? 10 * lost : 0,
                                      .found = engine == finder ? 0.05 : 0});
    turns += engine == watched;
  }
  return turns / 10;
}

static int part_of_engine(fk_engine_id watched, fk_engine_id finder) {
  return part_when_losing(watched, finder, 0);
}

static void a_search_has_slowed_after_two_turns_in_a_row_that_add_little(void **state) {
  static const struct {
    double found;
    bool slowed;
  } turns[] = {{1, false}, {0, false}, {0.02, false}, {0.005, false}, {0, true}, {0.1, false}};
  fk_share share = {.active = true};
  (void)state;
  fk_share_add_engine(&share, FK_HAVOC);
  for (size_t i = 0; i < FK_COUNT(turns); i++) {
    fk_share_end_turn(&share, FK_HAVOC, (fk_turn_yield){.ms = 700, .found = turns[i].found});
    assert_int_equal(fk_share_has_slowed(&share), turns[i].slowed);
  }
}

static void time_moves_to_the_engine_that_finds_edges_and_none_starves(void **state) {
  (void)state;
  for (fk_engine_id finder = 0; finder < FK_ENGINES; finder++) {
    assert_in_range(part_of_engine(finder, finder), 55, 85);
    assert_in_range(part_of_engine(finder, FK_ENGINES), 5, 45);
  }
  assert_in_range(part_of_engine(FK_HAVOC, FK_FAST_HAVOC), 20, 25);
  assert_in_range(part_of_engine(FK_LIBFUZZER, FK_FAST_HAVOC), 2, 5);
  assert_in_range(part_when_losing(FK_HAVOC, FK_FAST_HAVOC, 10), 20, 25);
  assert_in_range(part_when_losing(FK_HAVOC, FK_ENGINES, 100), 1, 5);
}

static void a_branch_gets_the_remedy_that_its_text_suggests(void **state) {
  static const struct {
    const char *condition;
    const char *before;
    fk_remedy remedy;
    const char *advice;
  } cases[] = {
      {"p == NULL", "p = (char *)malloc(n);", FK_REMEDY_NONE, NULL},
      {"!node", "node = tree_new_node(tree);", FK_REMEDY_NONE, NULL},
      {"memcmp(p, \"RIFF\", 4) != 0", "p = realloc(p, n);", FK_REMEDY_DICTIONARY, "\"RIFF\""},
      {"strncmp(d, \"CREATE\", 6)", "", FK_REMEDY_DICTIONARY, "\"CREATE\""},
      {"memcmp(d, \"hash\", 4)", "", FK_REMEDY_DICTIONARY, "\"hash\""},
      {"memcmp(d, \"\\x7f\" \"ELF\", 4)", "", FK_REMEDY_DICTIONARY, "\"\\x7fELF\""},
      {"p[0] == 0", "p = malloc(n);", FK_REMEDY_SEED, "seed"},
      {"!is_new", "is_new = d[0] == 7;", FK_REMEDY_SEED, "seed"},
      {"!(flags & 0x80)", "flags = d[3];", FK_REMEDY_SEED, "seed"},
      {"flags & STRICT", "", FK_REMEDY_OPTION, "option"},
      {"size > HEADER", "", FK_REMEDY_MAX_LEN, "above 32768"},
      {"0 == (p = (char *)CALLOC(1, 8))", "", FK_REMEDY_NONE, NULL},
      {"case BOXED:", "switch (format) {", FK_REMEDY_OPTION, "option"},
      {"format == BOXED", "", FK_REMEDY_OPTION, "option"},
      {"case BOXED:", "format = d[0]; switch (format) {", FK_REMEDY_SEED, "seed"},
      {"case BOXED:", "switch (d[0]) {", FK_REMEDY_SEED, "seed"},
      {"size == 4", "", FK_REMEDY_SEED, "seed"},
      {"a != b", "b = adler32(d, n);", FK_REMEDY_CHECKSUM, "checksum"}};
  (void)state;
  for (size_t i = 0; i < FK_COUNT(cases); i++) {
    FK_AUTO char *advice = NULL;
    fk_branch_text branch = {cases[i].condition,
                             cases[i].condition,
                             cases[i].before,
                             "enum { HEADER = 32768, OTHER = 900000 };",
                             4096,
                             true,
                             9,
                             "void open(const char *d, size_t size, int format) ",
                             cases[i].before};
    assert_string_equal(fk_remedy_word(fk_find_remedy(&branch, &advice)),
                        fk_remedy_word(cases[i].remedy));
    assert_true(cases[i].advice == NULL ? advice == NULL : fk_contains(advice, cases[i].advice));
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_branch_gets_the_remedy_that_its_text_suggests),
      cmocka_unit_test(budgets_are_read_or_refused),
      cmocka_unit_test(a_dictionary_reads_the_same_however_it_was_saved),
      cmocka_unit_test(the_last_real_report_counts),
      cmocka_unit_test(a_search_has_slowed_after_two_turns_in_a_row_that_add_little),
      cmocka_unit_test(time_moves_to_the_engine_that_finds_edges_and_none_starves),
      cmocka_unit_test(signatures_ignore_the_runtime_and_fold_recursion),
      cmocka_unit_test(the_worst_target_decides_and_none_is_no_pass),
      cmocka_unit_test(time_moves_to_the_target_that_gains_and_none_starves)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
