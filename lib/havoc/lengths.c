/* A number is a length or an offset if raising it loses coverage, and putting in as many bytes
 * where it points brings that back. FrameShift (Green, Le Goues and Brown, 2025) has the idea. */
#include "havoc/stages.h"
#include "support/bytes.h"

#include <stdlib.h>
#include <string.h>

enum {
  MOST_GUESSES = 1024,
  OVERFILL = 320, /* bytes; more than most buffers for a name or a record hold */
  BLOCK = 16 /* the fewest bytes that are changed together, to see whether any of them matters */
};

typedef struct guess {
  fk_number_field field;
  uint32_t loss; /* from raising it alone */
} guess;

static guess guesses[MOST_GUESSES];
static size_t guess_count;
static uint64_t guessing_until_ns;
static uint8_t shift; /* of these guesses */
static uint8_t widest;

/* Moves no byte out of line with a word, and is too much to pass for padding. In a long input, a
 * short length and the byte beside it look like a long one, so that byte is raised too. */
static uint32_t raise_of(const fk_number_field *field) {
  bool is_long = (field->end - field->start) >> field->shift > UINT8_MAX;
  return field->form == FK_DECIMAL ? 1 : is_long ? 256 + 16 : 16;
}

static uint32_t run_for_loss(fk_mutant *mutant) {
  fk_parts_begin(FK_PART_FIELDS);
  fk_run_mutant(mutant);
  return fk_trace_loss();
}

static bool has_time(const fk_mutant *mutant) {
  return mutant->havoc->state->searched_ns < guessing_until_ns;
}

static void add_guess(fk_number_field field, uint64_t start, uint64_t value, size_t size,
                      uint32_t loss) {
  field.shift = field.form == FK_DECIMAL ? 0 : shift;
  value <<= field.shift;
  bool points_back = field.width == 4 && start == 0 && value > 0 && value <= field.at;
  if (start + value <= size && (start + value >= field.at + field.width || points_back) &&
      guess_count < MOST_GUESSES) {
    field.start = (uint32_t)start;
    field.end = (uint32_t)(start + value);
    guesses[guess_count++] = (guess){field, loss};
  }
}

/* The widest number that has its lowest byte at `at`, and is no larger than the input. */
static size_t numbers_at(const fk_mutant *mutant, size_t at, bool text, fk_number_field found[2]) {
  const uint8_t *data = mutant->base;
  size_t size = mutant->base_size;
  size_t least = fk_is_stuck(mutant->havoc) ? 0 : 1; /* zeros are too many to try sooner */
  size_t count = 0;
  if (text) {
    uint8_t width = 0;
    while (width <= at && width < 6 && (unsigned)data[at - width] - '0' < 10) {
      width++;
    }
    found[0] =
        (fk_number_field){.at = (uint32_t)(at + 1 - width), .width = width, .form = FK_DECIMAL};
    return width > 0 && at + 1 < size && (unsigned)data[at + 1] - '0' >= 10;
  }
  for (uint8_t width = widest; width > 0 && count == 0; width /= 2) {
    for (unsigned big = 0; big < (width > 1 ? 2U : 1U); big++) {
      size_t first = big != 0 ? at + 1 - width : at;
      found[count] = (fk_number_field){.at = (uint32_t)first, .width = width, .form = (uint8_t)big};
      count += first < size && first + width <= size &&
               fk_read_field(&found[count], data) - least < size;
    }
  }
  return count;
}

static bool is_known(const fk_layout *layout, const fk_number_field *field) {
  for (size_t i = 0; i < layout->count; i++) {
    const fk_number_field *known = &layout->fields[i];
    if (known->at < field->at + field->width && field->at < known->at + known->width) {
      return true;
    }
  }
  return false;
}

