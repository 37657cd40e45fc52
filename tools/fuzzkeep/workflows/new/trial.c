#include "workflows/new/trial.h"
#include "core/words.h"
#include "os/files.h"
#include "support/read.h"
#include "survey/protocol.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
  QUIET_OUTPUT = 500, /* libFuzzer's own */
  MOST_FOUND = 400,
  LONGEST_LEAP = 50, /* more new edges from a made-up input are work that any input would cause */
  MOST_COSTLY = 12,
  MOST_FATAL = 2, /* what crashes on more files is likelier to misuse the library */
  LARGEST_FOUND = 16 * 1024,
  LARGEST_LOG = 256 * 1024 * 1024
};

void fk_pack_add(fk_pack *pack, const void *data, size_t size) {
  fk_bytes_add(&pack->bytes, &(fk_trial_entry){.size = (uint32_t)size}, sizeof(fk_trial_entry));
  fk_bytes_add(&pack->bytes, data, size);
  pack->count++;
}

void fk_pack_add_all(fk_pack *pack, const fk_pack *more) {
  fk_bytes_add(&pack->bytes, fk_bytes_text(&more->bytes), more->bytes.size);
  pack->count += more->count;
}

void fk_trial_free(fk_trial *trial) {
  fk_bytes_free(&trial->found.bytes);
  fk_bytes_free(&trial->failing.bytes);
  fk_edges_free(&trial->noise);
  fk_samples_free(&trial->samples);
  fk_strings_free(&trial->fatal);
}

void fk_trial_reset(fk_trial *trial) {
  fk_trial_free(trial);
  *trial = (fk_trial){trial->number, .known = trial->known, .code_size = trial->code_size};
}

void fk_refuse(fk_trial *trial, fk_grade grade, const char *format, ...) {
  FK_BYTES(why);
  FK_ADD_FORMATTED(&why, format);
  trial->grade = grade;
  snprintf(trial->why, sizeof trial->why, "%s", why.data);
}

static void read_file_of(const fk_rig *rig, const fk_trial *trial, const char *ending,
                         fk_bytes *content) {
  FK_AUTO char *path = fk_format("%s/%zu.%s", rig->folder, trial->number, ending);
  fk_read_file(path, LARGEST_LOG, content, FK_IGNORED);
  fk_remove(path);
}

/* Returns the input, or NULL at the end. */
static const char *next_entry(const fk_bytes *log, size_t *at, fk_trial_entry *entry) {
  if (log->size - *at < sizeof *entry) {
    return NULL;
  }
  memcpy(entry, log->data + *at, sizeof *entry);
  const char *input = log->data + *at + sizeof *entry;
  *at += sizeof *entry + entry->size + (size_t)entry->listed * sizeof(uint64_t);
  return *at <= log->size ? input : NULL;
}

/* The caller frees it. */
static char *describe_input(const fk_rig *rig, const fk_pack *given, size_t number) {
  const fk_repository *repository = rig->repository;
  return number == 0                           ? fk_copy("the empty input")
         : number < FK_FIRST_GIVEN + FK_NOISES ? fk_copy("arbitrary bytes")
         : number < FK_FIRST_GIVEN + given->count
             ? fk_copy(
                   fk_path_below(repository->source,
                                 repository->samples.items[number - FK_FIRST_GIVEN - FK_NOISES]))
             : fk_copy("a generated input");
}

bool fk_is_withheld(const fk_rig *rig, const char *sample) {
  return fk_strings_has(&rig->costly, sample) || fk_strings_has(&rig->crashed.fatal, sample);
}

static void note_edges(const fk_rig *rig, fk_trial *trial, const fk_trial_entry *entry,
                       const char *input) {
  size_t first = FK_FIRST_GIVEN + FK_NOISES;
  uint64_t *edges = fk_alloc(((size_t)entry->listed + 1) * sizeof *edges);
  memcpy(edges, input + entry->size, entry->listed * sizeof *edges);
  if (entry->number < first) {
    fk_edges_add(&trial->noise, edges, entry->listed);
  } else if (entry->number - first < rig->repository->samples.count) {
    fk_sample *sample =
        fk_samples_add(&trial->samples, rig->repository->samples.items[entry->number - first]);
    sample->size = entry->size;
    sample->usable = entry->leaked == 0 && !fk_is_withheld(rig, sample->path);
    fk_strings_add_many(&trial->fatal,
                        entry->leaked > 0 && trial->fatal.count == 0 ? sample->path : NULL, NULL);
    fk_edges_add(&sample->edges, edges, entry->listed);
  }
  free(edges);
}

