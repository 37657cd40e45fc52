#include "run/guide.h"
#include "run/signals.h"
#include "target/inputs.h"

#include <stdlib.h>
#include <string.h>

enum {
  FIRST_CONTEXTS = 4, /* of an input; coming back to it would cost a run too */
  LAST_PASS = 15,
  ALL_PASSES = UINT8_MAX, /* each call of the input is done */
  FIRST_TALLIES = 1024
};

/* What is counted for a hash. */
typedef enum tally_of {
  IS_ADDED = 1, /* of a path */
  IS_SEEN,      /* these three of a context */
  IS_HARMED,
  CONTEXT_TRIES, /* since one took a new edge */
  SITE_TRIES,
  CALLS_DONE /* of a context in an input */
} tally_of;

struct fk_tally {
  uint64_t key; /* 0 if it is free */
  uint32_t count;
};

static fk_tally *find_tally(const fk_guide *guide, uint64_t key) {
  size_t at = key % guide->tally_room;
  while (guide->tallies[at].key != 0 && guide->tallies[at].key != key) {
    at = (at + 1) % guide->tally_room;
  }
  return &guide->tallies[at];
}

static uint64_t key_of(tally_of what, uint64_t hash) {
  uint64_t state = hash + what;
  return fk_random(&state) | 1;
}

/* The pointer holds until the next call. */
static uint32_t *tally(fk_guide *guide, tally_of what, uint64_t hash) {
  if (2 * guide->tally_count >= guide->tally_room) {
    fk_tally *old = guide->tallies;
    size_t old_room = guide->tally_room;
    guide->tally_room = 2 * old_room + FIRST_TALLIES + 1;
    guide->tallies = fk_alloc(guide->tally_room * sizeof *old);
    for (size_t i = 0; i < old_room; i++) {
      if (old[i].key != 0) {
        *find_tally(guide, old[i].key) = old[i];
      }
    }
    free(old);
  }
  fk_tally *found = find_tally(guide, key_of(what, hash));
  guide->tally_count += found->key == 0;
  found->key = key_of(what, hash);
  return &found->count;
}

static uint32_t read_tally(const fk_guide *guide, tally_of what, uint64_t hash) {
  return find_tally(guide, key_of(what, hash))->count;
}

/* Returns whether it was not set. */
static bool set_tally(fk_guide *guide, tally_of what, uint64_t hash) {
  uint32_t *flag = tally(guide, what, hash);
  bool was_clear = *flag == 0;
  *flag = 1;
  return was_clear;
}

void fk_guide_add(fk_guide *guide, const char *path) {
  if (set_tally(guide, IS_ADDED, fk_hash(path, strlen(path)))) {
    fk_strings_add(&guide->paths, path);
    guide->passes = fk_resize(guide->passes, guide->paths.capacity, 1);
    guide->passes[guide->paths.count - 1] = 0;
  }
}

void fk_guide_add_seeds(fk_guide *guide, const fk_target *target) {
  FK_STRINGS(tests);
  fk_guide_add(guide, "");
  fk_input_tests(target, &tests);
  for (size_t i = 0; i < tests.count; i++) {
    FK_AUTO char *path = fk_target_input_path(target, tests.items[i]);
    if (fk_regression_prefix(path) == NULL) {
      fk_guide_add(guide, path);
    }
  }
}

/* One pass over one input. */
typedef struct visit {
  fk_guide *guide;
  fk_runner *runner;
  uint64_t end_runs;
  uint64_t end_ms;
  unsigned pass;
  size_t calls; /* that it has harmed */
  bool cut_short;
  bool left_calls;
} visit;

static bool is_over(const visit *self) {
  return self->runner->sweep.runs >= self->end_runs || fk_now_ms() >= self->end_ms;
}

static bool has_tries(const visit *self, const fk_context *context) {
  uint32_t tries = read_tally(self->guide, CONTEXT_TRIES, context->hash);
  return self->pass > 0 ? tries < 1U << 2 * (self->pass - 1)
                        : read_tally(self->guide, SITE_TRIES, context->site) == 0 ||
                              (tries == 0 && self->calls < FIRST_CONTEXTS);
}

/* It leaves some of the context's tries to other inputs. */
static fk_input_status visit_context(visit *self, const fk_context *context, uint64_t input_hash) {
  fk_guide *guide = self->guide;
  const fk_injection_page *page = self->runner->sweep.page;
  uint64_t in_input = input_hash ^ context->hash;
  uint32_t done = read_tally(guide, CALLS_DONE, in_input);
  uint32_t end = FK_MIN(context->calls, done + (1U << self->pass));
  for (; done < end && has_tries(self, context) && !(self->cut_short = is_over(self)); done++) {
    uint32_t edges = page->edges;
    guide->harmed_contexts += set_tally(guide, IS_HARMED, context->hash);
    guide->harmed_calls++;
    self->calls++;
    fk_input_status status = fk_harm_call(self->runner, &guide->input, context, done);
    if (status != FK_INPUT_PASSED) { /* the call is tried again once that failure is known */
      return status;
    }
    uint32_t tries = page->edges > edges ? 0 : read_tally(guide, CONTEXT_TRIES, context->hash) + 1;
    *tally(guide, CONTEXT_TRIES, context->hash) = tries;
    *tally(guide, SITE_TRIES, context->site) = tries;
    *tally(guide, CALLS_DONE, in_input) = done + 1;
  }
  self->left_calls = self->left_calls || done < context->calls;
  return FK_INPUT_PASSED;
}

