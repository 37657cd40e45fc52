#include "havoc/corpus.h"
#include "havoc/tuning.h"
#include "support/bytes.h"

#include <stdatomic.h>
#include <string.h>
#include <unistd.h>

#define NO_ENTRY UINT32_MAX

enum {
  MOST_WAITS = 20000 /* each takes 50 microseconds or more */
};

static bool is_cheaper(uint32_t price, uint32_t other) {
  return price < other - other / 8;
}

/* A worker may be killed while it holds the lock, so in the end the next one takes it. That goes by
 * a count, since the clock also runs while the whole search is suspended. */
static void lock(fk_corpus *corpus) {
  uint64_t awaited_ns = 0;
  unsigned waits = 0;
  for (uint64_t held_ns = 0;
       !atomic_compare_exchange_strong(&corpus->locked_at_ns, &held_ns, fk_now_ns());
       held_ns = waits > MOST_WAITS ? held_ns : 0) {
    waits = held_ns == awaited_ns ? waits + 1 : 0;
    awaited_ns = held_ns;
    usleep(1);
  }
}

static void unlock(fk_corpus *corpus) {
  corpus->locked_at_ns = 0;
}

/* Makes an entry safe to use, whatever was being written when it was read. */
static fk_entry read_entry(const fk_havoc *havoc, size_t number) {
  fk_entry entry = *(const volatile fk_entry *)&havoc->corpus->entries[number];
  entry.size = (uint32_t)FK_MAX(FK_MIN(entry.size, havoc->max_size), 1);
  entry.start = FK_MIN(entry.start, FK_HAVOC_ROOM - entry.size);
  return entry;
}

/* Counts through all features that have been reached. */
static fk_feature *reached_feature(fk_corpus *corpus, uint32_t i) {
  uint32_t others = corpus->feature_count;
  return &corpus->features[corpus->reached[i < others ? i : FK_TABLE_FEATURES + i - others]];
}

/* Keeps the present entry, and those of at most `largest` bytes that a feature needs. */
static void evict(fk_havoc *havoc, size_t largest) {
  static uint32_t numbers[FK_MOST_ENTRIES];
  fk_corpus *corpus = havoc->corpus;
  uint32_t count = 0;
  uint32_t used = 0;
  uint32_t present = FK_MIN(havoc->turn->entry, corpus->entry_count - 1);
  memset(numbers, 0xff, sizeof numbers);
  for (uint32_t i = 0; i < corpus->feature_count + corpus->value_count; i++) {
    const fk_feature *feature = reached_feature(corpus, i);
    numbers[feature->entry] = feature->price != UINT32_MAX ? 0 : numbers[feature->entry];
  }
  for (uint32_t i = 0; i < corpus->entry_count; i++) {
    fk_entry entry = read_entry(havoc, i);
    if (i == present || (numbers[i] != NO_ENTRY && entry.size <= largest)) {
      memmove(corpus->arena + used, corpus->arena + entry.start, entry.size);
      entry.start = used;
      used += entry.size;
      corpus->entries[numbers[i] = count++] = entry;
    } else {
      havoc->page->counts.dropped += numbers[i] != NO_ENTRY;
      numbers[i] = NO_ENTRY;
    }
  }
  for (uint32_t i = 0; i < corpus->feature_count + corpus->value_count; i++) {
    fk_feature *feature = reached_feature(corpus, i);
    bool lost = numbers[feature->entry] == NO_ENTRY;
    feature->entry = lost ? 0 : numbers[feature->entry];
    feature->price = lost ? UINT32_MAX : feature->price;
  }
  havoc->turn->entry = numbers[present];
  corpus->arena_used = used;
  corpus->entry_count = count;
  corpus->first_unpicked = 0;
}

static bool has_room(const fk_havoc *havoc, size_t entries, size_t bytes) {
  return havoc->corpus->entry_count + entries <= FK_MOST_ENTRIES &&
         havoc->corpus->arena_used + bytes <= havoc->page->orders.room;
}

