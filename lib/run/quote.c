#include "run/quote.h"
#include "target/inputs.h"

#include <stdlib.h>
#include <string.h>

enum {
  LONGEST_QUOTE = 4,        /* lines */
  LONGEST_QUOTED_LINE = 120 /* characters that are no blanks */
};

typedef struct source_file {
  fk_strings code; /* of each line; it starts with a blank if the line is indented */
  size_t at;       /* the index of the line of the place; past the end if there is none */
} source_file;

/* Reads one line from `*text` on. */
static char *read_code(const char **text, const char *end, bool *in_comment) {
  fk_bytes code = {0};
  size_t visible = 0;
  char literal = '\0';
  bool escaped = false;
  bool blank = false;
  bool over = false;
  const char *at = *text;
  for (; at < end && *at != '\n'; at++) {
    bool in_code = !*in_comment && literal == '\0' && !over;
    over = over || (in_code && fk_starts_with(at, "//"));
    if (fk_starts_with(at, *in_comment ? "*/" : "/*") && (in_code || *in_comment)) {
      *in_comment = !*in_comment;
      blank = true;
      at++;
    } else if (*in_comment || over || (uint8_t)*at <= ' ') {
      blank = true;
    } else {
      if (*at == literal && !escaped) {
        literal = '\0';
      } else if (literal == '\0' && (*at == '"' || *at == '\'')) {
        literal = *at;
      }
      escaped = !escaped && *at == '\\';
      if (visible++ < LONGEST_QUOTED_LINE) {
        fk_bytes_printf(&code, "%s%c", blank ? " " : "", (uint8_t)*at < 0x7f ? *at : '?');
      }
      blank = false;
    }
  }
  *text = at + 1;
  return fk_bytes_take(&code);
}

static source_file read_source(const char *place) {
  const char *colon = strrchr(place, ':');
  FK_AUTO char *path = fk_copy_n(place, colon != NULL ? (size_t)(colon - place) : 0);
  FK_BYTES(text);
  source_file source = {.at = colon != NULL ? strtoul(colon + 1, NULL, 10) - 1 : SIZE_MAX};
  bool in_comment = false;
  if (fk_input_read(path, &text, FK_IGNORED)) {
    const char *end = fk_bytes_text(&text) + text.size;
    for (const char *at = fk_bytes_text(&text); at < end;) {
      fk_strings_adopt(&source.code, read_code(&at, end, &in_comment));
    }
  }
  return source;
}

static bool is_same_code(const char *a, const char *b) {
  while (*(a += *a == ' ') == *(b += *b == ' ') && *a != '\0') {
    a++;
    b++;
  }
  return *a == *b;
}

/* The line before `at` that has more than braces, or SIZE_MAX. */
static size_t line_before(const fk_strings *code, size_t at) {
  while (at-- > 0 && code->items[at][strspn(code->items[at], " {}")] == '\0') {
  }
  return at;
}

static bool is_at(const fk_strings *quote, const fk_strings *code, size_t at) {
  for (size_t i = 0; i < quote->count; i++, at = line_before(code, at)) {
    if (at >= code->count || !is_same_code(quote->items[i], code->items[at])) {
      return false;
    }
  }
  return quote->count > 0;
}

typedef struct twins {
  size_t before;
  size_t after;
} twins;

/* A function is taken to end where a brace starts a line. */
static twins count_twins(const fk_strings *quote, const source_file *source) {
  const fk_strings *code = &source->code;
  twins found = {0, 0};
  size_t at = source->at;
  while (at > 0 && code->items[at - 1][0] != '}') {
    at--;
  }
  for (; at < code->count && code->items[at][0] != '}'; at++) {
    found.before += at < source->at && is_at(quote, code, at);
    found.after += at > source->at && is_at(quote, code, at);
  }
  return found;
}

static bool has_twin(const fk_strings *quote, const source_file *source) {
  twins found = count_twins(quote, source);
  return found.before + found.after > 0;
}

void fk_quote_line(const char *place, fk_strings *quote) {
  source_file source = read_source(place);
  for (size_t at = source.at;
       at < source.code.count && source.code.items[at][0] != '\0' && quote->count < LONGEST_QUOTE &&
       (quote->count == 0 || has_twin(quote, &source));
       at = line_before(&source.code, at)) {
    fk_strings_add(quote, source.code.items[at] + (source.code.items[at][0] == ' '));
  }
  fk_strings_free(&source.code);
}

bool fk_is_quoted_at(const fk_strings *quote, const char *place, bool only) {
  source_file source = read_source(place);
  bool found = is_at(quote, &source.code, source.at) &&
               (!only || quote->count == LONGEST_QUOTE || !has_twin(quote, &source));
  fk_strings_free(&source.code);
  return found;
}

bool fk_is_same_twin(const char *place, const char *other) {
  source_file first = read_source(place);
  source_file second = read_source(other);
  FK_STRINGS(line);
  if (first.at < first.code.count) {
    fk_strings_add(&line, first.code.items[first.at]);
  }
  bool same = is_at(&line, &second.code, second.at);
  if (same) {
    twins mine = count_twins(&line, &first);
    twins theirs = count_twins(&line, &second);
    same = mine.before == theirs.before && mine.after == theirs.after;
  }
  fk_strings_free(&first.code);
  fk_strings_free(&second.code);
  return same;
}

bool fk_is_quoted_in_file(const fk_strings *quote, const char *place) {
  source_file source = read_source(place);
  bool found = false;
  for (size_t at = 0; quote->count > 0 && at < source.code.count; at++) {
    found = found || is_same_code(quote->items[0], source.code.items[at]);
  }
  fk_strings_free(&source.code);
  return found;
}
