/* The harness's own mutator and cross-over. A property has such a mutator too. */
#include "harness/harness.h"
#include "harness/sanitizer.h"
#include "havoc/blame.h"
#include "havoc/corpus.h"

enum {
  GUARD_SIZE = 256
};

static const fk_mutant *outer; /* while the harness's mutator runs */
static fk_change *wanted_change;
static bool declined;

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t max_size) {
  if (outer == NULL || max_size == 0) {
    return FK_MIN(size, max_size);
  }
  fk_mutant inner = *outer;
  data[0] = size > 0 ? data[0] : 0;
  inner.data = data;
  inner.size = FK_MAX(FK_MIN(size, max_size), 1);
  inner.room = max_size;
  declined = !wanted_change(&inner);
  return inner.size;
}

/* The buffer is larger than the harness is told. */
static void guard_end(const fk_mutant *mutant, bool on) {
  if (__asan_poison_memory_region != NULL) {
    (on ? __asan_poison_memory_region : __asan_unpoison_memory_region)(
        mutant->data + mutant->room,
        FK_MIN(mutant->havoc->max_size - mutant->room, (size_t)GUARD_SIZE));
  }
}

/* What the harness's code has covered here belongs to no input. */
static bool end_custom_call(fk_mutant *mutant, size_t size) {
  outer = NULL;
  guard_end(mutant, false);
  fk_observe();
  mutant->size = FK_MAX(FK_MIN(size, mutant->room), 1);
  return size > 0 && !declined && fk_blame_admits(mutant);
}

static unsigned begin_custom_call(const fk_mutant *mutant, fk_change *change) {
  outer = mutant;
  guard_end(mutant, true);
  wanted_change = change;
  declined = false;
  return (unsigned)fk_below(mutant->havoc, UINT32_MAX);
}

bool fk_may_edit(void) {
  return LLVMFuzzerCustomMutator == NULL;
}

bool fk_apply(fk_mutant *mutant, fk_change *change) {
  fk_restore(mutant);
  if (fk_may_edit()) {
    return change(mutant) && fk_blame_admits(mutant);
  }
  unsigned seed = begin_custom_call(mutant, change);
  return end_custom_call(mutant,
                         LLVMFuzzerCustomMutator(mutant->data, mutant->size, mutant->room, seed));
}

bool fk_apply_custom_cross_over(fk_mutant *mutant) {
  if (LLVMFuzzerCustomCrossOver == NULL) {
    return false;
  }
  static uint8_t *other;
  fk_havoc *havoc = mutant->havoc;
  other = other != NULL ? other : fk_alloc(havoc->max_size);
  size_t size =
      fk_corpus_copy(havoc, (uint32_t)fk_below(havoc, havoc->corpus->entry_count), other).size;
  mutant->layout.count = 0;
  unsigned seed = begin_custom_call(mutant, fk_mutate);
  return end_custom_call(mutant, LLVMFuzzerCustomCrossOver(mutant->base, mutant->base_size, other,
                                                           FK_MIN(size, mutant->room), mutant->data,
                                                           mutant->room, seed));
}
