#include "workflows/new/trial.h"
#include "core/words.h"
#include "os/files.h"
#include "support/read.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
  QUIET_OUTPUT = 500, /* libFuzzer's own, in each process */
  MOST_FOUND = 400,
  LONGEST_LEAP = 50, /* more new edges from a made-up input are work that any input would cause */
  MOST_FATAL = 2,
  MOST_COSTLY = 24,
  UNPASSED_SHARE = 4, /* of the edges that inputs pass through, one in so many */
  FIRST_SAMPLE = FK_FIRST_GIVEN + FK_NOISES,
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
  fk_bytes_free(&trial->strings.bytes);
  fk_edges_free(&trial->noise);
  fk_samples_free(&trial->samples);
  fk_strings_free(&trial->fatal);
  fk_strings_free(&trial->costly);
}

void fk_trial_reset(fk_trial *trial) {
  fk_trial_free(trial);
  *trial = (fk_trial){trial->number,      trial->known,       trial->shown,
                      trial->passes_null, trial->is_one_call, .code_size = trial->code_size};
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

const char *fk_next_entry(const fk_bytes *log, size_t *at, fk_trial_entry *entry) {
  if (log->size - *at < sizeof *entry) {
    return NULL;
  }
  memcpy(entry, log->data + *at, sizeof *entry);
  const char *input = log->data + *at + sizeof *entry;
  *at += sizeof *entry + entry->size + (size_t)entry->listed * sizeof(uint64_t);
  return *at <= log->size ? input : NULL;
}

/* An input on which the draft crashed, and the edges that none had passed through by then. */
typedef struct crash {
  fk_trial_entry entry;
  const char *input;
} crash;

/* A trial's log, while it is read. */
typedef struct reading {
  fk_rig *rig;
  fk_trial *trial;
  bool thorough;
  size_t generated; /* the number of the first input that is neither noise nor a sample */
  size_t searched;
  fk_edges passed;        /* the edges of the inputs that did not crash */
  fk_trial_entry deepest; /* of these, the one with the most that is not generated */
  size_t noise_depth;     /* the most that noise took, also if it crashed */
  crash *crashes;
  size_t crash_count;
  bool is_cut_short; /* by costly samples, which the next trial will not get */
} reading;

/* NULL if that input is no sample. */
static const char *sample_of(const reading *self, size_t number) {
  return number >= FIRST_SAMPLE && number < self->generated
             ? self->rig->repository->samples.items[number - FIRST_SAMPLE]
             : NULL;
}

static bool is_string(const reading *self, size_t number) {
  return number >= self->generated && number < self->generated + self->trial->shown;
}

static const char *describe_input(const reading *self, size_t number) {
  return number == 0             ? "the empty input"
         : number < FIRST_SAMPLE ? "arbitrary bytes"
         : number < self->generated
             ? fk_path_below(self->rig->repository->source, sample_of(self, number))
         : is_string(self, number) ? "a string of your sources"
                                   : "a generated input";
}

static void add_listed(fk_edges *edges, const fk_trial_entry *entry, const char *input) {
  uint64_t *aligned = fk_alloc(((size_t)entry->listed + 1) * sizeof *aligned);
  memcpy(aligned, input + entry->size, entry->listed * sizeof *aligned);
  fk_edges_add(edges, aligned, entry->listed);
  free(aligned);
}

/* Returns how many of an input's edges are new, and adds them. */
static size_t count_edges(reading *self, const fk_trial_entry *entry, const char *input) {
  size_t number = entry->number;
  size_t before = self->passed.count;
  add_listed(&self->passed, entry, input);
  size_t count = self->passed.count - before;
  double reach = (double)FK_MIN(count, sample_of(self, number) ? SIZE_MAX : (size_t)LONGEST_LEAP) *
                 (number < FK_FIRST_GIVEN ? 0
                  : number < FIRST_SAMPLE ? 0.25
                                          : 1);
  self->trial->reach += reach;
  self->trial->given_reach += number < self->searched ? reach : 0;
  return count;
}

static void note_fatal(const reading *self, const fk_trial_entry *entry, const char *input) {
  size_t number = entry->number;
  if (is_string(self, number) && !self->trial->fails_on_string) {
    fk_pack_add(&self->trial->strings, input, entry->size);
    self->trial->fails_on_string = true;
  }
  if (self->trial->fatal.count < MOST_FATAL) {
    fk_strings_add_many(&self->trial->fatal, sample_of(self, number), NULL);
  }
}

static void note_pass(reading *self, const fk_trial_entry *entry, const char *input) {
  fk_trial *trial = self->trial;
  const char *path = sample_of(self, entry->number);
  size_t count = count_edges(self, entry, input);
  if (is_string(self, entry->number) && count > 0 && entry->leaked == 0) {
    fk_pack_add(&trial->strings, input, entry->size);
    trial->edges_of_strings += count;
  }
  trial->leaked += entry->number < self->searched ? entry->leaked : 0;
  if (entry->number < FIRST_SAMPLE) {
    add_listed(&trial->noise, entry, input);
  } else if (path != NULL && self->thorough) {
    fk_sample *sample = fk_samples_add(&trial->samples, path);
    sample->size = entry->size;
    sample->usable = entry->leaked == 0 && !fk_strings_has(&self->rig->costly, path);
    add_listed(&sample->edges, entry, input);
  } else if (path == NULL && entry->new_edges > 0 && entry->size <= LARGEST_FOUND &&
             trial->found.count < MOST_FOUND) {
    fk_pack_add(&trial->found, input, entry->size);
  }
}

/* Whether one that passes gets so many times as far as noise. */
static bool has_valid_input(const reading *self, double factor) {
  return self->deepest.edges > factor * (double)self->noise_depth;
}

/* Grades the trial as if nothing had crashed. */
static void read_log(reading *self, const fk_bytes *log) {
  fk_trial *trial = self->trial;
  size_t counts[2] = {0}; /* of the inputs with new edges that do not leak, and that do */
  fk_trial_entry entry;
  fk_trial_entry leak = {0};
  size_t loops = 0;
  size_t unended = 0;
  const char *input = NULL;
  for (size_t at = 0; (input = fk_next_entry(log, &at, &entry)) != NULL;) {
    self->noise_depth = FK_MAX(self->noise_depth, entry.number < FIRST_SAMPLE ? entry.edges : 0);
    if (entry.crash[0] != '\0') {
      *FK_APPEND(self->crashes, self->crash_count) = (crash){entry, input};
    } else if (entry.number == FK_BLANK) {
      add_listed(&self->passed, &entry, input);
    }
  }
  for (size_t at = 0; (input = fk_next_entry(log, &at, &entry)) != NULL;) {
    if (entry.crash[0] != '\0' || entry.number == FK_BLANK) {
      continue;
    }
    note_pass(self, &entry, input);
    counts[entry.leaked > 0] += entry.new_edges > 0;
    loops += entry.loops;
    unended += entry.is_unended;
    if (entry.number < self->generated + trial->shown && entry.edges > self->deepest.edges) {
      self->deepest = entry;
    }
    if (entry.leaked > 0 && leak.leaked == 0) {
      leak = entry;
      fk_pack_add(&trial->failing, input, entry.size);
    }
    if (entry.leaked > 0 && trial->fatal.count == 0) {
      note_fatal(self, &entry, input);
    }
  }
  trial->unended = (double)unended / (double)(loops + 1);
  trial->grade = FK_PASSES;
  if (leak.leaked > 0) { /* if a valid input leaves nothing behind, the draft frees what it gets */
    bool is_common = !has_valid_input(self, 2) && (leak.number == 0 || 2 * counts[1] > counts[0]);
    fk_refuse(trial, self->deepest.leaked > 0 || is_common ? FK_LEAKS : FK_FINDS, "leaks on %s",
              describe_input(self, leak.number));
  }
}

/* A draft that breaks a rule of the library crashes wherever an input comes so far. A bug of the
 * library lies on or beside a way that other inputs pass. One that gives up on invalid input
 * does so early, however often. */
static fk_grade grade_crash(reading *self, const crash *found, size_t passed) {
  const fk_trial_entry *entry = &found->entry;
  const char *sample = sample_of(self, entry->number);
  bool is_limit = fk_is_one_of(entry->crash, FK_TOO_SLOW " " FK_TOO_LARGE);
  size_t unpassed = count_edges(self, entry, found->input);
  if (is_limit && sample != NULL && (!entry->is_last || self->rig->costly.count < MOST_COSTLY)) {
    fk_strings_add_once(&self->rig->costly, sample);
    self->is_cut_short = entry->is_last;
    return FK_PASSES;
  }
  if (is_limit && entry->number >= self->searched && !self->thorough) {
    return FK_PASSES; /* a short search meets such an input by chance, whatever the draft */
  }
  note_fatal(self, entry, found->input);
  if (entry->number >= self->generated && self->trial->failing.count == 0) {
    fk_pack_add(&self->trial->failing, found->input, entry->size);
  }
  bool passes_noise = self->crashes[0].entry.number >= FIRST_SAMPLE;
  bool is_refusal = entry->number > 0 && fk_gives_up(entry->crash) && self->trial->is_one_call &&
                    has_valid_input(self, 1.5) && entry->edges < self->deepest.edges;
  bool is_made_up =
      entry->number >= self->searched || (entry->number >= self->generated && !entry->is_hopeless);
  bool is_ours = fk_equal(entry->crash, FK_OVERFLOWS_GUESS) ||
                 (self->trial->passes_null && fk_is_one_of(entry->crash, "null-deref wild-*"));
  fk_grade finding = is_ours ? FK_UNUSABLE : FK_FINDS;
  return is_made_up || is_refusal             ? finding
         : entry->is_hopeless || is_limit     ? (passes_noise ? FK_CRASHES : FK_UNUSABLE)
         : UNPASSED_SHARE * unpassed < passed ? finding
         : sample != NULL                     ? FK_CRASHES
                                              : FK_UNUSABLE;
}

static void grade_crashes(reading *self) {
  fk_trial *trial = self->trial;
  size_t passed = self->passed.count;
  for (const crash *each = self->crashes; each < self->crashes + self->crash_count; each++) {
    const char *kind = each->entry.crash;
    fk_grade grade = grade_crash(self, each, passed);
    trial->opens_input = fk_equal(kind, FK_OPENS_INPUT);
    if (trial->opens_input || fk_equal(kind, FK_FORBIDDEN_CALL)) {
      fk_refuse(trial, FK_DANGEROUS, "was stopped, because it %s",
                trial->opens_input ? "opens the file that its input names"
                                   : "would change a file, run a command or use the network");
    } else if (grade < trial->grade ||
               (grade == FK_FINDS && trial->grade == FK_FINDS && trial->failure[0] == '\0')) {
      fk_refuse(trial, grade, "fails on %s (%s)", describe_input(self, each->entry.number), kind);
      snprintf(trial->failure, sizeof trial->failure, "%s", kind);
    }
  }
}

void fk_grade_trial(fk_rig *rig, const fk_pack *given, const char *complaint, fk_trial *trial) {
  size_t generated = FK_FIRST_GIVEN + given->count;
  reading self = {.rig = rig,
                  .trial = trial,
                  .thorough = given == &rig->all,
                  .generated = generated,
                  .searched = generated + trial->known->count};
  FK_BYTES(log);
  FK_BYTES(output);
  read_file_of(rig, trial, "log", &log);
  read_file_of(rig, trial, "out", &output);
  read_log(&self, &log);
  trial->prints = output.size > QUIET_OUTPUT * (self.crash_count + 1);
  grade_crashes(&self);
  trial->edges = self.passed.count;
  fk_strings_add_all(&trial->costly, &rig->costly);
  if (log.size == 0) {
    fk_refuse(trial, FK_UNBUILT, "did not start%s%s", complaint != NULL ? ": " : "",
              complaint != NULL ? complaint : "");
  }
  if (self.is_cut_short) {
    fk_trial_reset(trial);
  }
  fk_edges_free(&self.passed);
  free(self.crashes);
}
