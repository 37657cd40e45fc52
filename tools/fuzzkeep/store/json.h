/* JSON files, through Jansson. */
#ifndef FUZZKEEP_STORE_JSON_H
#define FUZZKEEP_STORE_JSON_H

#include "os/files.h"

#include <jansson.h>

/* A JSON string, or null for NULL. If the text is not UTF-8, it is escaped as in support/text.h. */
json_t *fk_json_text(const char *text);
json_t *fk_json_texts(const fk_strings *texts);
json_t *fk_json_count(uint64_t count);
/* A string of two hexadecimal digits for each byte. */
json_t *fk_json_hex(const fk_bytes *bytes);

/* The string member `key` of an object, or "". Either may be missing. */
const char *fk_json_get_text(const json_t *object, const char *key);
uint64_t fk_json_get_count(const json_t *object, const char *key);

bool fk_json_get_flag(const json_t *object, const char *key);
/* The member `key`, which `make` makes if it is missing. */
json_t *fk_json_member(json_t *object, const char *key, json_t *(*make)(void));
/* Puts `key`, which may be any bytes, in an object that serves as a set. Returns whether it is new.
 */
bool fk_set_add(json_t *set, const char *key);
bool fk_set_has(const json_t *set, const char *key);

/* Appends it, indented and in ASCII. */
void fk_json_print(fk_bytes *out, const json_t *json);
bool fk_json_save(const char *path, const json_t *json, fk_durability durability, fk_error *error);
/* Reads an object whose "format" is 1. Returns NULL on an error. */
json_t *fk_json_load(const char *path, fk_error *error);

#endif
