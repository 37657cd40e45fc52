#include "support/budget.h"

#include <stdlib.h>
#include <string.h>

static const char digits[] = "0123456789";

enum {
  MAX_BUDGET_TEXT = 64
};

bool fk_number_parse(const char *text, uint64_t least, uint64_t most, uint64_t *number) {
  size_t size = strspn(text, digits);
  *number = strtoull(text, NULL, 10);
  return size > 0 && size <= 18 && text[size] == '\0' && *number >= least && *number <= most;
}

/* Reads a number with an optional fraction, in thousandths. */
static bool read_thousandths(const char **text, uint64_t *thousandths) {
  size_t size = strspn(*text, digits);
  if (size == 0 || size > 9) {
    return false;
  }
  *thousandths = strtoull(*text, NULL, 10) * 1000;
  *text += size;
  if (**text != '.') {
    return true;
  }
  size = strspn(++*text, digits);
  for (size_t i = 0, weight = 100; i < size && weight > 0; i++, weight /= 10) {
    *thousandths += (uint64_t)((*text)[i] - '0') * weight;
  }
  *text += size;
  return size > 0;
}

static uint64_t read_unit(const char **text) {
  static const struct {
    const char *name;
    uint64_t milliseconds;
  } units[] = {{"ms", 1}, {"s", 1000}, {"m", 60000}, {"h", 3600000}};
  for (size_t i = 0; i < FK_COUNT(units); i++) {
    if (fk_starts_with(*text, units[i].name)) {
      *text += strlen(units[i].name);
      return units[i].milliseconds;
    }
  }
  return 0;
}

static bool parse_duration(const char *text, uint64_t *milliseconds) {
  bool bare = text[strspn(text, "0123456789.")] == '\0';
  bool zero = text[strcspn(text, "123456789")] == '\0';
  *milliseconds = 0;
  do {
    uint64_t thousandths = 0;
    if (!read_thousandths(&text, &thousandths)) {
      return false;
    }
    uint64_t unit = bare && *text == '\0' ? 1000 : read_unit(&text);
    if (unit == 0) {
      return false;
    }
    *milliseconds += thousandths * unit / 1000;
  } while (*text != '\0');
  return *milliseconds > 0 || zero;
}

bool fk_budget_parse(const char *text, fk_budget *budget) {
  char lower[MAX_BUDGET_TEXT + 1];
  size_t size = strlen(text);
  budget->unit = FK_BUDGET_FOREVER;
  budget->amount = 0;
  if (size == 0 || size > MAX_BUDGET_TEXT || text[size - 1] == 'M') { /* minutes or millions? */
    return false;
  }
  for (size_t i = 0; i <= size; i++) {
    lower[i] = (char)(text[i] >= 'A' && text[i] <= 'Z' ? text[i] - 'A' + 'a' : text[i]);
  }
  if (fk_equal(lower, "forever")) {
    return true;
  }
  if (lower[size - 1] == 'x') {
    lower[size - 1] = '\0';
    budget->unit = FK_BUDGET_EXECUTIONS;
    return fk_number_parse(lower, 0, UINT64_MAX, &budget->amount);
  }
  budget->unit = FK_BUDGET_MILLISECONDS;
  return parse_duration(lower, &budget->amount);
}

bool fk_budget_is_spent(fk_budget budget, uint64_t executions, uint64_t milliseconds) {
  return (budget.unit == FK_BUDGET_EXECUTIONS && executions >= budget.amount) ||
         (budget.unit == FK_BUDGET_MILLISECONDS && milliseconds >= budget.amount);
}
