#include "havoc/corpus.h"
#include "harness/modules.h"
#include "support/bytes.h"

#include <string.h>

enum {
  CANDIDATES = 12,
  PRICE_OF_NOTHING = 8, /* in bytes */
  DOUBLING_NS = 200000, /* an input that takes so long costs as much as one of twice its size */
  HEAD_START_NS = 500000
};

/* Each edge that the last input took, above the 8 bits of its count. */
static uint32_t taken[FK_MOST_EDGES];
static size_t taken_count;

static void take(uint8_t *counters, size_t from, size_t to, size_t first) {
  for (size_t i = from; i < to && taken_count < FK_MOST_EDGES; i++) {
    taken[taken_count] = (uint32_t)((first + i) % FK_MOST_EDGES) << 8 | counters[i];
    taken_count += counters[i] != 0;
    counters[i] = 0;
  }
}

static void read_counters(uint8_t *counters, size_t count, size_t first) {
  uint64_t words[4];
  size_t at = 0;
  for (; at + sizeof words <= count; at += sizeof words) {
    __builtin_memcpy(words, counters + at, sizeof words);
    for (size_t i = 0; (words[0] | words[1] | words[2] | words[3]) != 0 && i < 4; i++) {
      if (words[i] != 0) {
        take(counters, at + 8 * i, at + 8 * i + 8, first);
      }
    }
  }
  take(counters, at, count, first);
}

void fk_corpus_discard(void) {
  taken_count = 0;
  fk_modules_visit(read_counters);
}

static uint8_t range_of(uint8_t count) {
  static const uint8_t few[] = {0, 1, 2, 4, 8, 8, 8, 8, 16, 16, 16, 16, 16, 16, 16, 16};
  return count < 16 ? few[count] : count < 32 ? 32 : count < 128 ? 64 : 128;
}

static bool is_cheaper(uint32_t price, const fk_edge *edge) {
  return price < edge->price - edge->price / 8;
}

static void keep(fk_havoc *havoc, const uint8_t *data, size_t size, uint32_t price, fk_news news) {
  fk_havoc_state *state = havoc->state;
  uint32_t entry = havoc->turn->entry;
  if (state->entry_count < FK_MOST_ENTRIES && size <= havoc->page->room - state->arena_used) {
    memcpy(state->arena + state->arena_used, data, size);
    state->entries[state->entry_count] = (fk_entry){
        state->arena_used, (uint32_t)size, 0,
        news.edge,         news.feature,   news.feature ? 0 : state->entries[entry].spent_ns / 2};
    state->arena_used += (uint32_t)size;
    entry = state->entry_count++;
  }
  for (size_t i = 0; i < taken_count; i++) {
    fk_edge *edge = &state->edges[taken[i] >> 8];
    if (edge->counts == 0 || is_cheaper(price, edge)) {
      edge->entry = entry;
      edge->price = price;
    }
    if (edge->counts == 0) {
      state->reached[state->edge_count++] = taken[i] >> 8;
    }
    edge->counts |= range_of((uint8_t)taken[i]);
  }
}

/* Only the fast build asks, since only its inputs have to be checked elsewhere. */
static bool is_new_edge_set(fk_havoc *havoc) {
  uint8_t *sets = havoc->state->edge_sets;
  uint64_t set = (uint64_t)__builtin_clzll(havoc->turn->allocation | 1 << 20);
  for (size_t i = 0; i < taken_count; i++) {
    set = set * 0x100000001b3U + (taken[i] >> 8);
  }
  set = (set ^ set >> 29) * 0x9e3779b97f4a7c15U >> (64 - FK_EDGE_SET_BITS);
  bool is_new = (sets[set / 8] >> set % 8 & 1) == 0;
  sets[set / 8] |= (uint8_t)(1 << set % 8);
  return is_new;
}

fk_news fk_corpus_refuse(fk_havoc *havoc) {
  fk_news news = {false, false, false};
  fk_corpus_discard();
  for (size_t i = 0; i < taken_count; i++) {
    fk_edge *edge = &havoc->state->edges[taken[i] >> 8];
    news.edge |= edge->counts == 0 && !edge->unkept;
    edge->unkept = true;
  }
  news.edge_set = havoc->fast && is_new_edge_set(havoc);
  return news;
}

fk_news fk_corpus_offer(fk_havoc *havoc, const uint8_t *data, size_t size, uint64_t cost_ns) {
  fk_havoc_state *state = havoc->state;
  uint32_t price = (uint32_t)FK_MIN((size + PRICE_OF_NOTHING) * (1 + cost_ns / DOUBLING_NS),
                                    (uint64_t)UINT32_MAX);
  fk_news news = {false, state->entry_count == 0, false};
  bool cheaper = false;
  fk_corpus_discard();
  for (size_t i = 0; i < taken_count; i++) {
    fk_edge *edge = &state->edges[taken[i] >> 8];
    edge->hits += edge->hits != UINT32_MAX;
    news.edge |= edge->counts == 0;
    news.feature |= (edge->counts & range_of((uint8_t)taken[i])) == 0;
    cheaper |= is_cheaper(price, edge);
  }
  if (news.feature || cheaper) {
    keep(havoc, data, size, price, news);
  }
  news.edge_set = havoc->fast && is_new_edge_set(havoc);
  return news;
}

/* About the square root. */
static uint64_t commonness(const fk_edge *edge) {
  return UINT64_C(1) << (32 - __builtin_clz(edge->hits | 1)) / 2;
}

uint32_t fk_corpus_pick(fk_havoc *havoc) {
  fk_havoc_state *state = havoc->state;
  size_t way = fk_below(havoc, 8);
  for (; way < 4 && state->first_unpicked < state->entry_count; state->first_unpicked++) {
    const fk_entry *entry = &state->entries[state->first_unpicked];
    if (entry->new_edge && entry->picks == 0) {
      return state->first_unpicked;
    }
  }
  bool by_edge = way % 4 != 0 && state->edge_count > 0;
  uint32_t best = 0;
  uint64_t lowest = UINT64_MAX;
  for (int i = 0; i < CANDIDATES; i++) {
    const fk_edge *edge =
        by_edge ? &state->edges[state->reached[fk_below(havoc, state->edge_count)]] : NULL;
    uint32_t index = by_edge ? edge->entry : (uint32_t)fk_below(havoc, state->entry_count);
    const fk_entry *entry = &state->entries[index];
    uint64_t score = (entry->spent_ns + HEAD_START_NS) * (by_edge              ? commonness(edge)
                                                          : entry->new_edge    ? 1
                                                          : entry->new_feature ? 2
                                                                               : 16);
    best = score < lowest ? index : best;
    lowest = FK_MIN(score, lowest);
  }
  return best;
}
