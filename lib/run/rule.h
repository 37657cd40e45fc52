/* Rules that describe the inputs of a known failure; see fk_rule. */
#ifndef FUZZKEEP_RUN_RULE_H
#define FUZZKEEP_RUN_RULE_H

#include "run/protocol.h"

#include <stdbool.h>
#include <stddef.h>

void fk_rule_allow(fk_rule *rule, size_t position, uint8_t byte);
bool fk_rule_allows(const fk_rule *rule, size_t position, uint8_t byte);
bool fk_rule_matches(const fk_rule *rule, const uint8_t *data, size_t size);

#endif
