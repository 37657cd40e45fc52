#include "draws/draw.h"

#include <stdlib.h>
#include <string.h>

#define LOGGED_HEAD offsetof(fk_draw, name)

uint64_t fk_double_ordinal(double value) {
  uint64_t bits = 0;
  memcpy(&bits, &value, sizeof bits);
  if ((bits | FK_SIGNED_ZERO) > FK_ORDINAL_INFINITY) {
    return FK_ORDINAL_NAN;
  }
  return bits >= FK_SIGNED_ZERO ? ~bits : bits + FK_SIGNED_ZERO;
}

double fk_ordinal_double(uint64_t ordinal) {
  uint64_t bits = ordinal >= FK_SIGNED_ZERO ? ordinal - FK_SIGNED_ZERO : ~ordinal;
  double value = 0;
  bits = ordinal == FK_ORDINAL_NAN ? UINT64_C(0x7ff8000000000000) : bits;
  memcpy(&value, &bits, sizeof value);
  return value;
}

bool fk_draw_is_number(const fk_draw *draw) {
  return draw->kind <= FK_DRAW_MORE;
}

bool fk_draw_is_integer(const fk_draw *draw) {
  return draw->kind <= FK_DRAW_UINT;
}

bool fk_draw_is_text(const fk_draw *draw) {
  return draw->kind >= FK_DRAW_DATA && draw->kind <= FK_DRAW_UTF8;
}

bool fk_draw_opens(const fk_draw *draw) {
  return draw->kind == FK_DRAW_LIST || draw->kind == FK_DRAW_GROUP ||
         (draw->kind == FK_DRAW_MORE && draw->value != 0);
}

bool fk_draw_closes(const fk_draw *draw) {
  return draw->kind == FK_DRAW_END || (draw->kind == FK_DRAW_MORE && draw->value == 0);
}

uint64_t fk_draw_zero(const fk_draw *draw) {
  return draw->kind == FK_DRAW_INT || draw->kind == FK_DRAW_DOUBLE ? FK_SIGNED_ZERO : 0;
}

uint64_t fk_draw_simplest(const fk_draw *draw) {
  uint64_t zero = fk_draw_zero(draw);
  return FK_MIN(FK_MAX(zero, draw->min), draw->max);
}

bool fk_draw_allows(const fk_draw *draw, uint64_t value) {
  return value >= draw->min && value <= draw->max;
}

bool fk_is_draw_name(const char *name) {
  size_t size = 0;
  for (; name != NULL && name[size] != '\0'; size++) {
    char c = name[size];
    if (c < ' ' || c > '~' || c == '=' || c == ',' || c == '"' || c == '[' || c == ']' ||
        c == '{' || c == '}') {
      return false;
    }
  }
  return size > 0 && size <= FK_MAX_NAME_SIZE && name[0] != ' ' && name[size - 1] != ' ';
}

size_t fk_log_size(const fk_draw *draw) {
  return LOGGED_HEAD + strlen(draw->name) + 1 + draw->size;
}

void fk_log_write(char *to, const fk_draw *draw) {
  size_t name_size = strlen(draw->name) + 1;
  memcpy(to, draw, LOGGED_HEAD);
  memcpy(to + LOGGED_HEAD, draw->name, name_size);
  memcpy(to + LOGGED_HEAD + name_size, draw->data, draw->size);
}

void fk_log_add(fk_bytes *log, const fk_draw *draw) {
  fk_bytes_add(log, draw, LOGGED_HEAD);
  fk_bytes_add(log, draw->name, strlen(draw->name) + 1);
  fk_bytes_add(log, draw->data, draw->size);
}

static bool read_logged(const fk_bytes *log, size_t at, fk_draw *draw) {
  if (log->size - at <= LOGGED_HEAD) {
    return false;
  }
  memcpy(draw, log->data + at, LOGGED_HEAD);
  draw->name = log->data + at + LOGGED_HEAD;
  draw->data = draw->name + strlen(draw->name) + 1;
  return draw->kind <= FK_DRAW_RESULT && draw->size <= FK_MAX_DRAW_SIZE && draw->min <= draw->max &&
         (!fk_draw_is_number(draw) || fk_draw_allows(draw, draw->value)) &&
         (draw->name[0] == '\0' || fk_is_draw_name(draw->name)) &&
         fk_log_size(draw) <= log->size - at;
}

/* Whether the last `count` draws are whole values, and no part of one. */
static bool ends_in_values(const fk_trace *trace, uint64_t count) {
  size_t depth = 0;
  if (count > trace->count) {
    return false;
  }
  for (size_t at = trace->count - (size_t)count; at < trace->count; at++) {
    if (fk_draw_closes(&trace->draws[at]) && depth-- == 0) {
      return false;
    }
    depth += fk_draw_opens(&trace->draws[at]) ? 1 : 0;
  }
  return depth == 0;
}

static void apply_remark(fk_trace *trace, const fk_draw *remark) {
  size_t first = trace->count - (size_t)remark->value;
  bool has_text = remark->size > 0 && remark->data[remark->size - 1] == '\0';
  if (remark->kind == FK_DRAW_DISCARD) {
    trace->count = first;
  } else if (has_text && remark->kind == FK_DRAW_RESULT) {
    fk_strings_add(&trace->results, remark->data);
  } else if (has_text && first < trace->count && trace->draws[first].end == trace->count) {
    trace->draws[first].shown = remark->data;
  }
}

void fk_trace_read(fk_trace *trace, const char *log, size_t size) {
  size_t open[FK_MAX_DEPTH];
  size_t depth = 0;
  fk_draw draw;
  memset(&draw, 0, sizeof draw);
  fk_bytes_set(&trace->log, log, size);
  trace->draws = (fk_draw *)fk_resize(trace->draws, size / LOGGED_HEAD, sizeof draw);
  trace->count = 0;
  fk_strings_free(&trace->results);
  for (size_t at = 0; read_logged(&trace->log, at, &draw); at += fk_log_size(&draw)) {
    if (draw.kind > FK_DRAW_END && ends_in_values(trace, draw.value)) {
      apply_remark(trace, &draw);
      continue;
    }
    bool in_list = depth > 0 && trace->draws[open[depth - 1]].kind == FK_DRAW_LIST;
    if (draw.kind > FK_DRAW_END || in_list != (draw.kind == FK_DRAW_MORE) ||
        (fk_draw_closes(&draw) && depth == 0) || (fk_draw_opens(&draw) && depth == FK_MAX_DEPTH)) {
      break;
    }
    draw.end = trace->count + 1;
    if (fk_draw_opens(&draw)) {
      open[depth++] = trace->count;
    } else if (fk_draw_closes(&draw)) {
      trace->draws[open[--depth]].end = draw.end;
    }
    trace->draws[trace->count++] = draw;
  }
  while (depth > 0) {
    trace->draws[open[--depth]].end = trace->count;
  }
}

void fk_trace_free(fk_trace *trace) {
  fk_bytes_free(&trace->log);
  fk_strings_free(&trace->results);
  free(trace->draws);
  memset(trace, 0, sizeof *trace);
}
