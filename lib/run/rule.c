#include "run/rule.h"

void fk_rule_allow(fk_rule *rule, size_t position, uint8_t byte) {
  rule->allowed[position][byte / 8] |= (uint8_t)(1U << byte % 8);
}

bool fk_rule_allows(const fk_rule *rule, size_t position, uint8_t byte) {
  return (rule->allowed[position][byte / 8] & (1U << byte % 8)) != 0;
}

bool fk_rule_matches(const fk_rule *rule, const uint8_t *data, size_t size) {
  if (size < rule->size || (rule->anchor == FK_ANCHOR_WHOLE && size != rule->size)) {
    return false;
  }
  if (rule->anchor == FK_ANCHOR_EVERY) {
    while (size > 0 && fk_rule_allows(rule, 0, data[size - 1])) {
      size--;
    }
    return size == 0;
  }
  size_t first = rule->anchor == FK_ANCHOR_END ? size - rule->size : 0;
  size_t last = rule->anchor == FK_ANCHOR_START ? 0 : size - rule->size;
  for (size_t start = first; start <= last; start++) {
    size_t matched = 0;
    while (matched < rule->size && fk_rule_allows(rule, matched, data[start + matched])) {
      matched++;
    }
    if (matched == rule->size) {
      return true;
    }
  }
  return false;
}
