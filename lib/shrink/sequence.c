#include "shrink/sequence.h"
#include "target/sequence.h"

#include <stdlib.h>

typedef struct sequence_shrinker {
  fk_bytes *best;
  fk_item *items; /* of the best */
  size_t count;
  fk_shrink_predicate predicate;
  void *context;
  size_t at; /* the item whose input is being shrunk */
  bool stopped;
} sequence_shrinker;

/* The items from `start` to before `end` give way to `with`, unless that is NULL. The others run
 * `factor` times as often as before. */
typedef struct sequence_edit {
  size_t start;
  size_t end;
  const fk_item *with;
  uint64_t factor;
} sequence_edit;

static void list_items(sequence_shrinker *s) {
  fk_item item = {0};
  for (s->count = 0; fk_sequence_next(s->best, &item); s->count++) {
    if ((s->count & (s->count - 1)) == 0) {
      s->items = fk_resize(s->items, s->count * 2, sizeof item);
    }
    s->items[s->count] = item;
  }
}

static bool try_edit(sequence_shrinker *s, sequence_edit edit) {
  FK_BYTES(candidate);
  fk_error error;
  uint64_t calls = 0;
  for (size_t i = 0; i < s->count; i++) {
    if (i < edit.start || i >= edit.end) {
      fk_sequence_add(&candidate, &s->items[i].input, s->items[i].times * edit.factor);
    } else if (i == edit.start && edit.with != NULL) {
      fk_sequence_add(&candidate, &edit.with->input, edit.with->times);
    }
  }
  if (s->stopped || candidate.size == 0 || !fk_sequence_count(&candidate, &calls, &error)) {
    return false;
  }
  fk_shrink_answer answer = s->predicate(s->context, &candidate);
  s->stopped = answer == FK_SHRINK_STOP;
  if (answer == FK_SHRINK_ACCEPT) {
    fk_bytes_set(s->best, candidate.data, candidate.size);
    list_items(s);
  }
  return answer == FK_SHRINK_ACCEPT;
}

/* The last input stays. Where the number of calls matters, as in a slow leak, half of the inputs do
 * as well if they run twice as often. */
static bool halve(sequence_shrinker *s) {
  size_t last = s->count - 1;
  for (uint64_t factor = 1; factor <= 2 && last > 0; factor++) {
    if (try_edit(s, (sequence_edit){0, (last + 1) / 2, NULL, factor}) ||
        try_edit(s, (sequence_edit){(last + 1) / 2, FK_MAX(last, 2), NULL, factor})) {
      return true;
    }
  }
  return false;
}

static void remove_items(sequence_shrinker *s) {
  for (size_t block = s->count / 2; block > 0; block = block == 1 ? 0 : (block + 1) / 2) {
    for (size_t start = 0; start < s->count && !s->stopped;) {
      start += try_edit(s, (sequence_edit){start, start + block, NULL, 1}) ? 0 : block;
    }
  }
}

static void join_equal_items(sequence_shrinker *s) {
  for (size_t start = 0; start < s->count && !s->stopped; start++) {
    fk_item joined = s->items[start];
    size_t end = start + 1;
    for (; end < s->count && fk_bytes_equal(&joined.input, &s->items[end].input); end++) {
      joined.times += s->items[end].times;
    }
    if (end > start + 1) {
      try_edit(s, (sequence_edit){start, end, &joined, 1});
    }
  }
}

static void lower_times(sequence_shrinker *s, size_t at) {
  for (uint64_t too_few = 0; too_few + 1 < s->items[at].times && !s->stopped;) {
    fk_item fewer = s->items[at];
    fewer.times = too_few < 2 ? too_few + 1 : too_few + (fewer.times - too_few) / 2;
    too_few = try_edit(s, (sequence_edit){at, at + 1, &fewer, 1}) ? too_few : fewer.times;
  }
}

bool fk_shrink_calls(fk_bytes *sequence, fk_shrink_predicate predicate, void *context) {
  sequence_shrinker s = {.best = sequence, .predicate = predicate, .context = context};
  list_items(&s);
  while (s.count > 0 && halve(&s)) {
  }
  remove_items(&s);
  join_equal_items(&s);
  for (size_t at = 0; at < s.count; at++) {
    lower_times(&s, at);
  }
  free(s.items);
  return !s.stopped;
}

static fk_shrink_answer try_input(void *context, const fk_bytes *input) {
  sequence_shrinker *s = context;
  fk_item item = {*input, s->items[s->at].times, 0};
  bool accepted = try_edit(s, (sequence_edit){s->at, s->at + 1, &item, 1});
  return s->stopped ? FK_SHRINK_STOP : accepted ? FK_SHRINK_ACCEPT : FK_SHRINK_REJECT;
}

bool fk_shrink_items(fk_bytes *sequence, fk_shrink_predicate predicate, void *context) {
  sequence_shrinker s = {.best = sequence, .predicate = predicate, .context = context};
  FK_BYTES(before);
  FK_BYTES(input);
  fk_bytes_set(&before, sequence->data, sequence->size);
  for (list_items(&s); s.at < s.count && !s.stopped; s.at++) {
    fk_bytes_set(&input, s.items[s.at].input.data, s.items[s.at].input.size);
    fk_shrink(&input, try_input, &s);
  }
  free(s.items);
  return !s.stopped &&
         (fk_bytes_equal(&before, sequence) || fk_shrink_calls(sequence, predicate, context));
}
