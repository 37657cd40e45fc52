#include "store/shard.h"
#include "core/result.h"
#include "target/inputs.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <sys/stat.h>

#define SUMMARY "shard.json"
#define TARGET "target-"

enum {
  LARGEST_JSON = 4 * 1024 * 1024,
  MOST_TARGETS = 10000,
  MOST_INPUTS = 1000000,
  MOST_FINDINGS = 10000
};

#define MOST_BYTES (UINT64_C(4) << 30)

bool fk_shard_has_piece(uint64_t number, uint64_t count, size_t piece, size_t pieces) {
  return count <= pieces ? piece % count == number - 1 : piece == (number - 1) % pieces;
}

/* Some stores ignore case, or refuse a name that ends in a dot. */
char *fk_shard_target_path(const char *folder, const char *target) {
  FK_BYTES(path);
  fk_bytes_printf(&path, "%s/" TARGET, folder);
  for (const uint8_t *at = (const uint8_t *)target; *at != '\0'; at++) {
    fk_bytes_printf(&path, islower(*at) || isdigit(*at) || *at == '_' ? "%c" : "-%02x", *at);
  }
  return fk_bytes_take(&path);
}

/* NULL unless that function could have made the path from a target's name. */
static char *target_name(const char *folder, const char *path) {
  FK_BYTES(name);
  for (const char *at = fk_base_name(path) + strlen(TARGET); *at != '\0'; at++) {
    char letter = *at;
    if (letter == '-' && at[1] != '\0' && at[2] != '\0') {
      letter = (char)strtol((char[]){at[1], at[2], '\0'}, NULL, 16);
      at += 2;
    }
    if (!isalnum((uint8_t)letter) && letter != '_' &&
        (name.size == 0 || letter == '\0' || strchr(".+-", letter) == NULL)) {
      return NULL;
    }
    fk_bytes_add(&name, &letter, 1);
  }
  FK_AUTO char *again = fk_shard_target_path(folder, fk_bytes_text(&name));
  return name.size > 0 && fk_equal(again, path) ? fk_bytes_take(&name) : NULL;
}

char *fk_shard_file_name(const char *start, const fk_bytes *content) {
  return fk_format("%s%016" PRIx64, start, fk_hash(fk_bytes_text(content), content->size));
}

static json_t *checksum(const char *text) {
  return json_sprintf("%016" PRIx64, fk_hash(text, strlen(text)));
}

static json_t *summary_checksum(json_t *summary) {
  json_object_del(summary, "checksum");
  FK_AUTO char *text = json_dumps(summary, JSON_COMPACT | JSON_SORT_KEYS);
  return checksum(text != NULL ? text : "");
}

/* A link has neither mode. */
static bool has_mode(const char *path, mode_t mode, uint64_t *size) {
  struct stat status;
  bool has = lstat(path, &status) == 0 && (status.st_mode & S_IFMT) == mode;
  *size = has ? (uint64_t)status.st_size : 0;
  return has;
}

static json_t *names_checksum(const char *folder) {
  FK_STRINGS(targets);
  FK_BYTES(all);
  fk_glob_folder(folder, TARGET "*", &targets);
  for (size_t i = 0; i < targets.count; i++) {
    FK_STRINGS(names);
    if (has_mode(targets.items[i], S_IFDIR, &(uint64_t){0})) {
      fk_list_folder(targets.items[i], &names);
    }
    for (size_t k = 0; k < names.count; k++) {
      fk_bytes_printf(&all, "%s/%s\n", fk_base_name(targets.items[i]), names.items[k]);
    }
  }
  return checksum(fk_bytes_text(&all));
}

bool fk_shard_save(const char *folder, json_t *summary, fk_error *error) {
  FK_AUTO char *path = fk_format("%s/" SUMMARY, folder);
  json_object_set_new(summary, "format", json_integer(1));
  json_object_set_new(summary, "files", names_checksum(folder));
  json_object_set_new(summary, "checksum", summary_checksum(summary));
  return fk_json_save(path, summary, FK_DURABLE, error);
}

static void note_damage(fk_shard *shard, const char *path, const char *problem) {
  if (shard->damage.text[0] == '\0') {
    fk_fail(&shard->damage, "%s %s", fk_path_below(shard->folder, path), problem);
  }
}

static json_t *load_json(fk_shard *shard, const char *path) {
  uint64_t size = 0;
  bool regular = has_mode(path, S_IFREG, &size);
  json_t *json = regular && size <= LARGEST_JSON ? fk_json_load(path, FK_IGNORED) : NULL;
  if (json == NULL) {
    note_damage(shard, path,
                !fk_exists(path)      ? "is missing"
                : !regular            ? "is not a regular file"
                : size > LARGEST_JSON ? "is larger than the limit of 4 MiB"
                                      : "is not JSON of format 1");
  }
  return json;
}

