/* The folder that a shard leaves. docs/reference.md has its layout and limits.
 *
 * The names of its files say what they are, so findings can be read even if the summary cannot.
 * A reader trusts nothing: it follows no link, and takes no path from a file's content. */
#ifndef FUZZKEEP_STORE_SHARD_H
#define FUZZKEEP_STORE_SHARD_H

#include "store/json.h"

#define FK_SHARD_INPUT "input-"
#define FK_SHARD_FINDING "finding-"

enum {
  FK_MOST_SHARDS = 1000
};

/* Whether shard `number` of `count` has that one of `pieces` pieces of work. Shards count from 1.
 */
bool fk_shard_has_piece(uint64_t number, uint64_t count, size_t piece, size_t pieces);

/* For the writer. The caller frees each path. */

char *fk_shard_target_path(const char *folder, const char *target);
/* `start`, and then a hash that the reader checks. */
char *fk_shard_file_name(const char *start, const fk_bytes *content);
/* Saves the summary, with checksums of itself and of the names of all other files. */
bool fk_shard_save(const char *folder, json_t *summary, fk_error *error);
/* Marks the shard in that folder as unfinished, if there is one. */
void fk_shard_reopen(const char *folder);

/* For the reader. */

typedef struct fk_shard_target {
  char *name;
  fk_strings inputs; /* the paths of regular files within the limit on size */
  fk_strings findings;
} fk_shard_target;

typedef struct fk_shard {
  const char *folder;
  json_t *summary; /* NULL unless it is intact */
  fk_error damage; /* the first that was noticed, or "" */
  fk_shard_target *targets;
  size_t target_count;
} fk_shard;

/* Takes whatever can be read. */
void fk_shard_load(fk_shard *shard, const char *folder);
/* NULL if it has no file of that target. */
const fk_shard_target *fk_shard_target_of(const fk_shard *shard, const char *name);
/* Reads an input or a finding. It notes damage, and returns whether there is any content. */
bool fk_shard_read(fk_shard *shard, const char *path, fk_bytes *content);
/* The record that goes with a finding, or NULL. */
json_t *fk_shard_record(fk_shard *shard, const char *path);
void fk_shard_free(fk_shard *shard);

#endif
