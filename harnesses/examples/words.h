/* Splits a text at its blanks. */
#ifndef WORDS_H
#define WORDS_H

#include <stddef.h>

typedef struct words {
  char *text;
  struct words *next;
} words;

/* Returns NULL if memory runs out. */
words *words_split(const char *text, size_t size);
void words_free(words *list);

#endif
