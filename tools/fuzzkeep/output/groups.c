/* A target's findings by faulty line, so that each thing to fix appears once. */
#include "core/budget.h"
#include "output/console.h"
#include "output/reports.h"
#include "store/corpus.h"
#include "support/text.h"

#include <stdlib.h>

enum {
  SHORT_HASH = 8
};

/* In the order in which groups are shown. */
typedef enum standing {
  OPEN,
  OLD,
  ACCEPTED,
  UNKNOWN,
  FIXED,
  STANDINGS
} standing;

static const char *const standing_words[STANDINGS] = {"open", "open, but old", "accepted",
                                                      "not replayed", "fixed"};

typedef struct group {
  const fk_finding **members;
  size_t count;
  standing worst;
} group;

static standing standing_of(const fk_finding *finding) {
  return finding->state == FK_FINDING_FIXED        ? FIXED
         : finding->state == FK_FINDING_UNREPLAYED ? UNKNOWN
         : finding->state == FK_FINDING_ACCEPTED   ? ACCEPTED
         : finding->on_base == FK_BASE_FAILS       ? OLD
                                                   : OPEN;
}

/* What follows the outline in the signature, or "". */
static const char *quote_of(const fk_failure *failure) {
  return failure->signature + strlen(failure->outline);
}

static const char *frame_item(const fk_failure *failure, const fk_strings *items) {
  return items->count > 0 ? items->items[fk_faulty_frame(failure)] : "";
}

/* A record has the place as it was then. */
static bool share_a_line(const fk_finding *first, const fk_finding *second) {
  const fk_failure *a = &first->failure;
  const fk_failure *b = &second->failure;
  if (fk_faulty_place(a) == NULL || fk_faulty_place(b) == NULL) {
    return fk_equal(a->signature, b->signature);
  }
  if (standing_of(second) >= UNKNOWN && quote_of(b)[0] != '\0') {
    return fk_equal(quote_of(a), quote_of(b)) &&
           fk_equal(frame_item(a, &a->stack.functions), frame_item(b, &b->stack.functions));
  }
  return fk_equal(fk_faulty_place(a), fk_faulty_place(b));
}

static void join_group(group *groups, size_t *count, const fk_finding *finding) {
  group *found = groups;
  while (found < groups + *count && !share_a_line(found->members[0], finding)) {
    found++;
  }
  found->worst =
      found->count > 0 ? FK_MIN(found->worst, standing_of(finding)) : standing_of(finding);
  *count += found->count == 0;
  found->members = fk_resize(found->members, found->count + 1, sizeof(fk_finding *));
  found->members[found->count++] = finding;
}

static void describe_member(const fk_finding *finding, fk_strings *lines) {
  FK_AUTO char *hits = finding->hits > 0 || finding->state == FK_FINDING_ACCEPTED
                           ? fk_format(", %s hits", fk_count_label(finding->hits).text)
                           : fk_copy("");
  bool outlived = finding->state == FK_FINDING_FIXED && finding->reason != NULL;
  fk_strings_printf(lines, "    %s%s%s: %s", standing_words[standing_of(finding)],
                    outlived ? ", but still accepted" : "", hits,
                    finding->test != NULL   ? finding->test
                    : finding->file != NULL ? fk_shown_path(finding->file)
                                            : "not saved");
  fk_strings_printf(lines, "      %s", finding->failure.outline);
  if (finding->reason != NULL) {
    fk_strings_printf(lines, "      reason: %s", finding->reason);
  }
}

/* One input may be there several times, with a record each. */
static size_t count_hash(const fk_target_result *target, const char *hash) {
  size_t count = 0;
  for (size_t i = 0; i < target->finding_count + target->other_count; i++) {
    const char *test = i < target->finding_count ? target->findings[i].test
                                                 : target->others[i - target->finding_count].test;
    const char *its = test != NULL ? fk_named_hash(test) : NULL;
    count += its != NULL && strncmp(its, hash, SHORT_HASH) == 0;
  }
  return count;
}

static void describe_group(const fk_target_result *target, const group *self, fk_strings *lines) {
  const fk_failure *failure = &self->members[0]->failure;
  FK_STRINGS(cases);
  if (fk_faulty_place(failure) != NULL) {
    fk_strings_printf(lines, "  %s in %s%s", fk_shown_path(fk_faulty_place(failure)),
                      frame_item(failure, &failure->stack.functions), quote_of(failure));
  } else {
    fk_strings_printf(lines, "  %s", failure->signature);
  }
  for (size_t i = 0; i < self->count; i++) {
    const char *test = self->members[i]->test;
    const char *hash = test != NULL ? fk_named_hash(test) : NULL;
    describe_member(self->members[i], lines);
    if (standing_of(self->members[i]) <= OLD && test != NULL) {
      fk_strings_adopt(&cases, hash != NULL && count_hash(target, hash) == 1
                                   ? fk_format("%s/%.*s", target->name, SHORT_HASH, hash)
                                   : fk_copy(test));
    }
  }
  if (cases.count > 0) {
    FK_BYTES(words);
    fk_text_command(&words, &cases);
    fk_strings_printf(lines, "    to accept: fuzzkeep accept %s --reason <text>", words.data);
  }
}

void fk_describe_groups(const fk_target_result *target, bool all, fk_strings *lines) {
  group *groups = fk_alloc((target->finding_count + target->other_count + 1) * sizeof *groups);
  size_t count = 0;
  size_t totals[STANDINGS] = {0};
  FK_STRINGS(parts);
  for (size_t i = 0; i < target->finding_count + target->other_count; i++) {
    join_group(groups, &count,
               i < target->finding_count ? &target->findings[i]
                                         : &target->others[i - target->finding_count]);
  }
  for (size_t i = 0; i < count; i++) {
    totals[groups[i].worst]++;
  }
  for (size_t i = 0; i < STANDINGS; i++) {
    if (totals[i] > 0) {
      fk_strings_printf(&parts, "%zu %s", totals[i], standing_words[i]);
    }
  }
  FK_AUTO char *sums = fk_strings_join(&parts, "; ");
  if (count > 0) {
    fk_strings_printf(lines, "%zu bug%s by faulty line: %s", FK_PLURAL(count), sums);
  }
  for (size_t shown = OPEN; shown < (all ? STANDINGS : FIXED); shown++) {
    for (size_t i = 0; i < count; i++) {
      if (groups[i].worst == shown) {
        describe_group(target, &groups[i], lines);
      }
    }
  }
  for (size_t i = 0; i < count; i++) {
    free((void *)groups[i].members);
  }
  free(groups);
}
