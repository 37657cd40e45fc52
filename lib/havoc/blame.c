#include "havoc/blame.h"
#include "havoc/tuning.h"
#include "support/bytes.h"

static void add_pairs(fk_havoc_turn *turn, const uint8_t *data, size_t from, size_t to) {
  for (size_t at = from; at < to; at++) {
    turn->traits[turn->trait_count++] = (at > 0 ? (uint32_t)data[at - 1] << 8 : 0) | data[at];
  }
}

static void find_traits(const fk_mutant *mutant, fk_havoc_turn *turn) {
  size_t shorter = FK_MIN(mutant->size, mutant->base_size);
  size_t start = 0;
  size_t same_end = 0;
  while (start < shorter && mutant->data[start] == mutant->base[start]) {
    start++;
  }
  while (start + same_end < shorter && mutant->data[mutant->size - 1 - same_end] ==
                                           mutant->base[mutant->base_size - 1 - same_end]) {
    same_end++;
  }
  size_t end = FK_MIN(mutant->size - same_end + 1, mutant->size);
  size_t most = (FK_COUNT(turn->traits) - 1) / 2; /* from each side */
  size_t middle = FK_MIN(start + most, end);
  turn->traits[0] = FK_PAIRS + (turn->entry * 257 + (uint32_t)start) % FK_PAIRS;
  turn->trait_count = 1;
  add_pairs(turn, mutant->data, start, middle);
  add_pairs(turn, mutant->data, end - FK_MIN(end - middle, most), end);
}

bool fk_blame_admits(const fk_mutant *mutant) {
  fk_havoc *havoc = mutant->havoc;
  fk_havoc_turn *turn = havoc->turn;
  turn->trait_count = 0;
  if (havoc->state->known_debt_ns == 0 || !fk_part_is_on(FK_PART_BLAME)) {
    return true;
  }
  find_traits(mutant, turn);
  uint8_t blame = 0;
  for (size_t i = 1; i < turn->trait_count; i++) {
    blame = FK_MAX(blame, havoc->state->blame[turn->traits[i]]);
  }
  /* Other bugs are likely at the same place, so only the bytes make the odds worse. */
  bool blamed = FK_MAX(blame, havoc->state->blame[turn->traits[0]]) > FK_TOLERATED_BLAME;
  if (blamed && fk_below(havoc, FK_BLAMED_ODDS + blame / 2U) != 0) {
    turn->trait_count = 0;
    return false;
  }
  return true;
}

/* Blame rises for a trait if more than one in FK_BLAME_OF_A_FAILURE of its mutants fail. */
static void add_blame(fk_havoc *havoc, int amount) {
  fk_havoc_turn *turn = havoc->turn;
  for (; turn->trait_count > 0; turn->trait_count--) {
    uint8_t *blame = &havoc->state->blame[turn->traits[turn->trait_count - 1]];
    *blame = (uint8_t)FK_MIN(FK_MAX(*blame + amount, 0), UINT8_MAX);
  }
}

void fk_blame_passed(fk_havoc *havoc, uint64_t cost_ns) {
  havoc->state->known_debt_ns -= FK_MIN(havoc->state->known_debt_ns, cost_ns / FK_KNOWN_SHARE);
  add_blame(havoc, -1);
}

void fk_blame_failed(fk_havoc *havoc, uint64_t cost_ns) {
  havoc->state->known_debt_ns =
      FK_MIN(havoc->state->known_debt_ns + cost_ns, (uint64_t)FK_LARGEST_DEBT_NS);
  add_blame(havoc, FK_BLAME_OF_A_FAILURE);
}
