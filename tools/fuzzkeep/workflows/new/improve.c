#include "workflows/new/improve.h"
#include "output/console.h"
#include "run/signals.h"
#include "workflows/new/batch.h"
#include "workflows/new/moves.h"

#include <stdlib.h>
#include <string.h>

enum {
  SEARCH_MS = 60000,
  ROUND_MS = 5000,
  REPAIR_MS = 8000, /* after a thorough trial has failed */
  FIRST_SEARCH_MS = 40,
  FINAL_SEARCH_MS = 80,
  CONFIRM_MS = 2000,
  MOST_REPAIRS = 3,
  MOST_CANDIDATES = 60,
  MOST_DRAFTS = 400, /* in a round */
  MOST_ATTEMPTS = MOST_DRAFTS + 2 * MOST_CANDIDATES,
  LEAST_DRAFTS = 24,
  MOST_LOSSES = 2,
  MOST_WINNERS = 4,
  MOST_HOPEFUL = 2,
  MOST_FAILING = 16
};

/* A candidate, while it is improved. */
typedef struct climber {
  fk_candidate *candidate;
  fk_pack failing; /* inputs on which any of its drafts failed */
  fk_pack known;
  json_t *losses; /* by the name of each move */
  fk_moves next;  /* which the last round suggests */
  double hope;    /* the most that any of its drafts has reached */
  size_t nulls;   /* in its best draft */
  bool settled;
  bool confirmed;
} climber;

typedef struct attempt {
  fk_batch_item item;
  climber *climber;
  fk_move move;
  double value;
  bool is_finalist;
} attempt;

typedef struct search {
  fk_candidates *candidates;
  climber *climbers;
  size_t count;
  attempt *attempts[MOST_ATTEMPTS];
  size_t attempt_count;
  size_t rounds;
  size_t quota; /* of drafts for a round */
} search;

static void free_attempt(attempt *self) {
  fk_draft_free(&self->item.draft);
  fk_trial_free(&self->item.trial);
  json_decref(self->move.outline.choices);
  free(self->move.name);
  free(self);
}

/* Unless its draft is among the `texts`, or is not complete. A step that is given NULL for want of
 * anything better may pass only because no input has come that far. */
static void add_attempt(search *self, climber *owner, const fk_move *move, json_t *texts) {
  FK_DRAFT plain = {0};
  FK_BYTES(text);
  fk_write_draft(owner->candidate, &move->outline, 1, &plain);
  fk_draft_print(&plain, &plain.open, &text);
  bool is_first = json_object_size(texts) == 0;
  owner->nulls = is_first ? plain.nulls.count : owner->nulls;
  bool lacks = plain.open.count > 0 || (plain.nulls.count > owner->nulls &&
                                        move->outline.count > owner->candidate->outline.count);
  if (!fk_set_add(texts, text.data) || (lacks && !is_first)) {
    return;
  }
  attempt *added = fk_alloc(sizeof *added);
  *added = (attempt){.climber = owner, .move = {move->outline, fk_copy(move->name), 0, 0}};
  json_incref(added->move.outline.choices);
  added->item.library = owner->candidate->library;
  added->item.trial = (fk_trial){.number = ++self->candidates->rig.numbers, .known = &owner->known};
  fk_write_draft(owner->candidate, &added->move.outline, added->item.trial.number,
                 &added->item.draft);
  if (plain.open.count > 0) {
    fk_refuse(&added->item.trial, FK_UNBUILT, "is not complete");
  }
  self->attempts[self->attempt_count++] = added;
}

static int likeliest_first(const void *a, const void *b) {
  const fk_move *one = a;
  const fk_move *other = b;
  double promises[] = {one->promise - 6.0 * (double)one->losses,
                       other->promise - 6.0 * (double)other->losses};
  return promises[0] != promises[1] ? (promises[0] < promises[1] ? 1 : -1)
                                    : strcmp(one->name, other->name);
}

static climber *best_of(const search *self) {
  climber *best = self->climbers;
  for (climber *each = self->climbers; each < self->climbers + self->count; each++) {
    double worths[] = {fk_worth(each->candidate), fk_worth(best->candidate)};
    best = worths[0] > worths[1] || (worths[0] == worths[1] && each->candidate < best->candidate)
               ? each
               : best;
  }
  return best;
}

