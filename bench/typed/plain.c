/* The same draws as in typed.cpp. */
#include <fuzzkeep/fuzzkeep.h>

typedef struct entry {
  const uint8_t *name;
  size_t size;
  int *items;
  size_t count;
} entry;

static void draw_int(fk_test *t, void *item, void *context) {
  (void)context;
  *(int *)item = (int)fk_int(t, "item", INT32_MIN, INT32_MAX);
}

static void draw_entry(fk_test *t, void *item, void *context) {
  entry *e = item;
  e->name = fk_data(t, "name", 0, 4096, &e->size);
  e->items = fk_list(t, "items", 0, 1024, &e->count, sizeof(int), draw_int, context);
}

FK_PROPERTY(numbers, t) {
  int64_t a = fk_int(t, "a", INT32_MIN, INT32_MAX);
  int64_t b = fk_int(t, "b", 0, 9);
  FK_CHECK_EQ(t, a + b, b + a);
}

FK_PROPERTY(record, t) {
  entry record;
  fk_begin(t, "record");
  fk_int(t, "id", INT32_MIN, INT32_MAX);
  draw_entry(t, &record, NULL);
  fk_end(t);
  FK_CHECK_LE(t, record.size + record.count, 5120);
}

FK_PROPERTY(table, t) {
  size_t count = 0;
  fk_list(t, "table", 0, 1024, &count, sizeof(entry), draw_entry, NULL);
  FK_CHECK_LE(t, count, 1024);
}
