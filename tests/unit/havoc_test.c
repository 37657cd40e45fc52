#include "harness/modules.h"
#include "havoc/blame.h"
#include "havoc/corpus.h"
#include "havoc/mutant.h"
#include "havoc/picker.h"
#include "havoc/weights.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

enum {
  ROOM = 4000
};

static fk_havoc havoc;
static fk_observed seen;
static fk_comparison_log comparisons;

/* In place of harness/modules.c. */
uint64_t fk_code_offset(const void *address) {
  return (uintptr_t)address;
}

void fk_allow_races(const void *start, size_t size) {
  (void)start;
  (void)size;
}

void fk_share_with_program(void *zeros, size_t size) {
  (void)zeros;
  (void)size;
}

static int set_up(void **unused) {
  (void)unused;
  free(havoc.corpus);
  free(havoc.state);
  free(havoc.turn);
  free(havoc.page);
  havoc = (fk_havoc){.corpus = calloc(1, sizeof *havoc.corpus),
                     .state = calloc(1, sizeof *havoc.state),
                     .turn = calloc(1, sizeof *havoc.turn),
                     .page = calloc(1, sizeof *havoc.page),
                     .usual_size = ROOM,
                     .max_size = ROOM};
  havoc.page->orders.room = ROOM;
  comparisons.count = 0;
  return 0;
}

/* Each byte of the input is the number of its one feature. */
static fk_news offer(uint8_t feature, uint8_t times, size_t size) {
  uint8_t data[ROOM];
  memset(data, feature, size);
  seen.count = 1;
  seen.items[0] = (uint32_t)feature << 8 | times;
  return fk_corpus_offer(&havoc, &seen, data, size, 1000);
}

static const fk_entry *entry_of(uint8_t feature) {
  return &havoc.corpus->entries[havoc.corpus->features[feature].entry];
}

static void the_corpus_keeps_what_is_new_or_clearly_cheaper(void **unused) {
  (void)unused;
  assert_true(offer(1, 1, 100).edge);
  assert_false(offer(1, 1, 99).feature);
  assert_int_equal(havoc.corpus->entry_count, 1);
  fk_news more_often = offer(1, 9, 100);
  assert_true(more_often.feature && !more_often.edge);
  assert_false(offer(1, 1, 10).feature);
  assert_int_equal(havoc.corpus->entry_count, 3);
  assert_int_equal(entry_of(1)->size, 10);
}

static void a_full_corpus_first_evicts_what_no_feature_needs(void **unused) {
  (void)unused;
  for (uint8_t feature = 1; feature <= 30; feature++) {
    offer(feature, 1, 500);
    offer(feature, 1, 20);
  }
  assert_int_equal(havoc.page->counts.dropped, 0);
  for (uint8_t feature = 1; feature <= 30; feature++) {
    assert_int_equal(entry_of(feature)->size, 20);
    assert_int_equal(havoc.corpus->arena[entry_of(feature)->start + 19], feature);
  }
}

static void a_corpus_that_is_too_small_counts_what_it_drops(void **unused) {
  (void)unused;
  offer(1, 1, 5);
  for (uint8_t feature = 2; feature <= 30; feature++) {
    offer(feature, 1, 500);
    assert_int_equal(havoc.corpus->arena[entry_of(feature)->start], feature);
    assert_in_range(havoc.corpus->arena_used, 0, ROOM);
  }
  assert_int_equal(havoc.page->counts.dropped + havoc.corpus->entry_count, 30);
  assert_true(offer(31, 1, ROOM).edge);
  assert_int_equal(havoc.page->counts.dropped + havoc.corpus->entry_count, 31);
  assert_int_equal(entry_of(1)->size, 5);
}

static void the_picker_gives_entries_equal_work(void **unused) {
  (void)unused;
  offer(1, 1, 5);
  offer(2, 1, 5);
  fk_entry *entries = havoc.corpus->entries;
  for (int i = 0; i < 1100; i++) {
    uint32_t picked = fk_pick(&havoc);
    entries[picked].picks++;
    entries[picked].spent_ns += picked == 0 ? 1000000 : 10000000;
  }
  assert_in_range(entries[1].picks, 90, 110);
}

