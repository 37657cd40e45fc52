#include "target/sequence.h"
#include "support/text.h"
#include "target/inputs.h"

#include <string.h>

#define NAME "FuzzKeep sequence "
#define FIRST_LINE NAME "1\n"

enum {
  LONGEST_FRAMING = 64, /* what an item takes besides its input, with the first line */
  SHOWN_ITEMS = 8
};

static bool begins_with(const fk_bytes *file, const char *text) {
  return file->size >= strlen(text) && memcmp(file->data, text, strlen(text)) == 0;
}

bool fk_is_sequence(const fk_bytes *file) {
  return begins_with(file, NAME);
}

static bool read_number(const fk_bytes *file, size_t *at, char end, uint64_t *number) {
  size_t start = *at;
  for (*number = 0;
       *at < file->size && *at - start < 9 && file->data[*at] >= '0' && file->data[*at] <= '9';
       ++*at) {
    *number = *number * 10 + (uint64_t)(file->data[*at] - '0');
  }
  return *at > start && *at < file->size && file->data[(*at)++] == end;
}

bool fk_sequence_next(const fk_bytes *file, fk_item *item) {
  fk_item next = {*file, 1, file->size};
  if (fk_is_sequence(file)) {
    size_t at = FK_MAX(item->next, strlen(FIRST_LINE));
    uint64_t size = 0;
    if (!begins_with(file, FIRST_LINE) || !read_number(file, &at, ' ', &next.times) ||
        !read_number(file, &at, '\n', &size) || next.times == 0 || size >= file->size - at ||
        file->data[at + size] != '\n') {
      return false;
    }
    next.input.data += at;
    next.input.size = (size_t)size;
    next.next = at + (size_t)size + 1;
  } else if (item->times != 0) {
    return false;
  }
  *item = next;
  return true;
}

bool fk_sequence_count(const fk_bytes *file, uint64_t *calls, fk_error *error) {
  fk_item item = {{NULL, 0, 0}, 0, 0};
  for (*calls = 0; fk_sequence_next(file, &item);) {
    *calls += item.times;
  }
  if (fk_is_sequence(file) && !begins_with(file, FIRST_LINE)) {
    return fk_fail(error, "the sequence is not of version 1: a newer FuzzKeep wrote it, or its "
                          "line ends were converted");
  }
  if (item.next != file->size) {
    return fk_fail(error, "the sequence is damaged after byte %lu; restore it from version control",
                   (unsigned long)item.next);
  }
  return *calls <= FK_MAX_SEQUENCE_CALLS ||
         fk_fail(error, "the sequence has more calls than the limit of %d", FK_MAX_SEQUENCE_CALLS);
}

fk_item fk_sequence_last(const fk_bytes *file) {
  fk_item item = {{NULL, 0, 0}, 0, 0};
  while (fk_sequence_next(file, &item)) {
  }
  return item;
}

bool fk_sequence_add(fk_bytes *file, const fk_bytes *input, uint64_t times) {
  if (file->size + input->size + LONGEST_FRAMING > FK_MAX_INPUT_SIZE) {
    return false;
  }
  fk_bytes_printf(file, "%s%lu %lu\n", file->size == 0 ? FIRST_LINE : "", (unsigned long)times,
                  (unsigned long)input->size);
  fk_bytes_add(file, input->data, input->size);
  fk_bytes_add_text(file, "\n");
  return true;
}

void fk_describe_input(fk_bytes *out, const fk_bytes *file, size_t limit) {
  fk_item item = {{NULL, 0, 0}, 0, 0};
  uint64_t calls = 0;
  fk_error error;
  if (!fk_is_sequence(file) || !fk_sequence_count(file, &calls, &error)) {
    fk_text_literal(out, file->data, file->size, limit);
    fk_bytes_printf(out, " (%lu byte%s", (unsigned long)file->size, file->size == 1 ? "" : "s");
  } else {
    for (size_t shown = 0;
         (shown < SHOWN_ITEMS || limit == SIZE_MAX) && fk_sequence_next(file, &item); shown++) {
      fk_bytes_add_text(out, shown > 0 ? ", then " : "");
      fk_text_literal(out, item.input.data, item.input.size, limit);
      if (item.times > 1) {
        fk_bytes_printf(out, " %lu times", (unsigned long)item.times);
      }
    }
    fk_bytes_printf(out, "%s (a sequence of %lu calls in one process",
                    item.next < file->size ? ", ..." : "", (unsigned long)calls);
  }
  fk_bytes_add_text(out, ")");
}
