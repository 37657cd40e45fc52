#include "havoc/repair.h"
#include "havoc/blame.h"
#include "havoc/corpus.h"
#include "havoc/execute.h"
#include "havoc/tuning.h"
#include "support/bytes.h"

#include <string.h>

static uint64_t watched[FK_WATCHED_SITES];
static size_t watched_count;
static uint64_t held_values[FK_WATCHED_COMPARISONS]; /* hashes of what the base has at those */
static size_t held_count;

static size_t trust_place(uint64_t site) {
  return (size_t)(site * 0x9e3779b97f4a7c15U >> 48);
}

const int8_t *fk_trust_in(const fk_havoc *havoc, uint64_t site) {
  return &havoc->corpus->trust[trust_place(site)];
}

void fk_add_trust(fk_havoc *havoc, uint64_t site, int amount) {
  int8_t *trust = &havoc->corpus->trust[trust_place(site)];
  *trust = (int8_t)FK_MIN(FK_MAX(*trust + amount, -FK_TRUSTED), INT8_MAX);
}

static uint64_t operand_hash(const fk_comparison *comparison, size_t side) {
  return comparison->site * 0x9e3779b97f4a7c15U +
         (comparison->width != 0 ? comparison->numbers[side]
                                 : fk_hash(comparison->texts[side], comparison->sizes[side]));
}

/* Or `count`. */
static size_t index_among(const uint64_t *items, size_t count, uint64_t item) {
  size_t i = 0;
  while (i < count && items[i] != item) {
    i++;
  }
  return i;
}

static bool is_among(const uint64_t *items, size_t count, uint64_t item) {
  return index_among(items, count, item) < count;
}

/* With all the zeros before them, which leave room for a larger number. */
static bool find_digits(const fk_mutant *mutant, uint64_t value, fk_number_field *field) {
  bool capitals = fk_below(mutant->havoc, 2) == 0; /* first, since a number may have no letter */
  const uint8_t forms[] = {FK_OCTAL, FK_DECIMAL, FK_HEXADECIMAL + capitals,
                           FK_HEXADECIMAL + !capitals};
  for (size_t i = 0; i < FK_COUNT(forms); i++) {
    uint8_t digits[24];
    *field = (fk_number_field){.width = 2, .form = forms[i]};
    while (!fk_write_field(field, digits, value)) {
      field->width++;
    }
    size_t at = fk_find(mutant, digits, field->width);
    if (at != SIZE_MAX) {
      for (; at > 0 && field->width < sizeof digits && mutant->data[at - 1] == '0'; at--) {
        field->width++;
      }
      field->at = (uint32_t)at;
      return true;
    }
  }
  return false;
}

/* Finds one side of a comparison, in a place where the other fits. */
static bool find_number(const fk_mutant *mutant, const fk_comparison *comparison, size_t side,
                        fk_number_field *field) {
  uint64_t value = comparison->numbers[side];
  uint64_t both = value | comparison->numbers[1 - side];
  uint8_t width = both >> 32 != 0 ? 8 : both >> 16 != 0 ? 4 : both >> 8 != 0 ? 2 : 1;
  for (unsigned big = 0; big < (width > 1 ? 2U : 1U); big++) {
    uint8_t bytes[8];
    fk_spell(value, width, big != 0, bytes);
    size_t at = fk_find(mutant, bytes, width);
    if (at != SIZE_MAX) {
      *field = (fk_number_field){.at = (uint32_t)at, .width = width, .form = (uint8_t)big};
      return true;
    }
  }
  return find_digits(mutant, value, field);
}

static bool holds_operand(const fk_mutant *mutant, const fk_comparison *comparison) {
  fk_number_field field;
  return comparison->width != 0
             ? comparison->numbers[0] > 1 && find_number(mutant, comparison, 0, &field)
             : comparison->sizes[0] > 1 &&
                   fk_find(mutant, comparison->texts[0], comparison->sizes[0]) != SIZE_MAX;
}

static void add_site(uint64_t site) {
  if (site != 0 && watched_count < FK_WATCHED_SITES && !is_among(watched, watched_count, site)) {
    watched[watched_count++] = site;
  }
}

void fk_choose_checks(fk_mutant *mutant, uint64_t also) {
  const fk_comparison_log *log = mutant->log;
  size_t count = fk_may_edit() && fk_part_is_on(FK_PART_REPAIR) ? log->count : 0;
  fk_restore(mutant);
  watched_count = held_count = 0;
  add_site(also);
  for (size_t i = 0; i < mutant->layout.count && count > 0; i++) {
    add_site(mutant->layout.fields[i].site);
  }
  for (size_t i = 0, on_trial = 0; i < count; i++) {
    const fk_comparison *each = &log->items[i];
    int trust = each->constant ? 0 : *fk_trust_in(mutant->havoc, each->site);
    bool tried = !each->constant && trust < FK_TRUSTED && on_trial < FK_WATCHED_SITES / 2 &&
                 fk_is_always_equal(each) &&
                 fk_below(mutant->havoc, trust > -FK_TRUSTED ? 2 : 64) == 0 &&
                 holds_operand(mutant, each);
    add_site(tried || trust >= FK_TRUSTED ? each->site : 0);
    on_trial += tried;
  }
  for (size_t i = 0; i < count && held_count < FK_COUNT(held_values); i++) {
    const fk_comparison *each = &log->items[i];
    if (!each->constant && is_among(watched, watched_count, each->site) && fk_is_equal(each)) {
      held_values[held_count++] = operand_hash(each, 0);
    }
  }
  fk_watch_sites(watched, watched_count);
}