/* Counts the mutants of "say ping" that have "pong". */
static int count_answers(int mutants) {
  uint8_t *data = malloc(16);
  int answers = 0;
  for (int i = 0; i < mutants; i++) {
    fk_mutant mutant = {.havoc = &havoc,
                        .log = &comparisons,
                        .data = data,
                        .base = (uint8_t *)"say ping",
                        .base_size = 8,
                        .room = 16};
    fk_restore(&mutant);
    fk_weigh_mutators(&mutant);
    fk_mutate(&mutant);
    assert_in_range(mutant.size, 1, 16);
    answers += memmem(data, mutant.size, "pong", 4) != NULL;
  }
  free(data);
  return answers;
}

static void mutants_use_a_comparison(void **unused) {
  (void)unused;
  offer(1, 1, 5);
  assert_in_range(count_answers(10000), 0, 20);
  comparisons.count = 1;
  comparisons.items[0] = (fk_comparison){.site = 7, .sizes = {4, 4}, .texts = {"ping", "pong"}};
  assert_in_range(count_answers(10000), 500, 10000);
  fk_parts_switch_off("text"); /* which takes a share of the changes */
  int answers = count_answers(10000);
  fk_parts_switch_off(NULL);
  assert_in_range(answers, 1000, 10000);
}

/* Of 1,000 times, how often this mutant of "a[b]" is admitted. */
static int admissions(const char *text) {
  fk_mutant mutant = {.havoc = &havoc,
                      .base = (uint8_t *)"a[b]",
                      .base_size = 4,
                      .data = (uint8_t *)text,
                      .size = strlen(text)};
  int admitted = 0;
  for (int i = 0; i < 1000; i++) {
    admitted += fk_blame_admits(&mutant);
  }
  return admitted;
}

static void mutants_like_a_known_failure_are_rare_until_its_time_is_earned(void **unused) {
  (void)unused;
  fk_blame_failed(&havoc, 1000000);
  assert_int_equal(admissions("a[!b]"), 1000);
  fk_blame_failed(&havoc, 1000000);
  assert_in_range(admissions("[![b]"), 1, 100);
  assert_int_equal(admissions("!a[b]"), 1000);
  fk_blame_passed(&havoc, 1000000000);
  assert_int_equal(admissions("a[!b]"), 1000);
}

static void a_number_is_substituted_in_the_form_that_it_has(void **unused) {
  static const char *const forms[][2] = {
      {"<\x12\x34>", "<\x56\x78>"}, {"<\x34\x12>", "<\x78\x56>"}, {"<4660>", "<22136>"}};
  fk_comparison compared = {.numbers = {0x5678, 0x1234}, .width = 4, .constant = true};
  (void)unused;
  for (size_t i = 0; i < FK_COUNT(forms); i++) {
    bool solved = false;
    for (int tries = 0; tries < 20 && !solved; tries++) {
      uint8_t data[16];
      fk_mutant mutant = {.havoc = &havoc, .data = data, .size = strlen(forms[i][0]), .room = 16};
      memcpy(data, forms[i][0], mutant.size);
      solved = fk_substitute(&mutant, &compared) && mutant.size == strlen(forms[i][1]) &&
               memcmp(data, forms[i][1], mutant.size) == 0;
    }
    assert_true(solved);
  }
}

/* "<" length, "(" length, "abc" ")" ">" offset "z", with the offset pointing at the "z". */
static fk_mutant nested_spans(uint8_t *data) {
  fk_mutant mutant = {
      .havoc = &havoc,
      .base = (uint8_t *)"<\0\6(3abc)>\13z",
      .base_size = 12,
      .room = 400,
      .base_layout = {3,
                      {{.at = 1, .width = 2, .form = FK_BIG_ENDIAN, .start = 3, .end = 9},
                       {.at = 4, .width = 1, .form = FK_DECIMAL, .start = 5, .end = 8},
                       {.at = 10, .width = 1, .end = 11}}}};
  mutant.data = data;
  fk_restore(&mutant);
  return mutant;
}