/* The best outline is tried again beside the others, since the known inputs have changed. */
static void propose(search *self, climber *owner, size_t quota) {
  fk_candidate *candidate = owner->candidate;
  json_auto_t *texts = json_object();
  fk_moves *moves = &owner->next;
  size_t first = self->attempt_count;
  owner->known.bytes.size = owner->known.count = 0;
  fk_pack_add_all(&owner->known, &candidate->trial.found);
  fk_pack_add_all(&owner->known, &owner->failing);
  add_attempt(self, owner, &(fk_move){candidate->outline, .name = ""}, texts);
  if (quota == 0) {
    return;
  }
  fk_list_moves(candidate, &candidate->outline, candidate->trial.grade, moves);
  fk_borrow_steps(candidate, best_of(self)->candidate, moves);
  for (size_t i = 0; i < moves->count; i++) {
    moves->items[i].losses = fk_json_get_count(owner->losses, moves->items[i].name);
  }
  if (moves->count > 0) {
    qsort(moves->items, moves->count, sizeof *moves->items, likeliest_first);
  }
  for (size_t i = 0; i < moves->count && self->attempt_count - first <= quota; i++) {
    if (moves->items[i].losses < MOST_LOSSES) {
      add_attempt(self, owner, &moves->items[i], texts);
    }
  }
  owner->settled = self->attempt_count == first + 1;
  if (owner->settled) {
    free_attempt(self->attempts[--self->attempt_count]);
  }
  fk_moves_free(moves);
}

/* Each step and each unusual choice has to pay for itself. */
static double value_of(const attempt *self, const attempt *best) {
  static const double of_grade[] = {[FK_UNUSABLE] = 0.05,
                                    [FK_CRASHES] = 0.06,
                                    [FK_LEAKS] = 0.15,
                                    [FK_FAILS_LATER] = 0.3,
                                    [FK_PASSES] = 1};
  const fk_trial *trial = &self->item.trial;
  /* Until something depends on the input, any more code is a step towards that. */
  double stepping = 3 + 1.5 * (double)trial->edges / ((double)trial->edges + 20);
  double value = (trial->given_reach > 0 ? trial->given_reach + 30 : stepping) *
                 of_grade[trial->grade] * fk_speed_of(self->item.draft.intake);
  const char *label = NULL;
  json_t *choice = NULL;
  json_object_foreach(self->item.draft.choices, label, choice) {
    value *= fk_json_get_count(choice, "chosen") > 0 ? 0.98 : 1;
  }
  for (size_t i = 1; i < self->item.draft.call_count; i++) {
    value *= trial->grade == FK_PASSES ? 0.97 : 0.85;
  }
  /* The failure may be the library's. A draft that only keeps away from that code is no repair. */
  if (best->item.trial.grade == FK_FAILS_LATER &&
      self->move.outline.count >= best->move.outline.count &&
      trial->given_reach < 0.9 * best->item.trial.given_reach) {
    return 0;
  }
  value *= trial->prints ? 0.7 : 1;
  return value * (trial->leaked > 0 && trial->leaked < best->item.trial.leaked ? 1.1 : 1);
}

static int most_valuable_first(const void *a, const void *b) {
  const attempt *one = *(attempt *const *)a;
  const attempt *other = *(attempt *const *)b;
  return one->value != other->value ? (one->value < other->value ? 1 : -1)
                                    : (one->item.trial.number < other->item.trial.number ? -1 : 1);
}

