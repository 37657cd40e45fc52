#include "workflows/new/improve.h"
#include "run/signals.h"
#include "workflows/new/round.h"

#include <stdlib.h>

enum {
  SEARCH_MS = 60000,
  RIVALRY_MS = 90000, /* from the start; then only the best is confirmed, and none repaired */
  REPAIR_MS = 8000,   /* after a thorough trial has failed */
  MOST_ROUNDS = 24,   /* drafts that all fail may take turns for ever */
  MOST_REPAIRS = 3,
  MOST_RIVALS = 4,
  MOST_CRASHING = 6,     /* calls of the best that get a thorough trial */
  CODE_AN_EDGE = 2000,   /* bytes; with more, a draft takes under a twentieth of its edges */
  GIVING_WAY_FACTOR = 10 /* by which what gives way to a parser may be larger than that */
};

static double hope_of(const fk_climber *self) {
  fk_candidate dream = *self->candidate;
  dream.trial.grade = FK_PASSES;
  dream.trial.reach = self->hope;
  return (fk_worth(&dream) + fk_worth(self->candidate)) / 2;
}

static int most_hopeful_first(const void *a, const void *b) {
  const fk_climber *one = a;
  const fk_climber *other = b;
  return hope_of(one) != hope_of(other) ? (hope_of(one) < hope_of(other) ? 1 : -1)
                                        : (one->candidate < other->candidate ? -1 : 1);
}

/* A function that only stores the input reaches nothing until it has a second step. So in the first
 * rounds, some get their turn by their promise. */
static size_t choose_climbers(fk_contest *self, fk_climber **chosen) {
  static const uint8_t by_hope[] = {10, 7, 5, 4, 3, 3, 2};
  static const uint8_t by_promise[] = {8, 4, 2, 1, 0, 0, 0};
  size_t round = FK_MIN(self->rounds - 1, sizeof by_hope - 1);
  size_t count = 0;
  qsort(self->climbers, self->count, sizeof *self->climbers, most_hopeful_first);
  fk_climber *each = self->climbers;
  for (; each < self->climbers + self->count && count < by_hope[round]; each++) {
    if (!each->settled && (self->rounds < 3 || self->count <= by_hope[0] + 2U ||
                           4 * hope_of(each) >= hope_of(self->climbers))) {
      chosen[count++] = each;
    }
  }
  size_t end = count + by_promise[round];
  for (fk_candidate *next = self->candidates->items;
       next < self->candidates->items + self->candidates->count; next++) {
    for (fk_climber *other = self->climbers; other < self->climbers + self->count && count < end;
         other++) {
      bool is_chosen = false;
      for (size_t i = 0; i < count; i++) {
        is_chosen = is_chosen || chosen[i] == other;
      }
      if (other->candidate == next && !other->settled && !is_chosen) {
        chosen[count++] = other;
      }
    }
  }
  return count;
}

static void climb(fk_contest *self, uint64_t deadline_ms) {
  fk_climber *chosen[FK_MOST_CLIMBERS];
  for (size_t count = 0; fk_rig_works(&self->candidates->rig) && fk_now_ms() < deadline_ms &&
                         self->rounds < MOST_ROUNDS &&
                         (count = choose_climbers(self, chosen)) > 0;) {
    for (size_t i = 0; i < count; i++) {
      fk_propose(self, chosen[i], FK_MAX(self->quota / count, 3));
    }
    fk_run_round(self, false);
  }
}

/* A draft that passes by ignoring the input has mended nothing, and would hide the crash. */
static void restore_displaced(fk_contest *self) {
  for (fk_climber *each = self->climbers; each < self->climbers + self->count; each++) {
    fk_candidate *candidate = each->candidate;
    if (each->displaced.count > 0 && candidate->trial.grade == FK_PASSES &&
        candidate->trial.reach == 0) {
      json_decref(candidate->outline.choices);
      candidate->outline = each->displaced.items[0].outline;
      json_incref(candidate->outline.choices);
      fk_propose(self, each, 0);
    }
  }
  fk_run_round(self, false);
}

