/* Reads a regular expression. What it does not know is an error, never a literal. */
#include "draws/pattern.h"
#include "support/text.h"

#include <stdlib.h>
#include <string.h>

typedef struct pattern_parser {
  fk_pattern *pattern;
  const char *text;
  const char *at;
  const char *problem; /* the first; `at` stays where it was found */
} pattern_parser;

/* The members of a class. Characters past ASCII are alternatives in `wide`, or that is 0. */
typedef struct byte_class {
  fk_term narrow;
  uint32_t wide;
} byte_class;

static uint32_t refuse_pattern(pattern_parser *p, const char *problem) {
  p->problem = p->problem != NULL ? p->problem : problem;
  return 0;
}

static bool skip(pattern_parser *p, const char *text) {
  bool found = p->problem == NULL && fk_starts_with(p->at, text);
  p->at += found ? strlen(text) : 0;
  return found;
}

static uint32_t new_term(pattern_parser *p, fk_term term) {
  fk_pattern *to = p->pattern;
  if ((to->term_count & (to->term_count - 1)) == 0) {
    to->terms = (fk_term *)fk_resize(to->terms, (size_t)to->term_count * 2 + 1, sizeof term);
  }
  for (unsigned byte = 0; byte < 256; byte++) {
    term.count += term.bytes[byte / 8] >> byte % 8 & 1U;
  }
  to->terms[to->term_count] = term;
  return to->term_count++;
}

static uint32_t join(pattern_parser *p, fk_term_kind kind, uint32_t first, uint32_t second) {
  return new_term(p, (fk_term){.kind = kind, .first = first, .second = second});
}

static void add_bytes(fk_term *term, unsigned low, unsigned high) {
  term->kind = FK_TERM_BYTE;
  for (unsigned byte = low; byte <= high; byte++) {
    term->bytes[byte / 8] |= (uint8_t)(1U << byte % 8);
  }
}

/* Cuts the range until each byte of its characters' UTF-8 has a range of its own. */
static void add_characters(pattern_parser *p, byte_class *to, uint32_t low, uint32_t high) {
  static const uint32_t ends[] = {0x7f, 0x7ff, 0xd7ff, 0xdfff, 0xffff};
  uint32_t cut = high;
  for (size_t i = 0; cut == high && i < FK_COUNT(ends); i++) {
    cut = low <= ends[i] && ends[i] < high ? ends[i] : cut;
  }
  for (uint32_t tail = 0x3f; cut == high && low > 0x7f && (low | tail) < high;
       tail = tail << 6 | 0x3f) {
    cut = (low & tail) != 0 ? low | tail : (high & tail) != tail ? (high & ~tail) - 1 : cut;
  }
  if (cut != high) {
    add_characters(p, to, low, cut);
    add_characters(p, to, cut + 1, high);
  } else if (high <= 0x7f) {
    add_bytes(&to->narrow, low, high);
  } else if (low < 0xd800 || low > 0xdfff) {
    char first[4];
    char last[4];
    uint32_t sequence = 0;
    fk_utf8_write(first, low);
    for (size_t i = 0, size = fk_utf8_write(last, high); i < size; i++) {
      fk_term byte = {.kind = FK_TERM_BYTE};
      add_bytes(&byte, (uint8_t)first[i], (uint8_t)last[i]);
      sequence = join(p, FK_TERM_BOTH, sequence, new_term(p, byte));
    }
    to->wide = to->wide != 0 ? join(p, FK_TERM_EITHER, to->wide, sequence) : sequence;
  }
}

/* Adds the ASCII characters, other than NUL, that are not in `others`. */
static void add_all_but(fk_term *term, const fk_term *others) {
  for (unsigned byte = 1; byte <= 0x7f; byte++) {
    if ((others->bytes[byte / 8] >> byte % 8 & 1) == 0) {
      add_bytes(term, byte, byte);
    }
  }
}