static void suggest_repairs(climber *owner, attempt *const *attempts, size_t count) {
  const attempt *best = attempts[0];
  double above = 1e9;
  for (int turn = 0; turn < MOST_HOPEFUL; turn++) {
    const attempt *hopeful = NULL;
    double least = best->item.trial.given_reach * 1.05 + 1;
    for (size_t i = 1; i < count; i++) {
      const fk_trial *trial = &attempts[i]->item.trial;
      if (trial->grade != FK_PASSES && trial->given_reach > least && trial->given_reach < above) {
        hopeful = attempts[i];
        least = trial->given_reach;
      }
    }
    if (hopeful == NULL) {
      return;
    }
    above = least;
    fk_moves repairs = {0};
    fk_list_moves(owner->candidate, &hopeful->move.outline,
                  FK_MIN(hopeful->item.trial.grade, FK_LEAKS), &repairs);
    for (const fk_move *each = repairs.items; each < repairs.items + repairs.count; each++) {
      FK_AUTO char *label = fk_copy_n(each->name, strcspn(each->name, "="));
      bool is_old = fk_set_has(best->item.draft.choices, label) && !fk_ends_with(label, " then");
      fk_add_move(&owner->next, &each->outline, fk_outline_name(&each->outline),
                  each->promise - 8 * is_old - turn);
    }
    fk_moves_free(&repairs);
  }
}

static void suggest_merges(climber *owner, attempt *const *attempts, size_t count,
                           const attempt *former) {
  fk_outline merged = attempts[0]->move.outline;
  merged.choices = json_copy(merged.choices);
  for (size_t i = 1; i < FK_MIN(count, (size_t)MOST_WINNERS) && attempts[i]->value > former->value;
       i++) {
    fk_merge_outlines(&merged, &former->move.outline, &attempts[i]->move.outline);
    fk_add_move(&owner->next, &merged, fk_outline_name(&merged), 20);
    fk_merge_outlines(fk_add_move(&owner->next, &attempts[0]->move.outline,
                                  fk_outline_name(&attempts[i]->move.outline), 19),
                      &former->move.outline, &attempts[i]->move.outline);
  }
  json_decref(merged.choices);
}

static void forgive_losses(climber *owner) {
  const char *name = NULL;
  json_t *losses = NULL;
  json_object_foreach(owner->losses, name, losses) {
    json_integer_set(losses, 1);
  }
}

/* The first of the attempts is that of the best outline so far. */
static void judge(climber *owner, attempt **attempts, size_t count) {
  fk_candidate *candidate = owner->candidate;
  const attempt *former = attempts[0];
  for (size_t i = 0; i < count; i++) {
    const fk_trial *trial = &attempts[i]->item.trial;
    const char *name = attempts[i]->move.name;
    attempts[i]->value = value_of(attempts[i], former);
    bool loses = attempts[i]->value <= former->value;
    attempts[i]->value *= i == 0 || attempts[i]->is_finalist;
    owner->hope = FK_MAX(owner->hope, trial->reach);
    if (i > 0 && loses) {
      bool hopeless = trial->grade != FK_PASSES && former->item.trial.grade == FK_PASSES;
      json_object_set_new(owner->losses, name,
                          fk_json_count(fk_json_get_count(owner->losses, name) + 1 + hopeless));
    }
    if (trial->grade == FK_FAILS_LATER && (i == 0 || owner->failing.count < MOST_FAILING) &&
        !memmem(fk_bytes_text(&owner->failing.bytes), owner->failing.bytes.size,
                fk_bytes_text(&trial->failing.bytes), trial->failing.bytes.size)) {
      fk_pack_add_all(&owner->failing, &trial->failing);
    }
  }
  qsort(attempts, count, sizeof *attempts, most_valuable_first);
  if (attempts[0] != former) {
    forgive_losses(owner);
    owner->confirmed = false;
  }
  suggest_merges(owner, attempts, count, former);
  suggest_repairs(owner, attempts, count);
  json_decref(candidate->outline.choices);
  fk_trial_free(&candidate->trial);
  candidate->outline = attempts[0]->move.outline;
  json_incref(candidate->outline.choices);
  candidate->trial = attempts[0]->item.trial;
  candidate->intake = attempts[0]->item.draft.intake;
  attempts[0]->item.trial = (fk_trial){0};
  candidate->drafts += count - (candidate->drafts > 0);
}

/* Returns how many of the attempts from `first` on are those of one climber. */
static size_t size_of_group(const search *self, size_t first) {
  size_t end = first;
  while (end < self->attempt_count &&
         self->attempts[end]->climber == self->attempts[first]->climber) {
    end++;
  }
  return end - first;
}

