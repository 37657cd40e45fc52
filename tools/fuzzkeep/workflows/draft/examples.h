/* How the project's own sources call its functions: in which order, and with which constants and
 * inputs. They are read as text, so this only says what to try first. */
#ifndef FUZZKEEP_WORKFLOWS_DRAFT_EXAMPLES_H
#define FUZZKEEP_WORKFLOWS_DRAFT_EXAMPLES_H

#include "workflows/draft/api.h"

/* Returns what the files show of the API's functions. */
json_t *fk_read_examples(const fk_api *api, const fk_strings *paths);

/* Returns, by the name of each template, the standard type that the files give it most often. */
json_t *fk_read_instances(const fk_strings *paths);

bool fk_is_readme(const char *path);

size_t fk_uses_in_examples(const json_t *examples, const fk_function *function);
bool fk_is_in_readme(const json_t *examples, const fk_function *function);
/* How often `second` is called shortly after `first`. */
size_t fk_follows_in_examples(const json_t *examples, const fk_function *first,
                              const fk_function *second);
/* An array of the string literals near its calls, or NULL. They may hold any bytes, but none looks
 * like a secret. */
const json_t *fk_strings_in_examples(const json_t *examples, const fk_function *function);
/* Appends the commonest few that stand at that position of its calls, unless the list has them. */
void fk_constants_in_examples(const json_t *examples, const fk_function *function, size_t position,
                              fk_strings *constants);

/* Forgets the constants of the function that have a name which only the examples declare. */
void fk_forget_constants(json_t *examples, const fk_function *function, const char *name);

#endif
