/* The values in a record, and the text of each: what was read prints, and reads back the same. */
#include "draws/record.h"
#include "draws/scalar.h"

#include <assert.h>

static void add_label(const void *labels, size_t index, fk_bytes *out) {
  fk_bytes_add_text(out, ((const char *const *)labels)[index]);
}

static void assign_to_every_kind(const fk_value *value) {
  for (uint32_t kind = 0; value->scalar != NULL && kind <= FK_DRAW_UTF8; kind++) {
    FK_BYTES(text);
    fk_draw_rule rule = {.label = add_label, .context = (const char *[]){"a", "bc"}};
    fk_draw draw = {.kind = kind, .max = kind == FK_DRAW_CHOICE ? 1 : UINT64_MAX};
    draw.rule = kind == FK_DRAW_CHOICE ? &rule : NULL;
    const char *wanted = fk_scalar_assign(value->scalar, &draw, &text);
    assert(wanted != NULL || fk_draw_allows(&draw, draw.value));
  }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  FK_AUTO char *json = fk_copy_n((const char *)data, size);
  FK_STRINGS(lines);
  fk_value values = {0};
  fk_value again = {0};
  fk_error error;
  if (fk_recorded_values(json, &values, &error)) {
    fk_values_lines(&values, SIZE_MAX, &lines);
  }
  for (size_t i = 0; i < lines.count; i++) {
    assign_to_every_kind(&values.members[i]);
    bool parsed = fk_values_parse(&again, lines.items[i], &error);
    assert(parsed);
    bool kept = fk_value_kept(&values.members[i], &again.members[i]);
    assert(kept);
  }
  fk_value_free(&values);
  fk_value_free(&again);
  return 0;
}
