#include "problems.h"

#include <stdlib.h>

enum {
  LONGEST = 100
};

typedef struct bounds {
  int64_t min;
  int64_t max;
} bounds;

typedef struct numbers {
  int64_t *items;
  size_t count;
} numbers;

static bounds any = {INT64_MIN, INT64_MAX};

static void draw_number(fk_test *t, void *item, void *context) {
  const bounds *range = context;
  *(int64_t *)item = fk_int(t, "x", range->min, range->max);
}

static numbers draw_numbers(fk_test *t, const char *name, size_t min, size_t max, bounds range) {
  numbers list;
  list.items = fk_list(t, name, min, max, &list.count, sizeof(int64_t), draw_number, &range);
  return list;
}

static void draw_inner_list(fk_test *t, void *item, void *context) {
  *(numbers *)item = draw_numbers(t, "inner", 0, LONGEST, *(bounds *)context);
}

/* Adds the numbers to a set of at most `room`, and returns its new size. */
static size_t add_distinct(int64_t *set, size_t size, size_t room, numbers list) {
  for (size_t i = 0; i < list.count && size < room; i++) {
    size_t at = 0;
    while (at < size && set[at] != list.items[i]) {
      at++;
    }
    set[at] = list.items[i];
    size += at == size;
  }
  return size;
}

static void reverse(fk_test *t) {
  numbers xs = draw_numbers(t, "xs", 0, LONGEST, any);
  for (size_t i = 0; i < xs.count; i++) {
    FK_CHECK(t, xs.items[i] == xs.items[xs.count - 1 - i]);
  }
}

static void nested_lists(fk_test *t) {
  bounds zero = {0, 0};
  size_t count = 0;
  size_t total = 0;
  numbers *lists = fk_list(t, "xs", 0, LONGEST, &count, sizeof(numbers), draw_inner_list, &zero);
  for (size_t i = 0; i < count; i++) {
    total += lists[i].count;
  }
  FK_CHECK(t, total <= 10);
}

static void distinct(fk_test *t) {
  int64_t set[3];
  FK_CHECK(t, add_distinct(set, 0, 3, draw_numbers(t, "xs", 0, LONGEST, any)) < 3);
}

static void large_union_list(fk_test *t) {
  int64_t set[5];
  size_t size = 0;
  size_t count = 0;
  numbers *lists = fk_list(t, "xs", 0, LONGEST, &count, sizeof(numbers), draw_inner_list, &any);
  for (size_t i = 0; i < count; i++) {
    size = add_distinct(set, size, 5, lists[i]);
  }
  FK_CHECK(t, size < 5);
}

static void length_list(fk_test *t) {
  size_t length = (size_t)fk_int(t, "n", 1, 100);
  numbers xs = draw_numbers(t, "xs", length, length, (bounds){0, 1000});
  for (size_t i = 0; i < xs.count; i++) {
    FK_CHECK(t, xs.items[i] < 900);
  }
}

/* Removing the first occurrence of an element should leave none. */
static void deletion(fk_test *t) {
  numbers xs = draw_numbers(t, "xs", 1, LONGEST, any);
  int64_t element = xs.items[fk_uint(t, "index", 0, xs.count - 1)];
  size_t occurrences = 0;
  for (size_t i = 0; i < xs.count; i++) {
    occurrences += xs.items[i] == element;
  }
  FK_CHECK(t, occurrences == 1);
}

static int64_t wrap_to_16_bits(int64_t sum) {
  return (int64_t)((uint64_t)(sum + 32768) % 65536) - 32768;
}

static void bound5(fk_test *t) {
  static const char *const names[] = {"a", "b", "c", "d", "e"};
  int64_t total = 0;
  for (size_t list = 0; list < FK_COUNT(names); list++) {
    numbers xs = draw_numbers(t, names[list], 0, 10, (bounds){INT16_MIN, INT16_MAX});
    int64_t sum = 0;
    for (size_t i = 0; i < xs.count; i++) {
      sum += xs.items[i];
    }
    FK_ASSUME(t, wrap_to_16_bits(sum) < 256);
    total += sum;
  }
  FK_CHECK(t, wrap_to_16_bits(total) < 1280);
}

/* The numbers are indexes into their own list, and no two should point at each other. */
static void coupling(fk_test *t) {
  numbers xs = draw_numbers(t, "xs", 0, LONGEST, (bounds){0, 10});
  for (size_t i = 0; i < xs.count; i++) {
    FK_ASSUME(t, (size_t)xs.items[i] < xs.count);
  }
  for (size_t i = 0; i < xs.count; i++) {
    size_t j = (size_t)xs.items[i];
    FK_CHECK(t, i == j || (size_t)xs.items[j] != i);
  }
}

static void check_difference(fk_test *t, int64_t least, int64_t most) {
  int64_t a = fk_int(t, "a", 1, INT32_MAX);
  int64_t b = fk_int(t, "b", 1, INT32_MAX);
  FK_CHECK(t, a < 10 || llabs(a - b) < least || llabs(a - b) > most);
}

static void difference_zero(fk_test *t) {
  check_difference(t, 0, 0);
}

