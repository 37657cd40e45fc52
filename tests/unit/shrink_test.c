/* How good the shrinker's answers are on raw bytes. */
#include "shrink/shrink.h"

#include <setjmp.h>
#include <string.h>

#include <cmocka.h>

typedef struct predicate {
  bool (*fails)(const fk_bytes *input);
  size_t tries;
  size_t budget;
} predicate;

static fk_shrink_answer ask(void *context, const fk_bytes *candidate) {
  predicate *self = context;
  if (self->tries == self->budget) {
    return FK_SHRINK_STOP;
  }
  self->tries++;
  return self->fails(candidate) ? FK_SHRINK_ACCEPT : FK_SHRINK_REJECT;
}

static bool has_scattered_letters(const fk_bytes *input) {
  const char *wanted = "SECRET";
  for (size_t i = 0; i < input->size && *wanted != '\0'; i++) {
    wanted += input->data[i] == *wanted;
  }
  return *wanted == '\0';
}

static bool is_long(const fk_bytes *input) {
  return input->size > 10000;
}

static bool counts_itself_and_ends_high(const fk_bytes *input) {
  return input->size > 1 && (uint8_t)input->data[0] == input->size &&
         (uint8_t)input->data[input->size - 1] > 200;
}

static void random_bytes(fk_bytes *input, size_t size, uint64_t seed) {
  input->size = 0;
  while (input->size < size) {
    uint8_t byte = (uint8_t)fk_random(&seed);
    fk_bytes_add(input, &byte, 1);
  }
}

static void noise_around_scattered_bytes_goes_in_few_tries(void **state) {
  FK_BYTES(input);
  (void)state;
  for (uint64_t seed = 0; seed < 20; seed++) {
    predicate self = {has_scattered_letters, 0, 400};
    random_bytes(&input, 4096, seed);
    assert_true(self.fails(&input));
    assert_true(fk_shrink(&input, ask, &self));
    assert_string_equal(input.data, "SECRET");
  }
}

static void bytes_that_only_fill_a_length_become_zeros(void **state) {
  static const char zeros[10001];
  FK_BYTES(input);
  predicate self = {is_long, 0, 200};
  (void)state;
  random_bytes(&input, 15000, 1);
  assert_true(fk_shrink(&input, ask, &self));
  assert_int_equal(input.size, sizeof zeros);
  assert_memory_equal(input.data, zeros, sizeof zeros);
}

static void a_length_byte_shrinks_with_what_it_counts(void **state) {
  FK_BYTES(input);
  predicate self = {counts_itself_and_ends_high, 0, SIZE_MAX};
  (void)state;
  fk_bytes_add_text(&input, "\x09payload\xff");
  assert_true(fk_shrink(&input, ask, &self));
  assert_string_equal(input.data, "\x02\xc9");
}

static void a_spent_budget_leaves_an_input_that_fails(void **state) {
  FK_BYTES(input);
  (void)state;
  for (size_t budget = 0; budget < 30; budget++) {
    predicate self = {has_scattered_letters, 0, budget};
    random_bytes(&input, 4096, budget);
    assert_false(fk_shrink(&input, ask, &self));
    assert_true(self.fails(&input));
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(noise_around_scattered_bytes_goes_in_few_tries),
      cmocka_unit_test(bytes_that_only_fill_a_length_become_zeros),
      cmocka_unit_test(a_length_byte_shrinks_with_what_it_counts),
      cmocka_unit_test(a_spent_budget_leaves_an_input_that_fails)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
