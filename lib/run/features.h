/* A file in memory, in which a harness tells what its inputs have reached.
 *
 * A process tells of each feature once, when it first has it. In the coverage build a feature is an
 * edge, as fk_edge_at() numbers it. In a build that fuzzes, it is one of havoc's, above 8 bits for
 * the range of its count; an edge also comes once with 0 in those bits. */
#ifndef FUZZKEEP_RUN_FEATURES_H
#define FUZZKEEP_RUN_FEATURES_H

#include "support/bytes.h"

#include <string.h>

#define FK_FEATURE_FILE "FUZZKEEP_FEATURE_FILE" /* in the harness's environment */

enum {
  FK_MOST_LOGGED_FEATURES = 4 * 1024 * 1024
};

typedef struct fk_feature_log {
  _Atomic uint32_t count; /* the program clears it; it goes on past the room */
  _Alignas(8) uint64_t items[FK_MOST_LOGGED_FEATURES];
} fk_feature_log;

/* The edge whose hook returns to `offset`, in an executable or a shared library. */
static inline uint64_t fk_edge_at(const char *module, uint64_t offset) {
  const char *name = fk_base_name(module);
  const char *version = strstr(name, ".so."); /* it may be loaded through a link with less of it */
  size_t size = version != NULL ? (size_t)(version - name) + strlen(".so") : strlen(name);
  return fk_hash(name, size) + offset;
}

#endif