/* Only the best plan so far and the few that may beat it get a search. Appends their trials. */
static size_t choose_finalists(attempt *const *attempts, size_t count, fk_trial **trials) {
  attempt *sorted[MOST_ATTEMPTS];
  size_t chosen = 0;
  for (size_t i = 0; i < count; i++) {
    sorted[i] = attempts[i];
    sorted[i]->value = value_of(attempts[i], attempts[0]);
  }
  qsort(sorted, count, sizeof *sorted, most_valuable_first);
  for (size_t i = 0; i < count; i++) {
    fk_trial *trial = &sorted[i]->item.trial;
    sorted[i]->is_finalist =
        sorted[i] == attempts[0] || (i < MOST_WINNERS && sorted[i]->value > attempts[0]->value);
    if (sorted[i]->is_finalist && trial->grade == FK_PASSES) {
      fk_trial_free(trial);
      *trial = (fk_trial){trial->number, .known = trial->known};
      trials[chosen++] = trial;
    }
  }
  return chosen;
}

static void try_library(search *self, const fk_library *library, bool thorough) {
  fk_rig *rig = &self->candidates->rig;
  fk_batch_item *items[MOST_ATTEMPTS];
  fk_trial *trials[MOST_ATTEMPTS];
  size_t count = 0;
  for (size_t i = 0; i < self->attempt_count; i++) {
    fk_batch_item *item = &self->attempts[i]->item;
    if (item->library == library && item->trial.grade == FK_UNTRIED) {
      trials[count] = &item->trial;
      items[count++] = item;
    }
  }
  if (count == 0) {
    return;
  }
  fk_show_progress("round %zu: trying %zu draft%s for %s", self->rounds + 1, FK_PLURAL(count),
                   library->name);
  fk_build_batch(rig, items, count);
  bool is_contest = self->attempt_count > 1 && self->rounds > 0;
  fk_rig_run(rig, trials, count,
             thorough     ? CONFIRM_MS
             : is_contest ? 0
                          : FIRST_SEARCH_MS,
             thorough);
  count = 0;
  for (size_t first = 0; is_contest && first < self->attempt_count;
       first += size_of_group(self, first)) {
    if (self->attempts[first]->item.library == library) {
      count += choose_finalists(self->attempts + first, size_of_group(self, first), trials + count);
    }
  }
  fk_rig_run(rig, trials, count, FINAL_SEARCH_MS, false);
}

static void run_attempts(search *self, bool thorough) {
  uint64_t began_ms = fk_now_ms();
  for (size_t i = 0; i < self->candidates->library_count; i++) {
    try_library(self, &self->candidates->libraries[i], thorough);
  }
  for (size_t first = 0, count = 0; first < self->attempt_count; first += count) {
    count = size_of_group(self, first);
    judge(self->attempts[first]->climber, self->attempts + first, count);
  }
  size_t fitting = self->attempt_count * ROUND_MS / (fk_now_ms() - began_ms + 1);
  if (self->attempt_count >= LEAST_DRAFTS) {
    self->quota = FK_MAX(FK_MIN(fitting, (size_t)MOST_DRAFTS), (size_t)LEAST_DRAFTS);
  }
  for (; self->attempt_count > 0; self->attempt_count--) {
    free_attempt(self->attempts[self->attempt_count - 1]);
  }
  self->rounds++;
}

static double hope_of(const climber *self) {
  fk_candidate dream = *self->candidate;
  dream.trial.grade = FK_PASSES;
  dream.trial.reach = self->hope;
  return (fk_worth(&dream) + fk_worth(self->candidate)) / 2;
}

static int most_hopeful_first(const void *a, const void *b) {
  const climber *one = a;
  const climber *other = b;
  return hope_of(one) != hope_of(other) ? (hope_of(one) < hope_of(other) ? 1 : -1)
                                        : (one->candidate < other->candidate ? -1 : 1);
}

/* A function that only stores the input reaches nothing until it has a second step. So in the first
 * rounds, some get their turn by their promise. */
