/* Shrinks a property's input by editing its draws and encoding them again. */
#include "shrink/shrinker.h"
#include "draws/encoding.h"

#include <stdlib.h>
#include <string.h>

enum {
  TRIED_SLOTS = 1 << 16,
  CREEPING_ROUNDS = 3,
  MOST_UNTRIED_DRAWS = 1 << 22
};

typedef void (*draw_pass)(fk_draw_shrinker *s, size_t at);

fk_draw *fk_edit_start(fk_draw_shrinker *s) {
  s->edit_count = 0;
  fk_edit_replace(s, 0, 0, s->best.draws, s->best.count);
  return s->edit;
}

void fk_edit_replace(fk_draw_shrinker *s, size_t start, size_t end, const fk_draw *with,
                     size_t count) {
  size_t tail = s->edit_count - end;
  if (count > end - start || s->edit == NULL) {
    s->edit = (fk_draw *)fk_resize(s->edit, start + count + tail, sizeof(fk_draw));
  }
  memmove(s->edit + start + count, s->edit + end, tail * sizeof(fk_draw));
  if (count > 0) {
    memcpy(s->edit + start, with, count * sizeof(fk_draw));
  }
  s->edit_count = start + count + tail;
}

static void encode_candidate(fk_draw_shrinker *s, const fk_draw *draws, size_t count) {
  fk_bytes_set(&s->candidate, "", 0);
  fk_encode(&s->candidate, draws, count);
}

static bool candidate_is_simpler(const fk_draw_shrinker *s) {
  const fk_bytes *best = s->best_input;
  return s->candidate.size != best->size ? s->candidate.size < best->size
                                         : memcmp(s->candidate.data, best->data, best->size) < 0;
}

static void adopt_candidate(fk_draw_shrinker *s, const fk_trace *trace) {
  fk_bytes_set(s->best_input, s->candidate.data, s->candidate.size);
  fk_trace_read(&s->best, trace->log.data, trace->log.size);
  s->improvements++;
  s->all_zero = true;
  for (size_t i = 0; s->all_zero && i < s->candidate.size; i++) {
    s->all_zero = s->candidate.data[i] == 0;
  }
}

/* What counts is what the property drew, which may be more or less than the candidate held. */
static bool test_edit(fk_draw_shrinker *s) {
  fk_shrink_answer answer = s->predicate(s->context, &s->candidate);
  s->stopped = answer == FK_SHRINK_STOP;
  s->untried_draws = 0;
  if (answer != FK_SHRINK_ACCEPT) {
    return false;
  }
  const fk_trace *trace = s->tracer(s->context);
  encode_candidate(s, trace->draws, trace->count);
  bool simpler = candidate_is_simpler(s);
  if (simpler) {
    adopt_candidate(s, trace);
  }
  return simpler;
}

static bool was_tried(fk_draw_shrinker *s) {
  uint64_t hash = fk_hash(s->candidate.data, s->candidate.size);
  uint64_t *slot = &s->tried[(hash ^ hash >> 32) % TRIED_SLOTS];
  bool found = *slot == hash;
  *slot = hash;
  return found;
}

bool fk_edit_try(fk_draw_shrinker *s) {
  encode_candidate(s, s->edit, s->edit_count);
  /* Only the predicate knows the budget, so it hears from us even when no candidate is worth it. */
  s->untried_draws += s->edit_count;
  return !s->stopped &&
         ((candidate_is_simpler(s) && !was_tried(s)) || s->untried_draws > MOST_UNTRIED_DRAWS) &&
         test_edit(s);
}

const fk_trace *fk_edit_trace(fk_draw_shrinker *s) {
  encode_candidate(s, s->edit, s->edit_count);
  was_tried(s);
  return s->stopped || test_edit(s) || s->stopped ? NULL : s->tracer(s->context);
}

/* Runs the passes in turn, and returns whether any made progress. */
static bool run_passes(fk_draw_shrinker *s, const draw_pass *passes, size_t count) {
  size_t before = s->improvements;
  for (size_t i = 0; i < count; i++) {
    for (size_t at = 0; at < s->best.count && !s->stopped && !s->all_zero; at++) {
      passes[i](s, at);
    }
  }
  return s->improvements != before;
}

/* Repeats the passes until they are stuck, or, returning true, until they only creep: two numbers
 * that hold each other in place can take turns to move by one, for thousands of rounds. */
static bool run_or_creep(fk_draw_shrinker *s, const draw_pass *passes, size_t count) {
  for (int rounds = 0; rounds < CREEPING_ROUNDS;) {
    size_t size = s->best_input->size;
    if (!run_passes(s, passes, count)) {
      return false;
    }
    rounds = s->best_input->size < size ? 0 : rounds + 1;
  }
  return true;
}

bool fk_shrink_draws(fk_bytes *input, fk_shrink_predicate predicate, fk_shrink_tracer tracer,
                     void *context) {
  /* A later group costs more and helps less often, so it runs only when earlier ones are stuck. */
  static const draw_pass common[] = {
      fk_promote_descendant, fk_remove_items, fk_join_lists,     fk_zero_numbers, fk_zero_run,
      fk_shrink_equal_texts, fk_shrink_text,  fk_lower_together, fk_lower_number, fk_lower_double};
  static const draw_pass coupled[] = {fk_reset_group, fk_choose_earlier, fk_remove_indexed_item,
                                      fk_swap_siblings, fk_move_amount};
  static const draw_pass rare[] = {fk_remove_counted_draws, fk_remove_draw_runs, fk_jump_number};
  fk_draw_shrinker s;
  memset(&s, 0, sizeof s);
  s.predicate = predicate;
  s.tracer = tracer;
  s.context = context;
  s.best_input = input;
  s.tried = (uint64_t *)fk_alloc(TRIED_SLOTS * sizeof(uint64_t));
  const fk_trace *first = tracer(context);
  encode_candidate(&s, first->draws, first->count);
  adopt_candidate(&s, first);
  for (bool going = true; going;) {
    bool creeping = run_or_creep(&s, common, FK_COUNT(common));
    going = run_passes(&s, coupled, FK_COUNT(coupled)) || creeping ||
            run_passes(&s, rare, FK_COUNT(rare));
  }
  fk_trace_free(&s.best);
  fk_bytes_free(&s.candidate);
  free(s.edit);
  free(s.tried);
  return !s.stopped;
}