/* The input on which it has failed is now a known one. */
static void repair(fk_contest *self, fk_climber *owner) {
  uint64_t end_ms = fk_now_ms() + REPAIR_MS;
  fk_outline *outline = &owner->candidate->outline;
  FK_AUTO char *why = fk_copy(owner->candidate->trial.why);
  const fk_function *last = outline->steps[outline->count - 1];
  size_t rounds = 0;
  if (last != outline->entry) {
    fk_note_dropped(owner->candidate, last->name, why);
  }
  json_object_clear(owner->losses);
  do {
    rounds++;
    owner->confirmed = true; /* until a round changes it */
    fk_propose(self, owner, FK_LEAST_DRAFTS);
    fk_run_round(self, false);
  } while (fk_rig_works(&self->candidates->rig) && !owner->confirmed &&
           owner->candidate->trial.grade != FK_PASSES && fk_now_ms() < end_ms);
  /* It takes many inputs to fail, so a short trial cannot tell which step is to blame. */
  if (rounds == 1 && owner->confirmed && owner->candidate->trial.grade == FK_PASSES &&
      outline->steps[outline->count - 1] != outline->entry && !fk_ends_in_parser(outline)) {
    outline->count--;
  }
  owner->confirmed = false;
}

/* A target on some setter would pass each night, and be taken for a test of the library. */
static void pass_over_side_roads(fk_candidates *candidates) {
  fk_candidate *end = candidates->items + candidates->count;
  double most_reach = 0; /* of a draft that fails */
  size_t most_code = 0;
  size_t parser_code = 0;
  size_t hidden_code = 0; /* of a draft that crashed or was not built, and so shows no reach */
  for (const fk_candidate *each = candidates->items; each < end; each++) {
    if (each->function != NULL && !(each->function->hints & (FK_HINT_WRITES | FK_HINT_BUNDLED))) {
      bool parses = each->function->hints & FK_HINT_PARSES;
      size_t code = each->function->has_body ? each->trial.code_size : each->function->new_size;
      most_reach = FK_MAX(most_reach, fk_is_ready(each) ? 0 : each->trial.reach);
      most_code = FK_MAX(most_code, each->promise > 0 || parses ? code : 0);
      parser_code = FK_MAX(parser_code, each->promise > 0 && parses ? code : 0);
      bool is_hidden =
          each->trial.grade == FK_CRASHES || (each->trial.grade == FK_UNBUILT && parses);
      hidden_code = FK_MAX(hidden_code, is_hidden ? code : 0);
    }
  }
  for (fk_candidate *each = candidates->items; each < end; each++) {
    if (each->function == NULL || !fk_is_ready(each)) {
      continue;
    }
    bool parses = fk_has_parser(&each->outline);
    bool is_shallow = each->trial.reach < FK_LEAST_REACH;
    bool stays_out =
        is_shallow && !parses && each->trial.code_size > CODE_AN_EDGE * each->trial.edges;
    bool gives_way = each->function->hints & FK_HINT_WRITES || stays_out;
    if (FK_OUTDOING_FACTOR * each->trial.reach < most_reach ||
        (gives_way && each->trial.code_size < GIVING_WAY_FACTOR * parser_code) ||
        FK_OUTDOING_FACTOR * each->trial.code_size <
            (is_shallow || !parses ? most_code : hidden_code)) {
      fk_refuse(&each->trial, FK_UNUSABLE, "takes %zu edges, but not in the library's main parser",
                each->trial.edges);
      each->trial.reach = 0; /* or it would outdo others the next time */
    }
  }
}

static void confirm(fk_contest *self, fk_climber *owner) {
  fk_propose(self, owner, 0);
  fk_run_round(self, true);
  owner->confirmed = true;
}

/* The largest parser, if it has reached little: without a sample, a short search may not get past a
 * format's magic number. Or else NULL. */
static fk_climber *shallow_parser(const fk_contest *self) {
  fk_climber *largest = NULL;
  for (fk_climber *each = self->climbers; each < self->climbers + self->count; each++) {
    const fk_candidate *candidate = each->candidate;
    if (candidate->trial.grade >= FK_FINDS && fk_has_parser(&candidate->outline) &&
        (largest == NULL || candidate->trial.code_size > largest->candidate->trial.code_size)) {
      largest = each;
    }
  }
  return largest != NULL && largest->candidate->trial.reach < FK_LEAST_REACH ? largest : NULL;
}

static size_t edges_of(const fk_trial *trial, const char *path) {
  for (size_t i = 0; i < trial->samples.count; i++) {
    if (fk_equal(trial->samples.items[i].path, path)) {
      return trial->samples.items[i].edges.count;
    }
  }
  return 0;
}

/* Whether more files pass through a change than crash in it. One that gets less than half as far as
 * the first that crashes shows nothing. */
static bool mostly_works(const fk_trial *changed, const fk_trial *plain) {
  size_t depth = edges_of(plain, changed->fatal.items[0]);
  size_t passing = 0;
  for (size_t i = 0; i < changed->samples.count; i++) {
    const fk_sample *sample = &changed->samples.items[i];
    size_t before = edges_of(plain, sample->path);
    passing += sample->usable && sample->edges.count != before && 2 * before >= depth;
  }
  return passing > changed->fatal.count;
}

