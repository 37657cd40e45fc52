/* The corpus files of Go's fuzzer: the line "go test fuzz v1", then one `type(literal)` a line. */
#ifndef FUZZKEEP_CORE_GO_CORPUS_H
#define FUZZKEEP_CORE_GO_CORPUS_H

#include "support/bytes.h"

enum {
  FK_GO_MAX_VALUES = 256
};

typedef struct fk_go_value {
  bool is_bytes; /* a string or a []byte */
  /* Its bytes; or else "true", "false", a decimal integer, or a number as strtod() reads it. */
  fk_bytes content;
} fk_go_value;

/* All zero is empty. */
typedef struct fk_go_file {
  fk_go_value *values;
  size_t count;
} fk_go_file;

/* Whether a file starts as one of these does, in any version. */
bool fk_is_go_file(const fk_bytes *file);

/* Reads at least one value. An error starts with `name`. Free `parsed` even then. */
bool fk_go_parse(fk_go_file *parsed, const char *name, const fk_bytes *file, fk_error *error);
void fk_go_file_free(fk_go_file *parsed);

#endif