static void difference_small(fk_test *t) {
  check_difference(t, 1, 4);
}

static void difference_one(fk_test *t) {
  check_difference(t, 1, 1);
}

typedef struct expression {
  bool literal;
  bool divides_by_zero;
  int64_t value;
} expression;

static expression draw_expression(fk_test *t, const char *name) {
  expression result = {false, false, 0};
  fk_begin(t, name);
  size_t op = fk_choice(t, "op", "int|+|/");
  if (op == 0) {
    result.literal = true;
    result.value = fk_int(t, "n", INT32_MIN, INT32_MAX);
  } else {
    expression a = draw_expression(t, "a");
    expression b = draw_expression(t, "b");
    FK_ASSUME(t, op == 1 || !b.literal || b.value != 0);
    result.divides_by_zero = a.divides_by_zero || b.divides_by_zero || (op == 2 && b.value == 0);
    result.value = op == 1 ? a.value + b.value : b.value != 0 ? a.value / b.value : 0;
  }
  fk_end(t);
  return result;
}

/* An expression without a division by the literal 0 should never divide by zero. */
static void calculator(fk_test *t) {
  FK_CHECK(t, !draw_expression(t, "e").divides_by_zero);
}

typedef struct heap {
  int64_t key;
  struct heap *left;
  struct heap *right;
} heap;

static heap *draw_heap(fk_test *t, const char *name, int64_t least, size_t *size) {
  heap *node = NULL;
  fk_begin(t, name);
  if (fk_bool(t, "node")) {
    ++*size;
    node = fk_memory(t, sizeof *node);
    node->key = fk_int(t, "key", least, INT32_MAX);
    node->left = draw_heap(t, "l", node->key, size);
    node->right = draw_heap(t, "r", node->key, size);
  }
  fk_end(t);
  return node;
}

static heap *merge_heaps(heap *a, heap *b) {
  if (a == NULL || b == NULL) {
    return a != NULL ? a : b;
  }
  heap *top = a->key <= b->key ? a : b;
  heap *left = top->left;
  top->left = merge_heaps(top->right, top == a ? b : a);
  top->right = left;
  return top;
}

static void list_keys(const heap *node, numbers *keys) {
  if (node != NULL) {
    keys->items[keys->count++] = node->key;
    list_keys(node->right, keys);
    list_keys(node->left, keys);
  }
}

/* The faulty sort merges the root's children once, and then only walks the result. */
static void binary_heap(fk_test *t) {
  size_t size = 0;
  heap *root = draw_heap(t, "h", 0, &size);
  numbers keys = {fk_memory(t, size * sizeof(int64_t)), 0};
  list_keys(root != NULL ? merge_heaps(root->left, root->right) : NULL, &keys);
  for (size_t i = 1; i < keys.count; i++) {
    FK_CHECK(t, keys.items[i - 1] <= keys.items[i]);
  }
}

#define ZERO "{op = \"int\", n = 0}"
#define NONE "{node = false}"
#define NODE(key, l, r) "{node = true, key = " #key ", l = " l ", r = " r "}"

const problem problems[] = {
    {{"reverse", reverse, FK_PRIVATE_C, NULL, NULL}, 18, {"xs = [0, 1]"}},
    {{"nested lists", nested_lists, FK_PRIVATE_C, NULL, NULL},
     21,
     {"xs = [[0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0]]"}},
    {{"distinct", distinct, FK_PRIVATE_C, NULL, NULL}, 24, {"xs = [0, 1, -1]", "xs = [0, 1, 2]"}},
    {{"length list", length_list, FK_PRIVATE_C, NULL, NULL}, 85, {"n = 1; xs = [900]"}},
    {{"deletion", deletion, FK_PRIVATE_C, NULL, NULL}, 133, {"xs = [0, 0]; index = 0"}},
    {{"bound5", bound5, FK_PRIVATE_C, NULL, NULL},
     137,
     {"a = []; b = []; c = []; d = [-1]; e = [-32768]"}},
    {{"coupling", coupling, FK_PRIVATE_C, NULL, NULL}, 140, {"xs = [1, 0]"}},
    {{"difference-small", difference_small, FK_PRIVATE_C, NULL, NULL}, 296, {"a = 10; b = 6"}},
    {{"calculator", calculator, FK_PRIVATE_C, NULL, NULL},
     341,
     {"e = {op = \"/\", a = " ZERO ", b = {op = \"+\", a = " ZERO ", b = " ZERO "}}"}},
    {{"large union list", large_union_list, FK_PRIVATE_C, NULL, NULL},
     341,
     {"xs = [[0, 1, -1, 2, -2]]"}},
    {{"difference-zero", difference_zero, FK_PRIVATE_C, NULL, NULL}, 386, {"a = 10; b = 10"}},
    {{"difference-one", difference_one, FK_PRIVATE_C, NULL, NULL}, 0, {"a = 10; b = 9"}},
    {{"binary heap", binary_heap, FK_PRIVATE_C, NULL, NULL},
     0,
     {"h = " NODE(0, NONE, NODE(0, NODE(0, NONE, NONE), NODE(1, NONE, NONE)))}}};

const size_t problem_count = FK_COUNT(problems);
