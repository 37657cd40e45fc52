#include "words.h"

#include <stdlib.h>
#include <string.h>

void words_free(words *list) {
  for (words *next = NULL; list != NULL; list = next) {
    next = list->next;
    free(list->text);
    free(list);
  }
}

words *words_split(const char *text, size_t size) {
  words *list = NULL;
  for (size_t end = size, start = size;; end = --start) {
    while (start > 0 && text[start - 1] != ' ') {
      start--;
    }
    words *word = malloc(sizeof *word);
    char *copy = word != NULL ? calloc(end - start + 1, 1) : NULL;
    if (copy == NULL) {
      free(word);  /* NOLINT(clang-analyzer-unix.Malloc) */
      return NULL; /* the bug: the words so far are not freed */
    }
    *word = (words){memcpy(copy, text + start, end - start), list};
    list = word;
    if (start == 0) {
      return list;
    }
  }
}