static void load_summary(fk_shard *shard) {
  FK_AUTO char *path = fk_format("%s/" SUMMARY, shard->folder);
  json_auto_t *summary = load_json(shard, path);
  json_auto_t *stated = json_incref(json_object_get(summary, "checksum"));
  json_auto_t *actual = summary_checksum(summary);
  uint64_t number = fk_json_get_count(summary, "shard");
  uint64_t count = fk_json_get_count(summary, "of");
  if (json_equal(stated, actual) && number >= 1 && number <= count && count <= FK_MOST_SHARDS) {
    shard->summary = json_incref(summary);
  } else {
    note_damage(shard, path, "has been changed");
  }
}

void fk_shard_reopen(const char *folder) {
  fk_shard shard = {.folder = folder};
  load_summary(&shard);
  if (shard.summary != NULL) {
    json_object_set_new(shard.summary, "finished", json_false());
    fk_shard_save(folder, shard.summary, FK_IGNORED); /* the run will say why it cannot write */
  }
  fk_shard_free(&shard);
}

/* What is left of the limits, for one kind of file. */
typedef struct allowance {
  const char *start;
  uint64_t files;
  uint64_t bytes;
  const char *excess;
} allowance;

static void list_files(fk_shard *shard, const char *folder, allowance *left, fk_strings *paths) {
  FK_AUTO char *glob = fk_format("%s*[0-9a-f]", left->start);
  FK_STRINGS(all);
  fk_glob_folder(folder, glob, &all);
  for (size_t i = 0; i < all.count; i++) {
    uint64_t size = 0;
    if (!has_mode(all.items[i], S_IFREG, &size)) {
      note_damage(shard, all.items[i], "is not a regular file");
    } else if (size > FK_MAX_INPUT_SIZE) {
      note_damage(shard, all.items[i], "is larger than the limit of 64 MiB");
    } else if (left->files == 0 || size > left->bytes) {
      note_damage(shard, all.items[i], left->excess);
      return;
    } else {
      left->files--;
      left->bytes -= size;
      fk_strings_add(paths, all.items[i]);
    }
  }
}

void fk_shard_load(fk_shard *shard, const char *folder) {
  allowance inputs = {FK_SHARD_INPUT, MOST_INPUTS, MOST_BYTES,
                      "is past the limit of 1,000,000 inputs and 4 GiB"};
  allowance findings = {FK_SHARD_FINDING, MOST_FINDINGS, MOST_BYTES,
                        "is past the limit of 10,000 findings and 4 GiB"};
  FK_STRINGS(paths);
  *shard = (fk_shard){.folder = folder};
  load_summary(shard);
  fk_glob_folder(folder, TARGET "*", &paths);
  for (size_t i = 0; i < paths.count; i++) {
    FK_AUTO char *name = target_name(folder, paths.items[i]);
    if (name == NULL || !has_mode(paths.items[i], S_IFDIR, &(uint64_t){0})) {
      note_damage(shard, paths.items[i], "is not the folder of a target");
    } else if (shard->target_count == MOST_TARGETS) {
      note_damage(shard, paths.items[i], "is past the limit of 10,000 targets");
    } else {
      fk_shard_target *target = FK_APPEND(shard->targets, shard->target_count);
      target->name = fk_copy(name);
      list_files(shard, paths.items[i], &findings, &target->findings);
      list_files(shard, paths.items[i], &inputs, &target->inputs);
    }
  }
  if (fk_json_get_flag(shard->summary, "finished")) {
    json_auto_t *names = names_checksum(folder);
    if (!json_equal(names, json_object_get(shard->summary, "files"))) {
      note_damage(shard, SUMMARY, "was written for other files: one is missing, or was added");
    }
  }
}

const fk_shard_target *fk_shard_target_of(const fk_shard *shard, const char *name) {
  for (size_t i = 0; i < shard->target_count; i++) {
    if (fk_equal(shard->targets[i].name, name)) {
      return &shard->targets[i];
    }
  }
  return NULL;
}

bool fk_shard_read(fk_shard *shard, const char *path, fk_bytes *content) {
  bool read = fk_input_read(path, content, FK_IGNORED);
  FK_AUTO char *hash = fk_shard_file_name("-", content);
  if (!read || !fk_starts_with(strchr(fk_base_name(path), '-'), hash)) {
    note_damage(shard, path, read ? "does not match the hash in its name" : "cannot be read");
  }
  return read;
}

json_t *fk_shard_record(fk_shard *shard, const char *path) {
  FK_AUTO char *record = fk_format("%s.json", path);
  return fk_exists(record) ? load_json(shard, record) : NULL;
}

void fk_shard_free(fk_shard *shard) {
  for (size_t i = 0; i < shard->target_count; i++) {
    free(shard->targets[i].name);
    fk_strings_free(&shard->targets[i].inputs);
    fk_strings_free(&shard->targets[i].findings);
  }
  free(shard->targets);
  json_decref(shard->summary);
}