/* A quarter is freed at once, so that this is rare. */
static bool make_room(fk_havoc *havoc, size_t size) {
  size_t quarter = havoc->page->orders.room / 4;
  for (size_t largest = quarter; !has_room(havoc, 1, size) && size <= quarter;) {
    do {
      evict(havoc, largest);
      largest /= 2;
    } while (!has_room(havoc, FK_MOST_ENTRIES / 4, quarter));
  }
  return size <= quarter;
}

static void keep(fk_havoc *havoc, const fk_observed *seen, const uint8_t *data, size_t size,
                 uint32_t price, fk_news *news) {
  fk_havoc_state *state = havoc->state;
  fk_corpus *corpus = havoc->corpus;
  lock(corpus);
  bool fits = make_room(havoc, size);
  uint32_t entry = havoc->turn->entry;
  if (fits) {
    memcpy(corpus->arena + corpus->arena_used, data, size);
    corpus->entries[corpus->entry_count] =
        (fk_entry){.start = corpus->arena_used,
                   .size = (uint32_t)size,
                   .new_edge = news->edge,
                   .new_feature = news->feature,
                   .spent_ns = news->feature ? 0 : corpus->entries[entry].spent_ns / 2};
    corpus->arena_used += (uint32_t)size;
    entry = corpus->entry_count++;
  }
  havoc->page->counts.dropped += !fits && news->feature;
  news->kept = fits;
  news->entry = entry;
  for (size_t i = 0; i < seen->count; i++) {
    uint32_t number = seen->items[i] >> 8;
    fk_feature *feature = &corpus->features[number];
    if (feature->counts == 0 || (fits && is_cheaper(price, feature->price))) {
      feature->entry = entry;
      feature->price = fits ? price : UINT32_MAX;
    }
    if (feature->counts == 0) {
      corpus->reached[number < FK_TABLE_FEATURES ? corpus->feature_count++
                                                 : FK_TABLE_FEATURES + corpus->value_count++] =
          number;
      state->grew_at = number < FK_DEPTH_FEATURES ? state->executions : state->grew_at;
      news->edges += number < FK_EXTRA_FEATURES;
    }
    feature->counts |= fk_range_of((uint8_t)seen->items[i]);
  }
  corpus->edge_count += news->edges;
  unlock(corpus);
}

/* Only the fast build asks, since only its inputs have to be checked elsewhere. */
static bool is_new_edge_set(fk_havoc *havoc, const fk_observed *seen) {
  uint8_t *sets = havoc->corpus->edge_sets;
  uint64_t set = (uint64_t)__builtin_clzll(havoc->turn->allocation | 1 << 20);
  for (size_t i = 0; i < seen->count; i++) {
    set = set * 0x100000001b3U + (seen->items[i] >> 8);
  }
  set = (set ^ set >> 29) * 0x9e3779b97f4a7c15U >> (64 - FK_EDGE_SET_BITS);
  bool is_new = (sets[set / 8] >> set % 8 & 1) == 0;
  sets[set / 8] |= (uint8_t)(1 << set % 8);
  return is_new;
}

fk_news fk_corpus_refuse(fk_havoc *havoc, const fk_observed *seen) {
  fk_news news = {0};
  for (size_t i = 0; i < seen->count && seen->items[i] >> 8 < FK_DEPTH_FEATURES; i++) {
    fk_feature *feature = &havoc->corpus->features[seen->items[i] >> 8];
    news.edge |= feature->counts == 0 && !feature->unkept;
    feature->unkept = true;
  }
  news.edge_set = havoc->fast && is_new_edge_set(havoc, seen);
  return news;
}

/* Workers share the counts, so only some executions write them. */
static void count_hits(const fk_havoc *havoc, const fk_observed *seen, uint32_t step) {
  for (size_t i = 0; i < seen->count; i++) {
    fk_feature *feature = &havoc->corpus->features[seen->items[i] >> 8];
    feature->hits += feature->hits <= UINT32_MAX - step ? step : 0;
  }
}