static size_t choose_climbers(search *self, climber **chosen) {
  static const uint8_t by_hope[] = {10, 7, 5, 4, 3, 3, 2};
  static const uint8_t by_promise[] = {8, 4, 2, 1, 0, 0, 0};
  size_t round = FK_MIN(self->rounds - 1, sizeof by_hope - 1);
  size_t count = 0;
  qsort(self->climbers, self->count, sizeof *self->climbers, most_hopeful_first);
  climber *each = self->climbers;
  for (; each < self->climbers + self->count && count < by_hope[round]; each++) {
    if (!each->settled && (self->rounds < 3 || self->count <= by_hope[0] + 2U ||
                           4 * hope_of(each) >= hope_of(self->climbers))) {
      chosen[count++] = each;
    }
  }
  size_t end = count + by_promise[round];
  for (fk_candidate *next = self->candidates->items;
       next < self->candidates->items + self->candidates->count; next++) {
    for (climber *other = self->climbers; other < self->climbers + self->count && count < end;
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

static bool goes_on(const search *self) {
  return fk_interrupts() == 0 && self->candidates->rig.error.text[0] == '\0';
}

static void climb(search *self, uint64_t deadline_ms) {
  climber *chosen[MOST_CANDIDATES];
  for (size_t count = 0;
       goes_on(self) && fk_now_ms() < deadline_ms && (count = choose_climbers(self, chosen)) > 0;) {
    for (size_t i = 0; i < count; i++) {
      propose(self, chosen[i], FK_MAX(self->quota / count, 3));
    }
    run_attempts(self, false);
  }
}

/* The input on which it has failed is now a known one. */
static void repair(search *self, climber *owner) {
  uint64_t end_ms = fk_now_ms() + REPAIR_MS;
  fk_outline *outline = &owner->candidate->outline;
  size_t rounds = 0;
  json_object_clear(owner->losses);
  do {
    rounds++;
    owner->confirmed = true; /* until a round changes it */
    propose(self, owner, LEAST_DRAFTS);
    run_attempts(self, false);
  } while (goes_on(self) && !owner->confirmed && owner->candidate->trial.grade != FK_PASSES &&
           fk_now_ms() < end_ms);
  /* It takes many inputs to fail, so a short trial cannot tell which step is to blame. */
  if (rounds == 1 && owner->confirmed && owner->candidate->trial.grade == FK_PASSES &&
      outline->steps[outline->count - 1] != outline->entry) {
    outline->count--;
  }
  owner->confirmed = false;
}

static void confirm_best(search *self) {
  for (int turn = 1; goes_on(self) && turn <= 2 * MOST_REPAIRS; turn++) {
    climber *best = best_of(self);
    fk_grade before = best->candidate->trial.grade;
    if (best->confirmed || !fk_is_ready(best->candidate)) {
      break;
    }
    propose(self, best, 0);
    run_attempts(self, true);
    best->confirmed = true;
    if (best->candidate->trial.grade < before && turn <= MOST_REPAIRS) {
      repair(self, best);
    }
  }
}

void fk_improve(fk_candidates *candidates, bool confirm) {
  search self = {candidates, fk_alloc(MOST_CANDIDATES * sizeof(climber)), .quota = MOST_DRAFTS / 2};
  uint64_t deadline_ms = fk_now_ms() + SEARCH_MS;
  for (fk_candidate *each = candidates->items;
       each < candidates->items + candidates->count && self.count < MOST_CANDIDATES; each++) {
    if (each->promise > 0 && !each->covered && each->trial.grade == FK_UNTRIED) {
      self.climbers[self.count] = (climber){each, .losses = json_object()};
      propose(&self, &self.climbers[self.count++], 0);
    }
  }
  if (self.count > 0) {
    run_attempts(&self, false);
    climb(&self, deadline_ms);
  }
  if (self.count > 0 && confirm) {
    confirm_best(&self);
  }
  for (climber *each = self.climbers; each < self.climbers + self.count; each++) {
    fk_bytes_free(&each->failing.bytes);
    fk_bytes_free(&each->known.bytes);
    json_decref(each->losses);
    fk_moves_free(&each->next);
  }
  free(self.climbers);
}
