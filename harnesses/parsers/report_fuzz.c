#include "run/failure.h"

#include <assert.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  fk_report report;
  fk_stack stack = {0};
  fk_failure failure = {0};
  fk_report_parse(&report, (const char *)data, size);
  assert(report.stack.count <= FK_MAX_FRAMES && report.sample_count <= FK_MAX_SAMPLES);
  for (size_t i = 0; i < report.stack.count; i++) {
    assert(strstr(report.stack.items[i], "+0x") != NULL); /* the symbolizer splits it there */
    fk_stack_add(&stack, report.stack.items[i], "/file.c:1");
  }
  fk_failure_set(&failure, report.kind, report.text, report.message, &stack);
  assert(fk_starts_with(failure.signature, report.kind) && fk_failure_same(&failure, &failure));
  fk_failure_free(&failure);
  fk_report_free(&report);
  return 0;
}