fk_news fk_corpus_offer(fk_havoc *havoc, const fk_observed *seen, const uint8_t *data, size_t size,
                        uint64_t cost_ns) {
  const fk_corpus *corpus = havoc->corpus;
  uint32_t price =
      (uint32_t)FK_MIN((size + FK_PRICE_OF_NOTHING) * (16 + 16 * cost_ns / FK_DOUBLING_NS),
                       (uint64_t)UINT32_MAX - 1);
  bool usual = size <= havoc->usual_size;
  bool searching = havoc->turn->phase == FK_SEARCHING;
  fk_news news = {.feature = corpus->entry_count == 0};
  uint32_t dearest = 0;
  bool value = false;
  for (size_t i = 0, count = seen->count; i < count; i++) {
    uint32_t number = seen->items[i] >> 8;
    const fk_feature *feature = &corpus->features[number];
    uint8_t counts = feature->counts;
    dearest = FK_MAX(dearest, feature->price);
    if ((fk_range_of((uint8_t)seen->items[i]) & counts) == 0) {
      news.edge |= counts == 0 && number < FK_DEPTH_FEATURES;
      news.feature |= number < FK_TABLE_FEATURES &&
                      (counts == 0 || !searching || price / FK_BLOAT_FACTOR < feature->price);
      value |= number >= FK_TABLE_FEATURES;
    }
  }
  news.feature = news.feature && (news.edge || usual);
  if (news.feature || havoc->state->executions % FK_HITS_STEP == 0) {
    count_hits(havoc, seen, news.feature ? 1 : FK_HITS_STEP);
  }
  if (news.feature || (value && usual && fk_part_use(FK_PART_TABLES)) ||
      (is_cheaper(price, dearest) && fk_part_use(FK_PART_CHEAPER))) {
    keep(havoc, seen, data, size, price, &news);
  }
  news.edge_set = havoc->fast && is_new_edge_set(havoc, seen);
  return news;
}

fk_entry fk_corpus_copy(fk_havoc *havoc, uint32_t entry, uint8_t *data) {
  lock(havoc->corpus);
  fk_entry copied = read_entry(havoc, FK_MIN(entry, havoc->corpus->entry_count - 1));
  memcpy(data, havoc->corpus->arena + copied.start, copied.size);
  unlock(havoc->corpus);
  return copied;
}

fk_corpus_size fk_measure_corpus(const fk_havoc *havoc) {
  lock(havoc->corpus);
  fk_corpus_size size = {havoc->corpus->edge_count, havoc->corpus->entry_count};
  unlock(havoc->corpus);
  return size;
}

fk_entry fk_some_entry(const fk_havoc *havoc) {
  const fk_corpus *corpus = havoc->corpus;
  return read_entry(havoc, corpus->feature_count > 0 && fk_below(havoc, 4) != 0
                               ? fk_some_feature(havoc)->entry
                               : fk_below(havoc, corpus->entry_count));
}

void fk_corpus_layout(const fk_havoc *havoc, const fk_entry *entry, const uint8_t *data,
                      fk_layout *layout) {
  layout->count = FK_MIN(entry->field_count, (size_t)FK_MOST_FIELDS);
  for (size_t i = 0; i < layout->count; i++) {
    layout->fields[i] = havoc->corpus->fields[(entry->first_field + i) % FK_KEPT_FIELDS];
  }
  fk_layout_verify(layout, data, entry->size);
}

void fk_corpus_set_layout(fk_havoc *havoc, uint32_t entry, const fk_layout *layout) {
  fk_corpus *corpus = havoc->corpus;
  corpus->entries[entry].first_field = corpus->next_field;
  corpus->entries[entry].field_count = (uint8_t)layout->count;
  for (size_t i = 0; i < layout->count; i++) {
    corpus->fields[corpus->next_field++ % FK_KEPT_FIELDS] = layout->fields[i];
  }
}
