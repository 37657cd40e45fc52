/* A child's output, kept in bounded memory: its beginning and its end. */
#ifndef FUZZKEEP_RUN_CAPTURE_H
#define FUZZKEEP_RUN_CAPTURE_H

#include "support/bytes.h"

enum {
  FK_CAPTURE_HEAD = 16 * 1024,
  FK_CAPTURE_TAIL = 256 * 1024 /* holds any sanitizer report */
};

/* All zero is empty. */
typedef struct fk_capture {
  fk_bytes kept;
  uint64_t dropped; /* bytes that are missing after the first FK_CAPTURE_HEAD */
} fk_capture;

void fk_capture_add(fk_capture *capture, const char *data, size_t size);

/* Appends the output to `out`: at most `tail` bytes of its end, and a line that marks any gap. */
void fk_capture_text(const fk_capture *capture, size_t tail, fk_bytes *out);

void fk_capture_free(fk_capture *capture);

#endif
