/* Moves whole pieces of a text: tokens, bracketed groups and the items of lists. Trimmed entries
 * supply them, much as in Grimoire (Blazytko and others, 2019). */
#include "havoc/corpus.h"
#include "havoc/mutant.h"
#include "support/bytes.h"

enum {
  FARTHEST = 512 /* that a piece is looked for, and may reach */
};

typedef struct text {
  const uint8_t *data;
  size_t size;
} text;

typedef struct piece {
  size_t at;
  size_t size; /* 0 if there is none */
} piece;

static bool is_letter(uint8_t byte) {
  return (byte | 32U) - 'a' < 26 || (unsigned)byte - '0' < 10 || byte == '_';
}

static uint8_t closer_of(uint8_t byte) {
  return byte == '(' ? ')' : byte == '[' || byte == '{' || byte == '<' ? byte + 2 : 0;
}

bool fk_is_text(const uint8_t *data, size_t size) {
  size_t odd = 0;
  for (size_t i = 0; i < size; i++) {
    odd += data[i] < '\t' || data[i] > '~';
  }
  return odd <= size / 8;
}

/* A token; a group with its brackets or quotes; or all from another mark until that mark comes
 * again outside brackets, or the group around it ends. */
static piece piece_at(text in, size_t at) {
  uint8_t first = in.data[at];
  size_t limit = FK_MIN(in.size, at + FARTHEST);
  size_t end = at + 1;
  if (is_letter(first)) {
    while (at > 0 && end - at < FARTHEST && is_letter(in.data[at - 1])) {
      at--;
    }
    while (end < limit && is_letter(in.data[end])) {
      end++;
    }
    return (piece){at, end - at};
  }
  bool quoted = first == '"' || first == '\'';
  for (size_t depth = 0; end < limit; end++) {
    uint8_t byte = in.data[end];
    bool closes =
        !quoted && (byte == ')' || byte == ']' || byte == '}' || (byte == '>' && first == '<'));
    if (depth == 0 && (closes || (byte == first && closer_of(first) == 0))) {
      return (piece){at, end - at + (quoted || closer_of(first) != 0)};
    }
    depth += !quoted && closer_of(byte) != 0 && (byte != '<' || first == '<');
    depth -= closes;
  }
  return (piece){at, end - at};
}

/* One that begins as `like` does. */
static piece piece_like(const fk_mutant *mutant, text in, uint8_t like) {
  size_t at = fk_below(mutant->havoc, in.size);
  for (size_t left = FK_MIN(in.size, (size_t)FARTHEST); left > 0; left--) {
    if (is_letter(like) ? is_letter(in.data[at]) : in.data[at] == like) {
      return piece_at(in, at);
    }
    at = at + 1 < in.size ? at + 1 : 0;
  }
  return (piece){0, 0};
}

/* Marks are rarer than letters, and say more. */
static piece piece_from(text in, size_t at, const fk_havoc *havoc) {
  for (size_t left = fk_below(havoc, 3) == 0 ? 0 : 16;
       left > 0 && at + 1 < in.size && is_letter(in.data[at]); left--) {
    at++;
  }
  return piece_at(in, at);
}

void fk_move_text(fk_mutant *mutant) {
  const fk_havoc *havoc = mutant->havoc;
  piece old = piece_from((text){mutant->data, mutant->size}, fk_some_place(mutant), havoc);
  size_t way = fk_below(havoc, 8);
  if (way == 0) {
    fk_replace(mutant, old.at, FK_MIN(old.size, mutant->size - 1), NULL, 0);
    return;
  }
  fk_entry entry = fk_some_entry(havoc);
  text other = fk_below(havoc, 4) == 0 ? (text){mutant->base, mutant->base_size}
                                       : (text){havoc->corpus->arena + entry.start, entry.size};
  piece taken = way < 6 ? piece_like(mutant, other, mutant->data[old.at]) : (piece){0, 0};
  if (taken.size == 0) {
    size_t at = way % 2 == 0 && entry.spot > 0 ? entry.spot - 1 : fk_below(havoc, other.size);
    taken = piece_from(other, FK_MIN(at, other.size - 1), havoc);
  }
  bool inserts = way % 2 == 1 && way > 1;
  fk_replace(mutant, old.at + (inserts ? fk_below(havoc, 2) * old.size : 0), inserts ? 0 : old.size,
             other.data + taken.at, taken.size);
}

void fk_replace_token(fk_mutant *mutant, const uint8_t *bytes, size_t size) {
  piece old = piece_like(mutant, (text){mutant->data, mutant->size}, 'a');
  fk_replace(mutant, old.at, old.size, bytes, size);
}
