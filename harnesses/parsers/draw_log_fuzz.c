/* The log of draws, which a crashing harness may have damaged: all that is read is fit to use. */
#include "draws/encoding.h"
#include "draws/values.h"

#include <assert.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  FK_BYTES(input);
  FK_STRINGS(lines);
  fk_trace trace = {0};
  fk_value values = {0};
  fk_error error;
  fk_trace_read(&trace, (const char *)data, size);
  for (size_t i = 0; i < trace.count; i++) {
    assert(trace.draws[i].end > i && trace.draws[i].end <= trace.count);
  }
  fk_encode(&input, trace.draws, trace.count);
  fk_trace_lines(&trace, FK_SHOWN_VALUE_SIZE, &lines);
  fk_strings_free(&lines);
  fk_trace_lines(&trace, FK_FOR_RECORD, &lines);
  for (size_t i = 0; i < lines.count; i++) {
    bool parsed = fk_values_parse(&values, lines.items[i], &error);
    assert(parsed);
  }
  fk_value_free(&values);
  fk_trace_free(&trace);
  return 0;
}
