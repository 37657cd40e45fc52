/* Recognizes private keys and the tokens of well-known services by their shape. */
#ifndef FUZZKEEP_CORE_SECRETS_H
#define FUZZKEEP_CORE_SECRETS_H

#include "support/bytes.h"

/* What `content` seems to hold, as in "a GitHub token", or NULL. It never quotes the content. */
const char *fk_find_secret(const fk_bytes *content);

/* Whether two inputs share 8 bytes in a row, or `other` holds all of a shorter `secret`. */
bool fk_shares_content(const fk_bytes *secret, const fk_bytes *other);

#endif