static bool repair_sum(fk_mutant *mutant, const fk_miss *miss) {
  uint64_t wanted = miss->comparison.numbers[0];
  uint64_t left = miss->comparison.numbers[1];
  for (size_t i = 0; i < mutant->layout.count; i++) {
    const fk_number_field *field = &mutant->layout.fields[i];
    if (field->site == miss->comparison.site && field->ordinal == miss->ordinal &&
        field->at + field->width <= mutant->size) {
      uint64_t value = fk_read_field(field, mutant->data);
      fk_spell(field->role == FK_XORED   ? value ^ wanted ^ left
               : field->role == FK_ADDED ? value + wanted - left
                                         : value - wanted + left,
               field->width, field->form == FK_BIG_ENDIAN, mutant->data + field->at);
      return true;
    }
  }
  return false;
}

/* `stored` is the side that the input holds, or SIZE_MAX until that is known. It is the one that
 * the base has too, since to write that would only undo the mutation. */
static bool repair_operand(fk_mutant *mutant, const fk_comparison *missed, size_t *stored) {
  size_t side = *stored != SIZE_MAX                                          ? *stored
                : is_among(held_values, held_count, operand_hash(missed, 0)) ? 0
                : is_among(held_values, held_count, operand_hash(missed, 1)) ? 1
                                                                             : SIZE_MAX;
  size_t tries = side == SIZE_MAX ? 2 : 1;
  for (side = side == SIZE_MAX ? fk_below(mutant->havoc, 2) : side; tries-- > 0; side = 1 - side) {
    fk_number_field field;
    size_t size = missed->sizes[side];
    size_t at = missed->width == 0 && size > 0 && size == missed->sizes[1 - side]
                    ? fk_find(mutant, missed->texts[side], size)
                    : SIZE_MAX;
    *stored = side;
    if (at != SIZE_MAX) {
      memcpy(mutant->data + at, missed->texts[1 - side], size);
      return true;
    }
    if (missed->width != 0 && find_number(mutant, missed, side, &field)) {
      return fk_write_field(&field, mutant->data, missed->numbers[1 - side]);
    }
  }
  *stored = SIZE_MAX;
  return false;
}

static bool run_once(fk_mutant *mutant) {
  fk_watch_begin();
  fk_news news = fk_run_new(mutant->havoc, mutant->data, mutant->size);
  if (news.kept) {
    mutant->havoc->corpus->entries[news.entry].spot = (uint32_t)mutant->spot;
    fk_layout_verify(&mutant->layout, mutant->data, mutant->size);
    fk_corpus_set_layout(mutant->havoc, news.entry, &mutant->layout);
  }
  return news.feature;
}

static size_t work_done(void) {
  const fk_observed *seen = fk_last_observed();
  size_t work = 0;
  for (size_t i = 0; i < seen->count; i++) {
    work += seen->items[i] & UINT8_MAX;
  }
  return work;
}

bool fk_run_mutant(fk_mutant *mutant) {
  const fk_misses *misses = fk_watch_misses();
  uint64_t repaired[FK_WATCHED_SITES];
  size_t sides[FK_WATCHED_SITES];
  size_t count = 0;
  fk_add_digits(mutant);
  bool found = run_once(mutant);
  size_t work = misses->count > 0 ? work_done() : 0;
  for (int round = 0; round < FK_REPAIR_ROUNDS; round++) {
    bool changed = false;
    for (size_t i = 0; i < misses->count && count < FK_WATCHED_SITES; i++) {
      const fk_miss *miss = &misses->items[i];
      uint64_t site = miss->comparison.site;
      size_t k = index_among(repaired, count, site);
      sides[k] = k < count ? sides[k] : SIZE_MAX;
      if (miss->comparison.constant ? repair_sum(mutant, miss)
                                    : repair_operand(mutant, &miss->comparison, &sides[k])) {
        changed = true;
        repaired[k] = site;
        count += k == count;
      }
    }
    if (!changed || !fk_blame_admits(mutant)) {
      break;
    }
    fk_part_use(FK_PART_REPAIR);
    found = run_once(mutant) || found;
  }
  while (count-- > 0) {
    bool helped = fk_first_miss(repaired[count]) == NULL && work_done() > work;
    fk_add_trust(mutant->havoc, repaired[count], helped ? 2 : -1);
  }
  return found;
}