static bool parse_named_class(pattern_parser *p, fk_term *to) {
  static const char *const classes[][3] = {
      {"\\d", "\\D", "09"}, {"\\w", "\\W", "09AZaz__"}, {"\\s", "\\S", "\t\n\f\r  "}};
  for (size_t i = 0; i < FK_COUNT(classes); i++) {
    fk_term others = {.kind = FK_TERM_BYTE};
    bool negated = skip(p, classes[i][1]);
    if (negated || skip(p, classes[i][0])) {
      for (const char *range = classes[i][2]; *range != '\0'; range += 2) {
        add_bytes(negated ? &others : to, (uint8_t)range[0], (uint8_t)range[1]);
      }
      if (negated) {
        add_bytes(&others, '\v', i == 2 ? '\v' : 0); /* engines differ on whether it is a space */
        add_all_but(to, &others);
      }
      return true;
    }
  }
  return false;
}

/* Sets *is_byte if it was written as one. */
static uint32_t parse_character(pattern_parser *p, bool *is_byte) {
  static const char letters[] = "tnrfv";
  static const char controls[] = "\t\n\r\f\v";
  uint32_t code = 0;
  if (skip(p, "\\x")) {
    if (strspn(p->at, "0123456789abcdefABCDEF") < 2) {
      return refuse_pattern(p, "\\x needs two hexadecimal digits");
    }
    char digits[3] = {p->at[0], p->at[1], '\0'};
    p->at += 2;
    *is_byte = true;
    return (uint32_t)strtoul(digits, NULL, 16);
  }
  if (skip(p, "\\") &&
      (*p->at == '\0' || strchr(" !\"#$%&'()*+,-./:;<=>?@[\\]^_`{|}~", *p->at) == NULL)) {
    const char *letter = *p->at != '\0' ? strchr(letters, *p->at) : NULL;
    p->at += letter != NULL ? 1 : 0;
    return letter != NULL ? (uint32_t)controls[letter - letters]
                          : refuse_pattern(p, "this escape is not supported");
  }
  size_t size = *p->at != '\0' ? fk_utf8_read(p->at, strlen(p->at), &code) : 0;
  p->at += size;
  return size > 0 ? code
                  : refuse_pattern(p, *p->at == '\0' ? "a [ has no ]"
                                                     : "this is not UTF-8; write a byte as \\xNN");
}

static void parse_range(pattern_parser *p, byte_class *to, bool in_class) {
  bool low_is_byte = false;
  if (parse_named_class(p, &to->narrow)) {
    return;
  }
  uint32_t low = parse_character(p, &low_is_byte);
  uint32_t high = low;
  bool high_is_byte = low_is_byte;
  if (in_class && !fk_starts_with(p->at, "-]") && skip(p, "-")) {
    high_is_byte = false;
    high = parse_character(p, &high_is_byte);
  }
  if (low > high || (low > 0x7f && low_is_byte != high_is_byte)) {
    refuse_pattern(p, "this range is backwards, or goes from a byte to a character");
  } else if (high_is_byte) {
    add_bytes(&to->narrow, low, high);
  } else {
    add_characters(p, to, low, high);
  }
}

static void parse_class(pattern_parser *p, byte_class *to) {
  byte_class others = {{.kind = FK_TERM_BYTE}, 0};
  bool negated = skip(p, "^");
  do {
    if (fk_starts_with(p->at, "[:") || *p->at == ']') {
      refuse_pattern(p, *p->at == ']' ? "write ] as \\] in a class"
                                      : "a class such as [:alpha:] is not supported; write a-zA-Z");
    } else {
      if (fk_starts_with(p->at, "\\s") || fk_starts_with(p->at, "\\S")) {
        add_bytes(&others.narrow, '\v', '\v'); /* which a negated class must then leave out too */
      }
      parse_range(p, negated ? &others : to, true);
    }
  } while (p->problem == NULL && !skip(p, "]"));
  if (negated) {
    add_all_but(&to->narrow, &others.narrow);
  }
}

static uint32_t parse_alternatives(pattern_parser *p, size_t depth);

