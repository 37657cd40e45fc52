#include "havoc/corpus.h"
#include "havoc/tuning.h"
#include "support/bytes.h"

#include <string.h>

#define NO_ENTRY UINT32_MAX

static uint8_t range_of(uint8_t count) {
  static const uint8_t few[] = {0, 1, 2, 4, 8, 8, 8, 8, 16, 16, 16, 16, 16, 16, 16, 16};
  return count < 16 ? few[count] : count < 32 ? 32 : count < 128 ? 64 : 128;
}

static bool is_cheaper(uint32_t price, const fk_feature *feature) {
  return price < feature->price - feature->price / 8;
}

/* Keeps the present entry, and those of at most `largest` bytes that a feature needs. */
static void evict(fk_havoc *havoc, size_t largest) {
  static uint32_t numbers[FK_MOST_ENTRIES];
  fk_havoc_state *state = havoc->state;
  uint32_t count = 0;
  memset(numbers, 0xff, state->entry_count * sizeof *numbers);
  for (uint32_t i = 0; i < state->feature_count; i++) {
    const fk_feature *feature = &state->features[state->reached[i]];
    numbers[feature->entry] = feature->price != UINT32_MAX ? 0 : numbers[feature->entry];
  }
  state->arena_used = 0;
  for (uint32_t i = 0; i < state->entry_count; i++) {
    fk_entry entry = state->entries[i];
    if (i == havoc->turn->entry || (numbers[i] != NO_ENTRY && entry.size <= largest)) {
      memmove(state->arena + state->arena_used, state->arena + entry.start, entry.size);
      entry.start = state->arena_used;
      state->arena_used += entry.size;
      state->entries[numbers[i] = count++] = entry;
    } else {
      havoc->page->counts.dropped += numbers[i] != NO_ENTRY;
      numbers[i] = NO_ENTRY;
    }
  }
  for (uint32_t i = 0; i < state->feature_count; i++) {
    fk_feature *feature = &state->features[state->reached[i]];
    bool lost = numbers[feature->entry] == NO_ENTRY;
    feature->entry = lost ? 0 : numbers[feature->entry];
    feature->price = lost ? UINT32_MAX : feature->price;
  }
  havoc->turn->entry = numbers[havoc->turn->entry];
  state->entry_count = count;
  state->first_unpicked = 0;
}

static bool has_room(const fk_havoc *havoc, size_t entries, size_t bytes) {
  return havoc->state->entry_count + entries <= FK_MOST_ENTRIES &&
         havoc->state->arena_used + bytes <= havoc->page->orders.room;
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
                 uint32_t price, fk_news news) {
  fk_havoc_state *state = havoc->state;
  bool fits = make_room(havoc, size);
  uint32_t entry = havoc->turn->entry;
  if (fits) {
    memcpy(state->arena + state->arena_used, data, size);
    state->entries[state->entry_count] =
        (fk_entry){.start = state->arena_used,
                   .size = (uint32_t)size,
                   .new_edge = news.edge,
                   .new_feature = news.feature,
                   .spent_ns = news.feature ? 0 : state->entries[entry].spent_ns / 2};
    state->arena_used += (uint32_t)size;
    entry = state->entry_count++;
  }
  havoc->page->counts.dropped += !fits && news.feature;
  for (size_t i = 0; i < seen->count; i++) {
    uint32_t number = seen->items[i] >> 8;
    fk_feature *feature = &state->features[number];
    if (feature->counts == 0 || (fits && is_cheaper(price, feature))) {
      feature->entry = entry;
      feature->price = fits ? price : UINT32_MAX;
    }
    if (feature->counts == 0) {
      state->reached[state->feature_count++] = number;
      state->grew_at = number < FK_DEPTH_FEATURES ? state->executions : state->grew_at;
      state->edge_count += number < FK_EXTRA_FEATURES;
    }
    feature->counts |= range_of((uint8_t)seen->items[i]);
  }
}

/* Only the fast build asks, since only its inputs have to be checked elsewhere. */
static bool is_new_edge_set(fk_havoc *havoc, const fk_observed *seen) {
  uint8_t *sets = havoc->state->edge_sets;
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
  fk_news news = {false, false, false};
  for (size_t i = 0; i < seen->count && seen->items[i] >> 8 < FK_DEPTH_FEATURES; i++) {
    fk_feature *feature = &havoc->state->features[seen->items[i] >> 8];
    news.edge |= feature->counts == 0 && !feature->unkept;
    feature->unkept = true;
  }
  news.edge_set = havoc->fast && is_new_edge_set(havoc, seen);
  return news;
}

fk_news fk_corpus_offer(fk_havoc *havoc, const fk_observed *seen, const uint8_t *data, size_t size,
                        uint64_t cost_ns) {
  fk_havoc_state *state = havoc->state;
  uint32_t price = (uint32_t)FK_MIN((size + FK_PRICE_OF_NOTHING) * (1 + cost_ns / FK_DOUBLING_NS),
                                    (uint64_t)UINT32_MAX - 1);
  fk_news news = {false, state->entry_count == 0, false};
  bool cheaper = false;
  for (size_t i = 0; i < seen->count; i++) {
    fk_feature *feature = &state->features[seen->items[i] >> 8];
    feature->hits += feature->hits != UINT32_MAX;
    news.edge |= feature->counts == 0 && seen->items[i] >> 8 < FK_DEPTH_FEATURES;
    news.feature |= (feature->counts & range_of((uint8_t)seen->items[i])) == 0;
    cheaper |= is_cheaper(price, feature);
  }
  news.feature = news.feature && (news.edge || size <= havoc->usual_size);
  if (news.feature || (cheaper && fk_part_use(FK_PART_CHEAPER))) {
    keep(havoc, seen, data, size, price, news);
  }
  news.edge_set = havoc->fast && is_new_edge_set(havoc, seen);
  return news;
}