static void lengths_and_offsets_follow_an_edit(void **unused) {
  uint8_t data[400];
  fk_mutant mutant = nested_spans(data);
  (void)unused;
  fk_replace(&mutant, 6, 1, "XYZ", 3);
  assert_memory_equal(data, "<\0\10(5aXYZc)>\15z", 14);
  fk_replace(&mutant, 5, 4, NULL, 0);
  assert_memory_equal(data, "<\0\4(1c)>\11z", 10);
  fk_replace(&mutant, 0, 0, "--", 2);
  assert_memory_equal(data, "--<\0\4(1c)>\13z", 12);
  assert_int_equal(mutant.layout.count, 3);
}

static void a_field_gains_digits_or_is_forgotten_if_it_overflows_or_is_cut(void **unused) {
  uint8_t data[400] = {0};
  fk_mutant mutant = nested_spans(data);
  (void)unused;
  fk_replace(&mutant, 6, 0, NULL, 20);
  fk_replace(&mutant, 6, 20, NULL, 0);
  fk_add_digits(&mutant);
  assert_memory_equal(data, "<\0\6(3abc)>\13z", 12);
  fk_replace(&mutant, 6, 0, NULL, 300);
  assert_memory_equal(data, "<\1\62(3", 5);
  assert_int_equal(mutant.layout.count, 2);
  fk_add_digits(&mutant);
  assert_memory_equal(data, "<\1\64(303a", 8);
  fk_replace(&mutant, 2, 1, NULL, 0);
  assert_int_equal(mutant.layout.count, 1);
}

static void a_text_gets_whole_groups_of_other_entries(void **unused) {
  static const char other[] = "g(a, [b, (c)]) + 1";
  uint8_t data[64];
  int whole = 0;
  (void)unused;
  seen.count = 0;
  fk_corpus_offer(&havoc, &seen, (const uint8_t *)other, strlen(other), 1000);
  for (int i = 0; i < 1000; i++) {
    fk_mutant mutant = {
        .havoc = &havoc, .base = (uint8_t *)"f(x);", .base_size = 5, .data = data, .room = 64};
    fk_restore(&mutant);
    fk_move_text(&mutant);
    whole += mutant.size == 15 && memcmp(data, "f(a, [b, (c)]);", 15) == 0;
  }
  assert_in_range(whole, 10, 1000);
}

static void a_choice_that_finds_more_is_drawn_more(void **unused) {
  fk_lottery lottery = {.count = 3};
  int draws[3] = {0};
  (void)unused;
  for (int i = 0; i < 20000; i++) {
    fk_weigh(&havoc, &lottery, (const uint8_t[]){1, 1, 0});
    size_t choice = fk_draw_lot(&havoc, &lottery);
    fk_lots_reward(&havoc, fk_below(&havoc, choice == 1 ? 20 : 200) == 0);
    draws[choice]++;
  }
  assert_in_range(draws[0], 500, 5000);
  assert_int_equal(draws[2], 0);
}

static void the_lock_of_a_killed_worker_is_taken_over(void **unused) {
  (void)unused;
  havoc.corpus->locked_at_ns = 1;
  assert_true(offer(1, 1, 5).kept);
  assert_int_equal(havoc.corpus->locked_at_ns, 0);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test_setup(the_corpus_keeps_what_is_new_or_clearly_cheaper, set_up),
      cmocka_unit_test_setup(a_full_corpus_first_evicts_what_no_feature_needs, set_up),
      cmocka_unit_test_setup(a_corpus_that_is_too_small_counts_what_it_drops, set_up),
      cmocka_unit_test_setup(the_picker_gives_entries_equal_work, set_up),
      cmocka_unit_test_setup(mutants_use_a_comparison, set_up),
      cmocka_unit_test_setup(lengths_and_offsets_follow_an_edit, set_up),
      cmocka_unit_test_setup(a_field_gains_digits_or_is_forgotten_if_it_overflows_or_is_cut,
                             set_up),
      cmocka_unit_test_setup(a_text_gets_whole_groups_of_other_entries, set_up),
      cmocka_unit_test_setup(a_choice_that_finds_more_is_drawn_more, set_up),
      cmocka_unit_test_setup(the_lock_of_a_killed_worker_is_taken_over, set_up),
      cmocka_unit_test_setup(mutants_like_a_known_failure_are_rare_until_its_time_is_earned,
                             set_up),
      cmocka_unit_test_setup(a_number_is_substituted_in_the_form_that_it_has, set_up)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