static void read_log(const fk_rig *rig, const fk_pack *given, fk_trial *trial) {
  size_t generated = FK_FIRST_GIVEN + given->count;
  size_t searched = generated + trial->known->count;
  size_t counts[2] = {0}; /* of the inputs with new edges that do not leak, and that do */
  fk_trial_entry entry;
  fk_trial_entry deepest = {0};
  fk_trial_entry leak = {0};
  size_t noise_depth = 0;
  const char *input = NULL;
  FK_BYTES(log);
  read_file_of(rig, trial, "log", &log);
  for (size_t at = 0; (input = next_entry(&log, &at, &entry)) != NULL;) {
    trial->edges += entry.new_edges;
    bool is_sample = entry.number >= FK_FIRST_GIVEN + FK_NOISES && entry.number < generated;
    trial->reach += FK_MIN(entry.new_edges, is_sample ? UINT32_MAX : LONGEST_LEAP) *
                    (entry.number < FK_FIRST_GIVEN               ? 0
                     : entry.number < FK_FIRST_GIVEN + FK_NOISES ? 0.25
                                                                 : 1);
    trial->given_reach = entry.number < searched ? trial->reach : trial->given_reach;
    trial->leaked += entry.number < searched ? entry.leaked : 0;
    counts[entry.leaked > 0] += entry.new_edges > 0;
    deepest = entry.number < generated && entry.edges > deepest.edges ? entry : deepest;
    noise_depth = entry.number < FK_FIRST_GIVEN + FK_NOISES ? deepest.edges : noise_depth;
    if (entry.leaked > 0 && leak.leaked == 0) {
      leak = entry;
      fk_pack_add(&trial->failing, input, entry.size);
    }
    if (entry.number >= generated && entry.new_edges > 0 && entry.size <= LARGEST_FOUND &&
        trial->found.count < MOST_FOUND) {
      fk_pack_add(&trial->found, input, entry.size);
    }
    if (entry.listed > 0) {
      note_edges(rig, trial, &entry, input);
    }
  }
  /* If a valid file leaves nothing behind, the draft frees what it gets. */
  bool has_valid_file = deepest.edges > 2 * noise_depth;
  trial->grade =
      leak.leaked == 0 ? FK_PASSES
      : deepest.leaked > 0 || (!has_valid_file && (leak.number == 0 || 2 * counts[1] > counts[0]))
          ? FK_LEAKS
          : FK_FAILS_LATER;
  FK_AUTO char *where = describe_input(rig, given, leak.number);
  snprintf(trial->why, sizeof trial->why, "%s%s", leak.leaked > 0 ? "leaks on " : "",
           leak.leaked > 0 ? where : "");
}

/* The caller frees it. */
static char *describe_failure(const char *output) {
  const char *summary = strstr(output, "SUMMARY: AddressSanitizer: ");
  const char *kind = summary != NULL ? summary + strlen("SUMMARY: AddressSanitizer: ") : NULL;
  return kind != NULL                             ? fk_copy_n(kind, strcspn(kind, " \n"))
         : fk_contains(output, FK_TOO_SLOW)       ? fk_copy("timeout")
         : fk_contains(output, "out-of-memory")   ? fk_copy("out-of-memory")
         : fk_contains(output, "target exited")   ? fk_copy("exit")
         : fk_contains(output, "const input")     ? fk_copy("it changes its input")
         : fk_contains(output, "deadly signal")   ? fk_copy("abort")
         : fk_contains(output, FK_FORBIDDEN_CALL) ? NULL
                                                  : fk_copy("its process ended");
}

void fk_grade_trial(fk_rig *rig, const fk_pack *given, const char *complaint, fk_trial *trial) {
  FK_BYTES(last);
  FK_BYTES(output);
  fk_trial_entry entry;
  read_log(rig, given, trial);
  read_file_of(rig, trial, "last", &last);
  read_file_of(rig, trial, "out", &output);
  const char *input = next_entry(&last, &(size_t){0}, &entry);
  trial->prints = output.size > QUIET_OUTPUT;
  if (input == NULL && trial->edges == 0) {
    fk_refuse(trial, FK_UNBUILT, "did not start%s%s", complaint != NULL ? ": " : "",
              complaint != NULL ? complaint : "");
  }
  if (input == NULL) {
    return;
  }
  if (fk_contains(fk_bytes_text(&output), FK_OPENS_INPUT)) {
    fk_refuse(trial, FK_DANGEROUS, "was stopped, because it opens the file that its input names");
    trial->opens_input = true;
    return;
  }
  FK_AUTO char *kind = describe_failure(fk_bytes_text(&output));
  FK_AUTO char *where = describe_input(rig, given, entry.number);
  if (kind == NULL) {
    fk_refuse(trial, FK_DANGEROUS,
              "was stopped, because it would change a file, run a command or use the network");
    return;
  }
  bool is_limit =
      fk_is_one_of(kind, "timeout out-of-memory") && entry.number >= FK_FIRST_GIVEN + FK_NOISES;
  bool later = entry.number >= FK_FIRST_GIVEN + given->count || is_limit;
  size_t sample = entry.number - FK_FIRST_GIVEN - FK_NOISES;
  if (is_limit && sample + FK_NOISES < given->count && rig->costly.count < MOST_COSTLY) {
    fk_strings_add_once(&rig->costly, rig->repository->samples.items[sample]);
    fk_trial_reset(trial);
    return;
  }
  if (is_limit && given != &rig->all &&
      entry.number >= FK_FIRST_GIVEN + given->count + trial->known->count) {
    return; /* a short search meets such an input by chance, whatever the draft */
  }
  if (!later || trial->grade >= FK_FAILS_LATER) {
    trial->grade = later                                       ? FK_FAILS_LATER
                   : entry.number < FK_FIRST_GIVEN + FK_NOISES ? FK_UNUSABLE
                                                               : FK_CRASHES;
    snprintf(trial->why, sizeof trial->why, "fails on %s (%s)", where, kind);
    snprintf(trial->failure, sizeof trial->failure, "%s", kind);
  }
  if (later) {
    fk_pack_add(&trial->failing, input, entry.size);
  }
  fk_trial *crashed = &rig->crashed;
  if (trial->grade == FK_CRASHES && given == &rig->all && crashed->fatal.count < MOST_FATAL) {
    if (crashed->fatal.count == 0) {
      memcpy(crashed->why, trial->why, sizeof trial->why);
      memcpy(crashed->failure, trial->failure, sizeof trial->failure);
    }
    if (fk_strings_add_once(&crashed->fatal, rig->repository->samples.items[sample])) {
      fk_trial_reset(trial);
    }
  }
}
