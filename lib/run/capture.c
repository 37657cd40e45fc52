#include "run/capture.h"

void fk_capture_add(fk_capture *capture, const char *data, size_t size) {
  fk_bytes_add(&capture->kept, data, size);
  if (capture->kept.size > FK_CAPTURE_HEAD + 4 * (size_t)FK_CAPTURE_TAIL) {
    size_t excess = capture->kept.size - FK_CAPTURE_HEAD - FK_CAPTURE_TAIL;
    fk_bytes_erase(&capture->kept, FK_CAPTURE_HEAD, excess);
    capture->dropped += excess;
  }
}

void fk_capture_text(const fk_capture *capture, size_t tail, fk_bytes *out) {
  const fk_bytes *kept = &capture->kept;
  size_t head = FK_MIN((size_t)FK_CAPTURE_HEAD, tail / 4);
  tail = FK_MIN(tail, (size_t)FK_CAPTURE_TAIL);
  if (capture->dropped == 0 && kept->size <= head + tail) {
    fk_bytes_add(out, kept->data, kept->size);
    return;
  }
  fk_bytes_add(out, kept->data, head);
  fk_bytes_printf(out, "\n[... %llu bytes left out ...]\n",
                  (unsigned long long)capture->dropped + kept->size - head - tail);
  fk_bytes_add(out, kept->data + kept->size - tail, tail);
}

void fk_capture_free(fk_capture *capture) {
  fk_bytes_free(&capture->kept);
  capture->dropped = 0;
}