/* Records nest or follow each other. An offset may point anywhere. */
static bool crosses_known(const fk_layout *layout, const fk_number_field *field) {
  for (size_t i = 0; i < layout->count && field->start >= field->at; i++) {
    const fk_number_field *known = &layout->fields[i];
    const fk_number_field *first = known->at < field->at ? known : field;
    const fk_number_field *second = first == known ? field : known;
    if (known->role == FK_SPAN && known->start >= known->at && second->at < first->end &&
        first->end < second->end) {
      return true;
    }
  }
  return false;
}

static bool raise_field(fk_mutant *mutant, const fk_number_field *field) {
  return fk_write_field(field, mutant->data, fk_read_field(field, mutant->data) + raise_of(field));
}

static void guess_at(fk_mutant *mutant, size_t at, bool text) {
  fk_number_field found[2];
  uint32_t loss = 0;
  for (size_t i = 0, count = numbers_at(mutant, at, text, found); i < count; i++) {
    uint64_t value = fk_read_field(&found[i], mutant->base);
    fk_restore(mutant);
    if (is_known(&mutant->base_layout, &found[i]) || !raise_field(mutant, &found[i]) ||
        (loss = loss != 0 ? loss : run_for_loss(mutant)) == 0) {
      continue;
    }
    add_guess(found[i], found[i].at + found[i].width + text, value, mutant->base_size, loss);
    if (!text) {
      add_guess(found[i], found[i].at, value, mutant->base_size, loss);
    }
    if (found[i].width == 4 && !text) { /* a type may come between */
      add_guess(found[i], found[i].at + 8, value, mutant->base_size, loss);
    }
    if (!text && found[i].at > 0) {
      add_guess(found[i], 0, value, mutant->base_size, loss);
    }
  }
}

static bool matters(fk_mutant *mutant, size_t start, size_t end) {
  fk_restore(mutant);
  for (size_t i = start; i < end; i++) {
    bool changes = mutant->data[i] != 0 || fk_is_stuck(mutant->havoc);
    mutant->data[i] = (uint8_t)(mutant->data[i] + 16 * changes);
  }
  return run_for_loss(mutant) > 0;
}

/* It passes over what does not matter in ever longer steps. */
static void make_guesses(fk_mutant *mutant) {
  bool text = fk_is_text(mutant->base, mutant->base_size);
  guess_count = 0;
  for (size_t at = 0, step = BLOCK;
       at < mutant->base_size && guess_count < MOST_GUESSES && has_time(mutant);) {
    size_t end = FK_MIN(at + step, mutant->base_size);
    if (!text && !matters(mutant, at, end)) {
      at = end;
      step *= 2;
    } else if (step > BLOCK) {
      step = FK_MAX(step / 4, (size_t)BLOCK);
    } else {
      for (; at < end; at++) {
        guess_at(mutant, at, text);
      }
    }
  }
}

/* A span that starts further on than its field ends is the last guess about that field. */
static int64_t rank_of(const fk_number_field *field) {
  bool has_gap = field->start > field->at + field->width + 1;
  return has_gap ? (int64_t)field->end - (field->start - field->at) - 1 : field->end;
}

/* What lies further back must be known first, and so must what lies around. */
static int by_rank(const void *a, const void *b) {
  const fk_number_field *x = a;
  const fk_number_field *y = b;
  int64_t order = rank_of(x) != rank_of(y) ? rank_of(y) - rank_of(x)
                  : x->at != y->at         ? (int64_t)x->at - y->at
                                           : (int64_t)x->form - y->form;
  return (order > 0) - (order < 0);
}

static bool lengthen(fk_mutant *mutant, const fk_number_field *field, bool raises) {
  size_t size = raise_of(field) << field->shift;
  fk_restore(mutant);
  if (mutant->size + size > mutant->room || (raises && !raise_field(mutant, field))) {
    return false;
  }
  fk_replace(mutant, field->end, 0, NULL, size);
  memset(mutant->data + field->end, field->form == FK_DECIMAL ? mutant->base[field->end - 1] : 0,
         size);
  return true;
}

/* Where lengths must agree exactly, the outer one brings back only a little, but more than the
 * bytes alone do. */
