#include "workflows/new/round.h"
#include "core/words.h"
#include "output/console.h"
#include "run/signals.h"
#include "workflows/draft/examples.h"
#include "workflows/new/batch.h"

#include <stdlib.h>
#include <string.h>

enum {
  ROUND_MS = 5000,
  FIRST_SEARCH_MS = 40,
  FINAL_SEARCH_MS = 80,
  CONFIRM_MS = 2000,
  MOST_LOSSES = 2,
  MOST_WINNERS = 4,
  MOST_HOPEFUL = 2,
  MOST_FAILING = 16
};

struct fk_attempt {
  fk_batch_item item;
  fk_climber *climber;
  fk_move move;
  double value;
  bool is_finalist;
};

static void free_attempt(fk_attempt *self) {
  fk_draft_free(&self->item.draft);
  fk_trial_free(&self->item.trial);
  json_decref(self->move.outline.choices);
  free(self->move.name);
  free(self);
}

/* Unless its draft is among the `texts`, or is not complete. */
static void add_attempt(fk_contest *self, fk_climber *owner, const fk_move *move, json_t *texts) {
  FK_DRAFT plain = {0};
  FK_BYTES(text);
  fk_write_draft(owner->candidate, &move->outline, 1, &plain);
  fk_draft_print(&plain, &plain.open, &text);
  bool is_first = json_object_size(texts) == 0;
  if (!fk_set_add(texts, text.data) || (plain.open.count > 0 && !is_first)) {
    return;
  }
  fk_attempt *added = fk_alloc(sizeof *added);
  *added = (fk_attempt){.climber = owner, .move = {move->outline, fk_copy(move->name), 0, 0}};
  json_incref(added->move.outline.choices);
  added->item.library = owner->candidate->library;
  added->item.trial = (fk_trial){
      .number = ++self->candidates->rig.numbers, .known = &owner->known, .shown = owner->shown};
  fk_write_draft(owner->candidate, &added->move.outline, added->item.trial.number,
                 &added->item.draft);
  added->item.trial.passes_null = plain.passes_null;
  added->item.trial.is_one_call = plain.call_count == 1 && plain.functions.size == 0;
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

fk_climber *fk_best_climber(const fk_contest *self) {
  fk_climber *best = self->climbers;
  for (fk_climber *each = self->climbers; each < self->climbers + self->count; each++) {
    double worths[] = {fk_worth(each->candidate), fk_worth(best->candidate)};
    best = worths[0] > worths[1] || (worths[0] == worths[1] && each->candidate < best->candidate)
               ? each
               : best;
  }
  return best;
}

void fk_propose(fk_contest *self, fk_climber *owner, size_t quota) {
  fk_candidate *candidate = owner->candidate;
  json_auto_t *texts = json_object();
  fk_moves *moves = &owner->next;
  size_t first = self->attempt_count;
  owner->known.bytes.size = owner->known.count = 0;
  const json_t *strings = fk_strings_in_examples(candidate->library->examples, candidate->function);
  for (size_t i = 0; i < json_array_size(strings); i++) {
    const json_t *each = json_array_get(strings, i);
    fk_pack_add(&owner->known, json_string_value(each), json_string_length(each));
  }
  owner->shown = owner->known.count;
  fk_pack_add_all(&owner->known, &candidate->trial.found);
  fk_pack_add_all(&owner->known, &owner->failing);
  add_attempt(self, owner, &(fk_move){candidate->outline, .name = ""}, texts);
  if (quota == 0) {
    return;
  }
  fk_list_moves(candidate, &candidate->outline, candidate->trial.grade, moves);
  fk_borrow_steps(candidate, fk_best_climber(self)->candidate, moves);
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

/* Whether it lacks an argument of the other's draft that is valid. */
static bool changes_argument(const fk_attempt *self, const fk_attempt *other) {
  const char *label = NULL;
  json_t *choice = NULL;
  FK_AUTO char *of_entry = fk_format("%s ", self->move.outline.entry->symbol);
  json_object_foreach(other->item.draft.choices, label, choice) {
    const json_t *own = json_object_get(self->item.draft.choices, label);
    if (fk_json_get_count(choice, "kind") == FK_VALUES &&
        fk_json_get_count(choice, "chosen") == 0 &&
        (own != NULL ? fk_json_get_count(own, "chosen") > 0 : fk_starts_with(label, of_entry))) {
      return true;
    }
  }
  return self->item.draft.call_count <= other->item.draft.call_count &&
         self->item.draft.null_count > other->item.draft.null_count;
}

/* The other's failure may be the library's. A draft that keeps away from that code, or from a valid
 * argument, is no repair. */
static bool evades(const fk_attempt *self, const fk_attempt *failed) {
  return changes_argument(self, failed) ||
         (self->move.outline.count >= failed->move.outline.count &&
          self->item.trial.given_reach < 0.9 * failed->item.trial.given_reach);
}

/* Each step and each unusual choice has to pay for itself. */
static double value_of(const fk_attempt *self, const fk_attempt *best) {
  static const double of_grade[] = {[FK_UNUSABLE] = 0.05,
                                    [FK_CRASHES] = 0.06,
                                    [FK_LEAKS] = 0.15,
                                    [FK_FINDS] = 0.3,
                                    [FK_PASSES] = 1};
  const fk_trial *trial = &self->item.trial;
  /* Until something depends on the input, any more code is a step towards that. */
  double stepping = 3 + 1.5 * (double)trial->edges / ((double)trial->edges + 20);
  double value = (trial->given_reach > 0 ? trial->given_reach + 30 : stepping) *
                 of_grade[trial->grade] * fk_speed_of(self->item.draft.intake);
  const char *label = NULL;
  json_t *choice = NULL;
  json_object_foreach(self->item.draft.choices, label, choice) {
    value *= fk_json_get_count(choice, "chosen") == 0          ? 1
             : fk_json_get_count(choice, "kind") == FK_REPAIRS ? 0.9
                                                               : 0.98;
  }
  for (size_t i = 1; i < self->item.draft.call_count; i++) {
    value *= trial->grade == FK_PASSES ? 0.97 : 0.85;
  }
  /* A parser that was never fuzzed soon fails. To leave it out would leave little to test. */
  if (trial->grade == FK_FINDS && fk_ends_in_parser(&self->move.outline)) {
    value *= 2.2;
  }
  if (fk_may_show_a_bug(&best->item.trial) && evades(self, best)) {
    return 0;
  }
  value *= self->item.draft.ignores_failure ? 0.7 : 1;
  value *= (trial->prints ? 0.7 : 1) * (1 - 0.3 * trial->unended * trial->unended);
  return value * (trial->leaked > 0 && trial->leaked < best->item.trial.leaked ? 1.1 : 1);
}

static int most_valuable_first(const void *a, const void *b) {
  const fk_attempt *one = *(fk_attempt *const *)a;
  const fk_attempt *other = *(fk_attempt *const *)b;
  return one->value != other->value ? (one->value < other->value ? 1 : -1)
                                    : (one->item.trial.number < other->item.trial.number ? -1 : 1);
}

/* Until something depends on the input, any more code shows the way. */
static double depth_of(const fk_attempt *self, const fk_attempt *best) {
  const fk_trial *trial = &self->item.trial;
  return best->item.trial.given_reach > 0 ? trial->given_reach : (double)trial->edges;
}

static void suggest_repairs(fk_climber *owner, fk_attempt *const *attempts, size_t count) {
  const fk_attempt *best = attempts[0];
  double above = 1e9;
  for (int turn = 0; turn < MOST_HOPEFUL; turn++) {
    const fk_attempt *hopeful = NULL;
    double least = depth_of(best, best) * 1.05 + 1;
    for (size_t i = 1; i < count; i++) {
      double depth = depth_of(attempts[i], best);
      if (attempts[i]->item.trial.grade != FK_PASSES && depth > least && depth < above) {
        hopeful = attempts[i];
        least = depth;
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

static void suggest_merges(fk_climber *owner, fk_attempt *const *attempts, size_t count,
                           const fk_attempt *former) {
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

static void forgive_losses(fk_climber *owner) {
  const char *name = NULL;
  json_t *losses = NULL;
  json_object_foreach(owner->losses, name, losses) {
    json_integer_set(losses, 1);
  }
}

/* A call or a constant that makes a passing draft crash is dropped, but the bug may be real. */
static void note_dropped(fk_climber *owner, const fk_attempt *self, const fk_attempt *former) {
  const fk_trial *trial = &self->item.trial;
  const fk_outline *outline = &self->move.outline;
  const char *value = strchr(self->move.name, '=');
  if (former->item.trial.grade != FK_PASSES || trial->failure[0] == '\0' ||
      !fk_may_show_a_bug(trial)) {
    return;
  }
  const fk_outline *base = &former->move.outline;
  const fk_function *last = outline->steps[outline->count - 1];
  const char *word =
      value != NULL && fk_is_one_of(value, "=[A-Z]* =*::*") && !fk_equal(value, "=NULL") ? value + 1
      : outline->count == base->count + 1 && last != base->steps[base->count - 1] ? last->name
                                                                                  : NULL;
  if (word == NULL || fk_set_has(owner->candidate->dropped, word)) {
    return;
  }
  fk_note_dropped(owner->candidate, word, trial->why);
  if (trial->fatal.count > 0) {
    json_auto_t *none = json_object();
    fk_merge_outlines(
        fk_add_move(&owner->crashing, &(fk_outline){.choices = none}, fk_copy(word), 0), base,
        outline);
  }
}

/* Notes the calls by which a draft that crashed differs from the one that replaces it, unless the
 * crash is plainly the draft's own. */
static void note_displaced(fk_climber *owner, const fk_attempt *former, const fk_attempt *best) {
  const fk_trial *trial = &former->item.trial;
  const fk_outline *outline = &former->move.outline;
  if (trial->failure[0] == '\0') {
    return;
  }
  if (best->item.trial.reach == 0) {
    fk_add_move(&owner->displaced, outline, NULL, 0);
  }
  if (!fk_may_show_a_bug(trial) && !changes_argument(best, former)) {
    return;
  }
  FK_DRAFT failed = {0};
  FK_DRAFT next = {0};
  fk_write_draft(owner->candidate, outline, 0, &failed);
  fk_write_draft(owner->candidate, &best->move.outline, 0, &next);
  for (size_t i = 0; i < outline->count; i++) {
    const fk_function *step = outline->steps[i];
    const char *call = fk_json_get_text(failed.calls, step->symbol);
    if (!fk_equal(call, fk_json_get_text(next.calls, step->symbol))) {
      fk_note_dropped(owner->candidate, fk_is_step(&best->move.outline, step) ? call : step->name,
                      trial->why);
    }
  }
}

/* The first of the attempts is that of the best outline so far. */
static void judge(fk_climber *owner, fk_attempt **attempts, size_t count) {
  fk_candidate *candidate = owner->candidate;
  const fk_attempt *former = attempts[0];
  bool is_beaten = false; /* if not, all others lose, or they would be tried without end */
  for (size_t i = 0; i < count; i++) {
    attempts[i]->value = value_of(attempts[i], former);
    is_beaten = is_beaten || (attempts[i]->is_finalist && attempts[i]->value > former->value);
  }
  for (size_t i = 0; i < count; i++) {
    const fk_trial *trial = &attempts[i]->item.trial;
    const char *name = attempts[i]->move.name;
    bool loses = !is_beaten || attempts[i]->value <= former->value;
    attempts[i]->value *= i == 0 || attempts[i]->is_finalist;
    owner->hope = FK_MAX(owner->hope, trial->reach);
    note_dropped(owner, attempts[i], former);
    if (trial->opens_input) {
      fk_pass_a_path(&attempts[i]->move.outline, &owner->next);
    }
    if (i > 0 && loses) {
      bool hopeless = trial->grade != FK_PASSES && former->item.trial.grade == FK_PASSES;
      json_object_set_new(owner->losses, name,
                          fk_json_count(fk_json_get_count(owner->losses, name) + 1 + hopeless));
    }
    if ((trial->grade == FK_FINDS || trial->grade == FK_UNUSABLE) &&
        (i == 0 || owner->failing.count < MOST_FAILING) &&
        !memmem(fk_bytes_text(&owner->failing.bytes), owner->failing.bytes.size,
                fk_bytes_text(&trial->failing.bytes), trial->failing.bytes.size)) {
      fk_pack_add_all(&owner->failing, &trial->failing);
    }
  }
  qsort(attempts, count, sizeof *attempts, most_valuable_first);
  if (attempts[0] != former) {
    forgive_losses(owner);
    note_displaced(owner, former, attempts[0]);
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
  for (size_t i = 1; i < count; i++) {
    if (attempts[i]->item.trial.reach > attempts[i]->item.trial.given_reach) {
      fk_pack_add_all(&candidate->trial.found, &attempts[i]->item.trial.found);
    }
  }
  candidate->drafts += count - (candidate->drafts > 0);
}

/* Returns how many of the attempts from `first` on are those of one climber. */
static size_t size_of_group(const fk_contest *self, size_t first) {
  size_t end = first;
  while (end < self->attempt_count &&
         self->attempts[end]->climber == self->attempts[first]->climber) {
    end++;
  }
  return end - first;
}

/* Only the best outline so far, the few that may beat it, and the one with the most code get a
 * search. No known input may come as far as that code. Appends their trials. */
static size_t choose_finalists(fk_attempt *const *attempts, size_t count, fk_trial **trials) {
  fk_attempt *sorted[FK_MOST_ATTEMPTS];
  const fk_attempt *largest = attempts[0];
  size_t chosen = 0;
  for (size_t i = 0; i < count; i++) {
    sorted[i] = attempts[i];
    sorted[i]->value = value_of(attempts[i], attempts[0]);
    if (sorted[i]->value > 0.8 * attempts[0]->value &&
        sorted[i]->item.trial.code_size > largest->item.trial.code_size) {
      largest = sorted[i];
    }
  }
  qsort(sorted, count, sizeof *sorted, most_valuable_first);
  for (size_t i = 0; i < count; i++) {
    fk_trial *trial = &sorted[i]->item.trial;
    sorted[i]->is_finalist = sorted[i] == attempts[0] || sorted[i] == largest ||
                             (i < MOST_WINNERS && sorted[i]->value > attempts[0]->value);
    if (sorted[i]->is_finalist && trial->grade >= FK_CRASHES) {
      fk_trial_reset(trial);
      trials[chosen++] = trial;
    }
  }
  return chosen;
}

static void try_library(fk_contest *self, const fk_library *library, bool thorough) {
  fk_rig *rig = &self->candidates->rig;
  fk_batch_item *items[FK_MOST_ATTEMPTS];
  fk_trial *trials[FK_MOST_ATTEMPTS];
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
  bool has_rivals = self->attempt_count > 1 && self->rounds > 0;
  fk_rig_run(rig, trials, count,
             thorough     ? CONFIRM_MS
             : has_rivals ? 0
                          : FIRST_SEARCH_MS,
             thorough);
  count = 0;
  for (size_t first = 0; has_rivals && first < self->attempt_count;
       first += size_of_group(self, first)) {
    if (self->attempts[first]->item.library == library) {
      count += choose_finalists(self->attempts + first, size_of_group(self, first), trials + count);
    }
  }
  fk_rig_run(rig, trials, count, FINAL_SEARCH_MS, false);
}

void fk_run_round(fk_contest *self, bool thorough) {
  uint64_t began_ms = fk_now_ms();
  for (size_t i = 0; i < self->candidates->library_count; i++) {
    try_library(self, &self->candidates->libraries[i], thorough);
  }
  for (size_t first = 0, count = 0; first < self->attempt_count; first += count) {
    count = size_of_group(self, first);
    judge(self->attempts[first]->climber, self->attempts + first, count);
  }
  size_t fitting = self->attempt_count * ROUND_MS / (fk_now_ms() - began_ms + 1);
  if (self->attempt_count >= FK_LEAST_DRAFTS) {
    self->quota = FK_MAX(FK_MIN(fitting, (size_t)FK_MOST_DRAFTS), (size_t)FK_LEAST_DRAFTS);
  }
  for (; self->attempt_count > 0; self->attempt_count--) {
    free_attempt(self->attempts[self->attempt_count - 1]);
  }
  self->rounds++;
}
