/* Code may test a checksum by comparing a constant with what is left of a sum, and a compiler may
 * turn a plain comparison into that. No operand then stands in the input, so the checksum's place
 * is found by experiment: it is the number that can make up for changes of other bytes. */
#include "havoc/stages.h"
#include "support/bytes.h"

enum {
  PROBES = 12,
  WITNESSES = 3,
  DEEPEST = 4, /* of those that one comparison tests */
  DOUBT = 4    /* that a search in vain takes from the trust in a site */
};

/* A change of one byte that makes the comparison fail. */
typedef struct witness {
  size_t at;
  uint8_t bits;
  uint64_t left;
} witness;

typedef struct hunt {
  fk_mutant *mutant;
  fk_number_field field; /* has the comparison's site and ordinal */
  witness witnesses[WITNESSES];
} hunt;

/* Returns the first miss at the site that no repair has put right, or NULL. */
static const fk_miss *run_changed(const hunt *self, size_t at, uint8_t bits) {
  fk_restore(self->mutant);
  self->mutant->data[at] ^= bits;
  fk_parts_begin(FK_PART_FIELDS);
  fk_run_mutant(self->mutant);
  return fk_first_miss(self->field.site);
}

static bool find_witnesses(hunt *self) {
  size_t count = 0;
  for (int i = 0; i < PROBES && count < WITNESSES; i++) {
    fk_restore(self->mutant);
    witness *next = &self->witnesses[count];
    next->at = fk_some_place(self->mutant);
    next->bits = (uint8_t)(1 + fk_below(self->mutant->havoc, UINT8_MAX));
    const fk_miss *miss = run_changed(self, next->at, next->bits);
    if (miss != NULL && (count == 0 || miss->ordinal == self->field.ordinal)) {
      self->field.ordinal = miss->ordinal;
      next->left = miss->comparison.numbers[1];
      count += count == 0 || (next->left != next[-1].left && next->at != next[-1].at);
    }
  }
  return count == WITNESSES;
}

/* The coverage that the witnesses lose if that is the checksum, or UINT32_MAX if it is not. */
static uint32_t try_field(const hunt *self, const fk_number_field *field) {
  fk_layout *layout = &self->mutant->base_layout;
  uint32_t loss = 0;
  size_t outside = 0;
  layout->fields[layout->count++] = *field;
  for (const witness *each = self->witnesses;
       each < self->witnesses + WITNESSES && loss != UINT32_MAX; each++) {
    const fk_miss *miss = run_changed(self, each->at, each->bits);
    bool passed =
        fk_passes(field->site) > field->ordinal && (miss == NULL || miss->ordinal > field->ordinal);
    loss = passed ? loss + fk_trace_loss() : UINT32_MAX;
    outside += each->at - field->at >= field->width;
  }
  layout->count--;
  /* A field that only undoes a witness loses nothing by it, and must not win by that. */
  return outside > 0 && loss != UINT32_MAX ? loss + (uint32_t)(WITNESSES - outside) * UINT16_MAX
                                           : UINT32_MAX;
}

static bool may_be_lowest_byte(const hunt *self, size_t at) {
  const fk_miss *miss = run_changed(self, at, 1);
  if (miss == NULL || miss->ordinal != self->field.ordinal) {
    return false;
  }
  uint8_t difference = (uint8_t)(miss->comparison.numbers[0] - miss->comparison.numbers[1]);
  return difference == 1 || difference == UINT8_MAX;
}

/* Any byte of a plain sum can make up for the others, so the one that costs least is taken. */
static bool find_place(hunt *self, uint64_t until_ns) {
  const fk_mutant *mutant = self->mutant;
  bool prefers_last = fk_below(mutant->havoc, 2) == 0;
  uint32_t least = UINT32_MAX;
  for (size_t i = 0;
       i < mutant->base_size && least > 0 && mutant->havoc->state->searched_ns < until_ns; i++) {
    size_t at = prefers_last ? mutant->base_size - 1 - i : i;
    for (unsigned way = may_be_lowest_byte(self, at) ? 0 : 15; way < 15; way++) {
      fk_number_field field = self->field;
      field.width = (uint8_t)(1 << (way / 3 + 1) / 2);
      field.form = (uint8_t)(way / 3 % 2);
      field.role = (uint8_t)(FK_XORED + way % 3);
      field.at = (uint32_t)(field.form == FK_BIG_ENDIAN ? at + 1 - field.width : at);
      uint32_t loss = (uint64_t)field.at + field.width <= mutant->base_size
                          ? try_field(self, &field)
                          : UINT32_MAX;
      self->field = loss < least ? field : self->field;
      least = FK_MIN(least, loss);
    }
  }
  return least != UINT32_MAX;
}

static bool is_worth_a_hunt(const fk_mutant *mutant, const fk_comparison *comparison) {
  uint64_t constant = comparison->numbers[0];
  return comparison->constant &&
         (constant == 0 || (constant >= UINT8_MAX && (constant & (constant + 1)) == 0)) &&
         fk_is_always_equal(comparison) &&
         *fk_trust_in(mutant->havoc, comparison->site) > -FK_TRUSTED;
}

void fk_learn_checksums(fk_mutant *mutant) {
  fk_layout *layout = &mutant->base_layout;
  uint64_t until_ns = mutant->havoc->state->searched_ns + FK_LEARNING_NS / 4;
  size_t spans = 0;
  for (size_t i = 0; i < layout->count; i++) { /* another byte may serve better by now */
    layout->fields[spans] = layout->fields[i];
    spans += layout->fields[i].role == FK_SPAN;
  }
  layout->count = spans;
  for (size_t i = 0; i < mutant->log->count && mutant->havoc->state->searched_ns < until_ns; i++) {
    const fk_comparison *each = &mutant->log->items[i];
    if (!is_worth_a_hunt(mutant, each)) {
      continue;
    }
    int found = 0;
    fk_choose_checks(mutant, each->site);
    for (hunt self = {.mutant = mutant, .field.site = each->site};
         found < DEEPEST && layout->count < FK_MOST_FIELDS && find_witnesses(&self) &&
         find_place(&self, until_ns);
         found++) {
      layout->fields[layout->count++] = self.field;
    }
    fk_add_trust(mutant->havoc, each->site, found > 0 ? FK_TRUSTED : -DOUBT);
  }
  fk_choose_checks(mutant, 0);
}
