#include "workflows/fuzz/budgets.h"
#include "run/signals.h"
#include "workflows/fuzz/engines.h"
#include "workflows/fuzz/inject.h"
#include "workflows/session/sanitizers.h"
#include "workflows/triage/findings.h"

enum {
  DEFAULT_WEIGHT_MS = 30000 /* of a target whose TIME is no time */
};

/* A budget for the whole run is divided among all its targets, and a suite's TIME among those of
 * its properties that are in the run. */
static fk_budget part_of(const fk_session_target *target, fk_budget budget, bool of_suite) {
  const fk_session *session = target->session;
  uint64_t count = 0;
  uint64_t before = 0;
  for (const fk_session_target *each = session->targets;
       each < session->targets + session->target_count; each++) {
    bool shares =
        each == target || !of_suite || fk_equal(each->normal.declared, target->normal.declared);
    count += shares;
    before += shares && each < target;
  }
  budget.amount = budget.amount / FK_MAX(count, 1U) + (before < budget.amount % FK_MAX(count, 1U));
  return budget;
}

static fk_budget own_budget(const fk_session_target *target) {
  fk_budget own;
  fk_budget_parse(target->normal.time, &own);
  return part_of(target, own, true);
}

static fk_budget budget_of(const fk_session_target *target) {
  fk_budget given = target->session->settings.time;
  return given.unit == FK_BUDGET_UNSET        ? own_budget(target)
         : given.unit == FK_BUDGET_EXECUTIONS ? part_of(target, given, false)
                                              : given;
}

uint64_t fk_weight_ms(const fk_search *search) {
  fk_budget own = own_budget(search->target);
  return 1 +
         (uint64_t)(search->part *
                    (double)(own.unit == FK_BUDGET_MILLISECONDS ? own.amount : DEFAULT_WEIGHT_MS));
}

/* ASan sees the most kinds of bug, and is the fastest. An execution under Valgrind takes as long as
 * dozens of others. */
static double weight_of(const fk_session_target *target, fk_budget budget) {
  bool slow = budget.unit == FK_BUDGET_EXECUTIONS && fk_is_set(target->instrumented.valgrind);
  return target->sanitizer == FK_ADDRESS ? 2 : slow ? 0.04 : 1;
}

size_t fk_open_searches(fk_session_target *target, fk_search *searches, fk_share *shares) {
  fk_session_target *all[FK_SANITIZERS];
  size_t count = fk_under_each(target, all);
  if (count == 1 && fk_is_set(all[0]->instrumented.valgrind) &&
      fk_under(target, FK_ADDRESS)->ready) {
    all[count++] = fk_under(target, FK_ADDRESS);
    fk_strings_add_once(&target->result->sanitizers, fk_sanitizer_names[FK_ADDRESS]);
    fk_note_limit(target, "the sanitizer address searched too, because Valgrind is slow");
  }
  fk_budget left = budget_of(target);
  double weights = 0;
  for (size_t i = 0; i < count; i++) {
    weights += weight_of(all[i], left);
  }
  double amount = (double)left.amount;
  for (size_t i = 0; i < count && fk_interrupts() == 0; i++) {
    double part = weight_of(all[i], left) / weights;
    fk_budget budget = {left.unit, i + 1 < count ? (uint64_t)(amount * part) : left.amount};
    left.amount -= budget.amount;
    if (i > 0 && !fk_may_go_on(target)) {
      break;
    }
    searches[i].closed = !fk_search_open(&searches[i], all[i], budget, &shares[i]) ||
                         !fk_open_injection(&searches[i]) || !fk_open_engines(&searches[i]);
    searches[i].part = part;
  }
  return count;
}