static uint32_t parse_atom(pattern_parser *p, size_t depth) {
  byte_class members = {{.kind = FK_TERM_EMPTY}, 0};
  if (skip(p, "(?:") || (!fk_starts_with(p->at, "(?") && skip(p, "("))) {
    uint32_t group = parse_alternatives(p, depth + 1);
    return skip(p, ")") ? group : refuse_pattern(p, "a ( has no )");
  }
  if (strchr("(*+?{^$", *p->at) != NULL) {
    return refuse_pattern(
        p, *p->at == '(' ? "of the groups that start with (?, only (?: is supported"
           : *p->at == '^' || *p->at == '$'
               ? "^ may only start the pattern, and $ may only end it"
               : "there is nothing to repeat; for the character itself, put \\ before it");
  }
  if (skip(p, ".")) {
    fk_term line_ends = {.kind = FK_TERM_BYTE};
    add_bytes(&line_ends, '\n', '\n');
    add_bytes(&line_ends, '\r', '\r');
    add_all_but(&members.narrow, &line_ends);
  } else if (skip(p, "[")) {
    parse_class(p, &members);
  } else {
    parse_range(p, &members, false);
  }
  if (members.narrow.kind != FK_TERM_BYTE) {
    return members.wide != 0 ? members.wide : refuse_pattern(p, "this class has no character");
  }
  uint32_t narrow = new_term(p, members.narrow);
  return members.wide != 0 ? join(p, FK_TERM_EITHER, narrow, members.wide) : narrow;
}

static uint32_t parse_count(pattern_parser *p) {
  size_t digits = strspn(p->at, "0123456789");
  unsigned long count = digits > 0 && digits < 5 ? strtoul(p->at, NULL, 10) : FK_MAX_REPEAT + 1;
  p->at += digits;
  return count <= FK_MAX_REPEAT ? (uint32_t)count
                                : refuse_pattern(p, "a repeat takes counts from 0 to 1000");
}

static uint32_t parse_repeat(pattern_parser *p, uint32_t atom) {
  fk_term term = {.kind = FK_TERM_REPEAT, .first = atom, .max = FK_UNBOUNDED};
  if (skip(p, "{")) {
    term.min = parse_count(p);
    term.max = !skip(p, ",") ? term.min : *p->at == '}' ? FK_UNBOUNDED : parse_count(p);
    if (term.min > term.max || !skip(p, "}")) {
      return refuse_pattern(p, "write a repeat as {3}, {3,} or {3,5}");
    }
  } else if (skip(p, "+")) {
    term.min = 1;
  } else if (skip(p, "?")) {
    term.max = 1;
  } else if (!skip(p, "*")) {
    return atom;
  }
  skip(p, "?"); /* a lazy repeat has the same matches */
  return term.max == 0 || atom == 0 ? 0 : new_term(p, term);
}

static uint32_t parse_sequence(pattern_parser *p, size_t depth) {
  uint32_t sequence = 0;
  if (depth == 0) {
    skip(p, "^");
  }
  while (p->problem == NULL && *p->at != '\0' && *p->at != '|' && *p->at != ')') {
    if (depth == 0 && *p->at == '$' && (p->at[1] == '\0' || p->at[1] == '|')) {
      p->at++;
    } else {
      uint32_t part = parse_repeat(p, parse_atom(p, depth));
      sequence = sequence != 0 ? join(p, FK_TERM_BOTH, sequence, part) : part;
    }
  }
  return sequence;
}

static uint32_t parse_alternatives(pattern_parser *p, size_t depth) {
  if (depth > FK_MAX_PATTERN_DEPTH) {
    return refuse_pattern(p, "groups nest deeper than the limit of 100");
  }
  uint32_t either = parse_sequence(p, depth);
  while (skip(p, "|")) {
    either = join(p, FK_TERM_EITHER, either, parse_sequence(p, depth));
  }
  return either;
}

bool fk_pattern_parse(fk_pattern *pattern, const char *text, uint32_t *root, fk_error *error) {
  pattern_parser p = {pattern, text, text, NULL};
  if (strlen(text) > FK_MAX_PATTERN_SIZE) {
    return fk_fail(error, "it is longer than the limit of %d bytes", FK_MAX_PATTERN_SIZE);
  }
  new_term(&p, (fk_term){.kind = FK_TERM_EMPTY});
  *root = parse_alternatives(&p, 0);
  if (*p.at != '\0') {
    refuse_pattern(&p, "a ) has no (");
  }
  return p.problem == NULL ||
         fk_fail(error, "at byte %lu, %s", (unsigned long)(p.at - text) + 1, p.problem);
}