static fk_input_status visit_input(visit *self, uint8_t *passes) {
  static fk_contexts contexts;
  fk_guide *guide = self->guide;
  fk_bytes_set(&guide->input, "", 0);
  if (guide->path[0] != '\0' && !fk_input_read(guide->path, &guide->input, FK_IGNORED)) {
    *passes = ALL_PASSES; /* it has left the cache, or its own case reports that */
    return FK_INPUT_PASSED;
  }
  fk_input_status status = fk_list_contexts(self->runner, &guide->input, &contexts);
  if (status != FK_INPUT_PASSED) {
    *passes = status == FK_INPUT_FAILED ? ALL_PASSES : *passes;
    return status == FK_INPUT_FAILED && !fk_sweep_wants(self->runner) ? FK_INPUT_PASSED : status;
  }
  uint64_t input_hash = fk_hash(guide->input.data, guide->input.size);
  guide->overflowed = guide->overflowed || contexts.overflowed;
  guide->has_threads = guide->has_threads || contexts.has_threads;
  for (size_t i = 0; i < contexts.count; i++) {
    guide->contexts += set_tally(guide, IS_SEEN, contexts.items[i].hash);
    guide->kinds |= contexts.items[i].kind;
  }
  for (size_t i = 0; i < contexts.count && status == FK_INPUT_PASSED && !self->cut_short; i++) {
    status = visit_context(self, &contexts.items[i], input_hash);
  }
  if (status == FK_INPUT_PASSED && !self->cut_short) {
    *passes = self->left_calls ? (uint8_t)(*passes + (*passes < ALL_PASSES - 1)) : ALL_PASSES;
  }
  return status;
}

static uint8_t *fewest_passes(const fk_guide *guide) {
  uint8_t *fewest = guide->passes;
  for (size_t i = 1; i < guide->paths.count; i++) {
    fewest = guide->passes[i] < *fewest ? &guide->passes[i] : fewest;
  }
  return fewest;
}

bool fk_guide_is_done(const fk_guide *guide) {
  return guide->paths.count == 0 || *fewest_passes(guide) == ALL_PASSES;
}

fk_input_status fk_guide_run(fk_guide *guide, fk_runner *runner, uint64_t end_runs,
                             uint64_t end_ms) {
  fk_input_status status = FK_INPUT_PASSED;
  while (status == FK_INPUT_PASSED && !fk_guide_is_done(guide)) {
    uint8_t *passes = fewest_passes(guide);
    visit self = {guide, runner, end_runs, end_ms, .pass = FK_MIN(*passes, (unsigned)LAST_PASS)};
    if (is_over(&self)) {
      break;
    }
    guide->path = guide->paths.items[passes - guide->passes];
    status = visit_input(&self, passes);
  }
  return status;
}

void fk_guide_limits(const fk_guide *guide, unsigned kinds, fk_strings *limits) {
  size_t unvisited = 0;
  size_t unfinished = 0;
  for (size_t i = 0; i < guide->paths.count; i++) {
    unvisited += guide->passes[i] == 0;
    unfinished += guide->passes[i] != ALL_PASSES;
  }
  for (unsigned kind = 1; kind <= kinds; kind <<= 1) {
    if ((kinds & kind & ~guide->kinds) != 0) {
      fk_strings_printf(limits,
                        "INJECT %s made nothing fail, because the code under test made no such "
                        "call; those in the harness's own sources do not count",
                        fk_inject_name(kind));
    }
  }
  if (unvisited > 0) {
    fk_strings_printf(limits, "INJECT had no time for %zu of %zu inputs", unvisited,
                      guide->paths.count);
  }
  if (unfinished > unvisited) {
    fk_strings_printf(limits, "INJECT made only some of the calls fail in %zu of %zu inputs",
                      unfinished - unvisited, guide->paths.count);
  }
  if (guide->has_threads) {
    fk_strings_add(limits, "INJECT made no call fail on other threads than the harness's own");
  }
  if (guide->overflowed) {
    fk_strings_printf(limits, "INJECT left out the calling contexts of an input past its first %d",
                      FK_MOST_CONTEXTS);
  }
}

void fk_guide_free(fk_guide *guide) {
  fk_strings_free(&guide->paths);
  fk_bytes_free(&guide->input);
  free(guide->passes);
  free(guide->tallies);
  *guide = (fk_guide){0};
}