static bool proves_true(fk_mutant *mutant, const guess *tried) {
  if (!lengthen(mutant, &tried->field, true)) {
    return false;
  }
  uint32_t loss = run_for_loss(mutant);
  return loss < tried->loss &&
         (loss <= tried->loss / 8 ||
          (lengthen(mutant, &tried->field, false) && loss < run_for_loss(mutant)));
}

static void try_guess(fk_mutant *mutant, const guess *tried) {
  fk_layout *layout = &mutant->base_layout;
  if (layout->count < FK_MOST_FIELDS && !is_known(layout, &tried->field) &&
      proves_true(mutant, tried)) {
    layout->fields[layout->count++] = tried->field;
  }
}

/* Where records must fill the one around them, only the last of them has room for more bytes. So
 * all lengths that end in one place are tried at once. */
static void try_together(fk_mutant *mutant, size_t first) {
  fk_layout *layout = &mutant->base_layout;
  const fk_number_field *outer = &guesses[first].field;
  size_t known = layout->count;
  uint32_t least = UINT32_MAX;
  for (size_t i = first;
       i < guess_count && guesses[i].field.end == outer->end && layout->count < FK_MOST_FIELDS;
       i++) {
    if (!is_known(layout, &guesses[i].field)) {
      layout->fields[layout->count++] = guesses[i].field;
      least = FK_MIN(least, guesses[i].loss);
    }
  }
  if (layout->count < known + 2 || !lengthen(mutant, outer, false) ||
      run_for_loss(mutant) > least / 8) {
    layout->count = known;
  }
}

/* Where more of a header follows a length, its span often ends with the one around both. */
static void try_enclosing_end(fk_mutant *mutant, guess moved) {
  const fk_layout *layout = &mutant->base_layout;
  uint32_t end = UINT32_MAX;
  for (size_t i = 0; i < layout->count; i++) {
    const fk_number_field *outer = &layout->fields[i];
    if (outer->role == FK_SPAN && outer->start <= moved.field.at && moved.field.at < outer->end) {
      end = FK_MIN(end, outer->end);
    }
  }
  if (end != UINT32_MAX && end > moved.field.end) {
    moved.field.start += end - moved.field.end;
    moved.field.end = end;
    try_guess(mutant, &moved);
  }
}

/* Random changes seldom leave all else in a long input as it is. */
static void overfill(fk_mutant *mutant, fk_number_field field) {
  fk_restore(mutant);
  fk_resize_span(mutant, field, field.end - field.start + OVERFILL);
  run_for_loss(mutant);
}

/* Other units than bytes have their turn in a later study. So do narrow numbers, which in a long
 * input can pass for wide ones. */
void fk_learn_lengths(fk_mutant *mutant, bool again) {
  size_t way = again ? fk_below(mutant->havoc, 8) : 0;
  shift = (uint8_t)(way < 4 ? way : 0);
  widest = way == 4 ? 2 : way == 5 ? 1 : 4;
  guessing_until_ns = mutant->havoc->state->searched_ns + FK_LEARNING_NS / 2;
  size_t known = mutant->base_layout.count;
  size_t room = mutant->room;
  mutant->room = mutant->havoc->max_size;
  make_guesses(mutant);
  guessing_until_ns += FK_LEARNING_NS / 2;
  qsort(guesses, guess_count, sizeof *guesses, by_rank);
  for (size_t i = 0; i < guess_count && has_time(mutant); i++) {
    const fk_number_field *field = &guesses[i].field;
    if (crosses_known(&mutant->base_layout, field)) {
      continue;
    }
    if (i == 0 || guesses[i - 1].field.end != field->end) {
      try_together(mutant, i);
    }
    if (field->start == field->at + field->width) {
      try_enclosing_end(mutant, guesses[i]);
    }
    try_guess(mutant, &guesses[i]);
  }
  while (known < mutant->base_layout.count) {
    overfill(mutant, mutant->base_layout.fields[known++]);
  }
  mutant->room = room;
}
