/* What FK_CHECK_EQ and its siblings say when they fail. */
#include "draws/values.h"
#include "property/test.h"
#include "support/text.h"

#include <stdio.h>
#include <string.h>

enum {
  BRIEF_SIDE = 150, /* two of them and the condition fit in the headline of a finding */
  LEAD = 40         /* of what long sides have in common, before they differ */
};

/* The comma between the two sides in `text`, or NULL. A '<' may open template arguments or not. */
static const char *find_comma(const char *text, bool angles) {
  const char *comma = NULL;
  int depth = 0;
  char quote = '\0';
  for (const char *at = text; *at != '\0'; at++) {
    if (quote != '\0') {
      quote = (char)(*at == quote ? '\0' : quote);
      at += *at == '\\' && at[1] != '\0' ? 1 : 0;
    } else if (*at == '"' || (*at == '\'' && (at == text || at[-1] < '0' || at[-1] > '9'))) {
      quote = *at;
    } else if (strchr(angles ? "([{<" : "([{", *at) != NULL) {
      depth++;
    } else if (strchr(angles ? ")]}>" : ")]}", *at) != NULL) {
      depth -= *at == '>' && at > text && at[-1] == '-' ? 0 : 1;
    } else if (*at == ',' && depth == 0) {
      if (comma != NULL) {
        return NULL;
      }
      comma = at;
    }
  }
  return comma;
}

static void write_condition(fk_bytes *out, const char *sides, const char *relation) {
  const char *comma = find_comma(sides, false);
  comma = comma != NULL ? comma : find_comma(sides, true);
  if (comma != NULL) {
    fk_bytes_printf(out, "%.*s %s %s", (int)(comma - sides), sides, relation,
                    comma + 1 + strspn(comma + 1, " "));
  } else {
    fk_bytes_printf(out, "%s between %s", relation, sides);
  }
}

static void add_part(fk_bytes *out, const fk_bytes *side, size_t common, size_t limit) {
  size_t start = side->size > limit && common > LEAD ? common - LEAD : 0;
  size_t size = FK_MIN(side->size - start, limit);
  fk_bytes_add_text(out, start > 0 ? "..." : "");
  fk_bytes_add(out, fk_bytes_text(side) + start, size);
  fk_bytes_add_text(out, start + size < side->size ? "..." : "");
}

static void show_side(const char *title, const fk_bytes *side, size_t common) {
  fk_bytes part = {NULL, 0, 0};
  fk_bytes line = {NULL, 0, 0};
  add_part(&part, side, common, FK_SHOWN_VALUE_SIZE);
  fk_text_line(&line, part.data, part.size);
  fprintf(stderr, "%s %s\n", title, fk_bytes_text(&line));
  fk_bytes_free(&part);
  fk_bytes_free(&line);
}

/* A failed check does not return, so the texts are kept here. */
void fk_private_fail_between(fk_test *t, const char *file, int line, const char *sides,
                             const char *relation, fk_private_printer print_left, const void *left,
                             fk_private_printer print_right, const void *right) {
  static fk_bytes texts[2];
  static fk_bytes condition;
  static fk_bytes message;
  size_t common = 0;
  texts[0].size = texts[1].size = condition.size = message.size = 0;
  print_left(&texts[0], left);
  print_right(&texts[1], right);
  while (common < FK_MIN(texts[0].size, texts[1].size) &&
         texts[0].data[common] == texts[1].data[common]) {
    common++;
  }
  if (FK_MAX(texts[0].size, texts[1].size) > BRIEF_SIDE) {
    show_side("left: ", &texts[0], common);
    show_side("right:", &texts[1], common);
  }
  add_part(&message, &texts[0], common, BRIEF_SIDE);
  fk_bytes_add_text(&message, " vs ");
  add_part(&message, &texts[1], common, BRIEF_SIDE);
  fk_bytes_replace(&message, '\0', ' ');
  write_condition(&condition, sides, relation);
  fk_private_fail(t, file, line, condition.data, "%s", message.data);
}