/* Puts back a call or a constant that was dropped for a crash on a file, if that is a finding. */
static void keep_finding(fk_contest *self, fk_climber *owner) {
  fk_candidate *candidate = owner->candidate;
  for (size_t i = 0; i < FK_MIN(owner->crashing.count, (size_t)MOST_CRASHING) &&
                     candidate->trial.fatal.count == 0 && fk_rig_works(&self->candidates->rig);
       i++) {
    fk_candidate plain = *candidate;
    candidate->outline.choices = json_copy(plain.outline.choices);
    candidate->trial = (fk_trial){0};
    fk_merge_outlines(&candidate->outline, &(fk_outline){0}, &owner->crashing.items[i].outline);
    confirm(self, owner);
    bool keeps = candidate->trial.grade == FK_FINDS && candidate->trial.fatal.count > 0 &&
                 mostly_works(&candidate->trial, &plain.trial);
    fk_candidate *loser = keeps ? &plain : candidate;
    json_decref(loser->outline.choices);
    fk_trial_free(&loser->trial);
    *candidate = keeps ? *candidate : plain;
  }
}

/* The best that has had no thorough trial, unless it is far behind one that has. */
static fk_climber *next_to_confirm(const fk_contest *self, bool has_rivals) {
  fk_climber *best = fk_best_climber(self);
  fk_climber *next = NULL;
  double least = fk_worth(best->candidate) / (has_rivals ? FK_OUTDOING_FACTOR : 1);
  for (fk_climber *each = self->climbers; each < self->climbers + self->count; each++) {
    double worth = fk_worth(each->candidate);
    if (!each->confirmed && fk_is_ready(each->candidate) && (each == best || worth > least)) {
      next = each;
      least = worth;
    }
  }
  return next;
}

/* A thorough trial finds the seeds, and tells apart what a short search leaves to chance. */
static void confirm_best(fk_contest *self, fk_purpose purpose, uint64_t deadline_ms) {
  for (int turn = 1; fk_rig_works(&self->candidates->rig); turn++) {
    if (purpose == FK_TO_CHOOSE && fk_best_climber(self)->confirmed) {
      pass_over_side_roads(self->candidates);
    }
    bool has_time = fk_now_ms() < deadline_ms;
    fk_climber *next = turn == 1 ? shallow_parser(self) : NULL;
    next = next != NULL ? next : next_to_confirm(self, turn <= MOST_RIVALS && has_time);
    if (next == NULL) {
      break;
    }
    fk_grade before = next->candidate->trial.grade;
    confirm(self, next);
    fk_grade grade = next->candidate->trial.grade;
    if (grade < before && (grade != FK_FINDS || next->candidate->trial.fatal.count == 0) &&
        turn <= MOST_REPAIRS && has_time) {
      repair(self, next);
    }
  }
  if (fk_is_ready(fk_best_climber(self)->candidate)) {
    keep_finding(self, fk_best_climber(self));
  }
}

void fk_improve(fk_candidates *candidates, fk_purpose purpose) {
  fk_contest self = {candidates, fk_alloc(FK_MOST_CLIMBERS * sizeof(fk_climber)),
                     .quota = FK_MOST_DRAFTS / 2};
  uint64_t start_ms = fk_now_ms();
  for (fk_candidate *each = candidates->items;
       each < candidates->items + candidates->count && self.count < FK_MOST_CLIMBERS; each++) {
    if (each->promise > 0 && !each->covered && each->trial.grade == FK_UNTRIED) {
      self.climbers[self.count] = (fk_climber){each, .losses = json_object()};
      fk_propose(&self, &self.climbers[self.count++], 0);
    }
  }
  if (self.count > 0) {
    fk_run_round(&self, false);
    climb(&self, start_ms + SEARCH_MS);
    restore_displaced(&self);
  }
  if (self.count > 0 && purpose != FK_TO_LIST) {
    confirm_best(&self, purpose, start_ms + RIVALRY_MS);
  }
  for (fk_climber *each = self.climbers; each < self.climbers + self.count; each++) {
    fk_bytes_free(&each->failing.bytes);
    fk_bytes_free(&each->known.bytes);
    json_decref(each->losses);
    fk_moves_free(&each->next);
    fk_moves_free(&each->crashing);
    fk_moves_free(&each->displaced);
  }
  free(self.climbers);
}
