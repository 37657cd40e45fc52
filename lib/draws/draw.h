/* One draw of a property, and the trace of all that one run made. */
#ifndef FUZZKEEP_DRAWS_DRAW_H
#define FUZZKEEP_DRAWS_DRAW_H

#include "support/bytes.h"

enum {
  FK_MAX_NAME_SIZE = 64,
  FK_MAX_DRAW_SIZE = 16 * 1024 * 1024, /* bytes in a string, items in a list */
  FK_MAX_TRACE_SIZE = 256 * 1024 * 1024,
  FK_FREE_DEPTH = 100, /* from here down every number is the simplest, which ends a recursion */
  FK_MAX_DEPTH = 200
};

typedef enum fk_draw_kind {
  FK_DRAW_INT,
  FK_DRAW_UINT,
  FK_DRAW_DOUBLE,
  FK_DRAW_BOOL,
  FK_DRAW_CHOICE, /* `data` is the label */
  FK_DRAW_MORE,   /* 1 opens the list's next item, 0 closes the list */
  FK_DRAW_DATA,
  FK_DRAW_STRING,
  FK_DRAW_UTF8,
  FK_DRAW_LIST, /* its `value` is 1 if its items are steps */
  FK_DRAW_GROUP,
  FK_DRAW_END, /* closes a group or an item */
  /* Only in a log. Each is about the whole values that the last `value` draws make up. */
  FK_DRAW_DISCARD, /* they are not in the trace: a filter has refused them */
  FK_DRAW_SHOW,    /* a report shows `data`, which ends in a NUL, in their place */
  FK_DRAW_RESULT   /* `data` is a line for the record, with its NUL; `value` is 0 */
} fk_draw_kind;

/* What a draw takes, beyond its bounds. */
typedef struct fk_draw_rule {
  /* Of a choice: appends the label of an alternative. */
  void (*label)(const void *context, size_t index, fk_bytes *out);
  /* Of a text: changes it into one that the draw takes, which is no longer. Returns false if it
   * was such a one already. */
  bool (*fit)(const void *context, fk_bytes *text);
  const void *context;
} fk_draw_rule;

/* A number is held as its ordinal, which rises with it: a signed number has FK_SIGNED_ZERO added,
 * and a double counts the doubles between it and zero. For text and lists the bounds are sizes. */
typedef struct fk_draw {
  uint32_t kind; /* fk_draw_kind */
  uint32_t size; /* of `data` */
  uint64_t min;
  uint64_t max;
  uint64_t value;
  const char *name;
  const char *data;
  const fk_draw_rule *rule; /* while it is being made; may be NULL */
  size_t end;               /* in a trace: the index after this draw and all that it opens */
  const char *shown;        /* in a trace: the value as C++ has printed it, or NULL */
} fk_draw;

#define FK_FIELD_MARK "." /* starts the name of a field of a C++ aggregate */

#define FK_SIGNED_ZERO (UINT64_C(1) << 63)
#define FK_ORDINAL_INFINITY (FK_SIGNED_ZERO + UINT64_C(0x7ff0000000000000))
#define FK_ORDINAL_NAN (FK_ORDINAL_INFINITY + 1)

uint64_t fk_double_ordinal(double value);
double fk_ordinal_double(uint64_t ordinal);

bool fk_draw_is_number(const fk_draw *draw);
bool fk_draw_is_integer(const fk_draw *draw);
bool fk_draw_is_text(const fk_draw *draw);
bool fk_draw_opens(const fk_draw *draw);
bool fk_draw_closes(const fk_draw *draw);
/* The ordinal of the number 0, and of the number within bounds that is nearest to it. */
uint64_t fk_draw_zero(const fk_draw *draw);
uint64_t fk_draw_simplest(const fk_draw *draw);
bool fk_draw_allows(const fk_draw *draw, uint64_t value);
/* Whether `name` may name a draw; see fuzzkeep.h. */
bool fk_is_draw_name(const char *name);

/* A log is draws as they lie in memory, so one that a crash cut short can still be read. */
size_t fk_log_size(const fk_draw *draw);
/* Writes fk_log_size() bytes. */
void fk_log_write(char *to, const fk_draw *draw);
void fk_log_add(fk_bytes *log, const fk_draw *draw);

/* All zero is empty. The draws point into the log. */
typedef struct fk_trace {
  fk_bytes log;
  fk_draw *draws;
  size_t count;
  fk_strings results; /* see values.h */
} fk_trace;

/* Replaces the trace with a copy of a log, as far as that is whole and well nested. */
void fk_trace_read(fk_trace *trace, const char *log, size_t size);
void fk_trace_free(fk_trace *trace);

#endif
