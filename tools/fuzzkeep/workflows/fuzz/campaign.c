#include "workflows/fuzz/campaign.h"
#include "core/schedule.h"
#include "output/console.h"
#include "run/signals.h"
#include "workflows/fuzz/extras.h"
#include "workflows/fuzz/growth.h"
#include "workflows/fuzz/slot.h"
#include "workflows/session/sanitizers.h"

#include <signal.h>
#include <stdlib.h>

enum {
  LONGEST_TICK_MS = 1000,    /* a longer one means that this process was suspended */
  INTERRUPT_GRACE_MS = 1000, /* for workers to finish their input */
  SHORTEST_LOADING_MS = 300,
  DEFAULT_WEIGHT_MS = 30000, /* of a target whose TIME is no time */
  ENDLESS_SHARE_MS = 240000
};

typedef struct campaign {
  fk_session *session;
  fk_search **searches;
  fk_share *shares; /* one for each search */
  size_t search_count;
  size_t target_count; /* the searches of one target are next to each other */
  fk_slot *slots;
  size_t slot_count;
  fk_budget budget; /* for executions, the sum of the searches' */
  uint64_t elapsed_ms;
  uint64_t ticked_ms;
  uint64_t interrupted_ms; /* 0 until then */
} campaign;

static fk_share *share_of(const campaign *self, const fk_search *search) {
  size_t i = 0;
  while (self->searches[i] != search) {
    i++;
  }
  return &self->shares[i];
}

static uint64_t remaining_ms(const campaign *self) {
  if (self->budget.unit != FK_BUDGET_MILLISECONDS) {
    return UINT64_MAX;
  }
  return self->budget.amount - FK_MIN(self->elapsed_ms, self->budget.amount);
}

/* How long a search may take to load the known inputs. A target's verdict depends on its first. */
static uint64_t loading_ms(const fk_search *search, const fk_share *share) {
  double part = search->target == search->target->first ? search->part : 1;
  return FK_MAX((uint64_t)((double)share->fair_ms / part), (uint64_t)SHORTEST_LOADING_MS);
}

/* Even when the time is up, each target gets one turn, so that none goes without a verdict. */
static bool is_owed_a_turn(const fk_search *search, const fk_share *share) {
  return !search->mutated && share->used_ms < loading_ms(search, share);
}

/* Two targets may write the same file too. */
static bool a_solo_search_is_running(const campaign *self) {
  for (size_t i = 0; i < self->search_count; i++) {
    if (fk_search_is_solo(self->searches[i]) && self->shares[i].workers > 0) {
      return true;
    }
  }
  return false;
}

/* Perhaps under another sanitizer. */
static bool has_failed(const fk_session_target *target) {
  return target->result->conclusion.verdict == FK_FAIL && !target->session->settings.keep_going;
}

static void update_shares(campaign *self) {
  bool solo_is_taken = a_solo_search_is_running(self);
  for (size_t i = 0; i < self->search_count; i++) {
    fk_search *search = self->searches[i];
    fk_share *share = &self->shares[i];
    search->closed = search->closed || has_failed(search->target);
    bool funded =
        search->budget.unit == FK_BUDGET_EXECUTIONS
            ? search->unassigned > 0
            : remaining_ms(self) > 0 || (is_owed_a_turn(search, share) && share->workers == 0);
    search->draining = search->draining && share->workers > 0;
    share->active = funded && !search->closed && !search->draining &&
                    !(fk_search_is_solo(search) && solo_is_taken) && fk_interrupts() == 0;
  }
}

static void suspend_all(campaign *self, bool suspended) {
  for (size_t i = 0; i < self->slot_count; i++) {
    if (suspended && self->slots[i].search != NULL) {
      fk_slot_wait_for_sleeper(&self->slots[i]);
    }
    fk_runner_suspend(&self->slots[i].worker.runner, suspended);
  }
}

static void add_due_extra(campaign *self, fk_search *search, uint64_t remaining_ms) {
  uint64_t began_ms = fk_now_ms();
  fk_setup setup = fk_due_extra(search, remaining_ms);
  if (setup != FK_SETUPS) {
    suspend_all(self, true);
    fk_add_extra(search, setup);
    suspend_all(self, false);
    self->ticked_ms += fk_now_ms() - began_ms;
  }
}

static void fill(campaign *self, fk_slot *free_slot) {
  update_shares(self);
  size_t picked = fk_schedule_pick(self->shares, self->search_count);
  if (picked == self->search_count) {
    return;
  }
  fk_share *share = &self->shares[picked];
  uint64_t own_ms = (share->fair_ms - FK_MIN(share->used_ms, share->fair_ms)) / self->slot_count;
  add_due_extra(self, self->searches[picked],
                self->budget.unit == FK_BUDGET_FOREVER ? UINT64_MAX
                                                       : FK_MIN(own_ms, remaining_ms(self)));
  share->workers += fk_interrupts() == 0 && fk_slot_start(free_slot, self->searches[picked]);
}

static bool a_core_is_coming_free(const campaign *self) {
  for (const fk_slot *each = self->slots; each < self->slots + self->slot_count; each++) {
    if (each->search == NULL || each->worker.runner.page->limit == 0) {
      return true;
    }
  }
  return false;
}

/* An extra strategy needs one core, and a plain worker that is replaced forgets what it has
 * learned. */
static bool another_strategy_is_due(const campaign *self, const fk_slot *busy) {
  if (busy->turn_ms != 0) {
    return fk_slot_is_over(busy);
  }
  bool shares_with_focus = busy->search->target->focus.list != NULL;
  return fk_slot_is_spent(busy) &&
         (fk_is_extra_strategy(&busy->strategy) || shares_with_focus ||
          ((fk_search_is_solo(busy->search) || !a_core_is_coming_free(self)) &&
           fk_rotation_yield(&busy->search->rotation)));
}

static bool another_target_is_due(campaign *self, fk_slot *busy) {
  fk_share *share = share_of(self, busy->search);
  uint64_t turn_ms = FK_MAX(fk_share_turn_ms(share), busy->loaded_at_ms * 2);
  bool mutating = fk_worker_mutated(&busy->worker);
  if (busy->age_ms - busy->chosen_at_ms <
      (mutating ? turn_ms : FK_MAX(turn_ms, loading_ms(busy->search, share)))) {
    return false;
  }
  share->workers--;
  update_shares(self);
  bool stays = self->shares + fk_schedule_pick(self->shares, self->search_count) == share;
  share->workers++;
  busy->chosen_at_ms = busy->age_ms;
  return !stays;
}

static bool should_stop(campaign *self, fk_slot *busy) {
  const fk_search *search = busy->search;
  if (search->budget.unit == FK_BUDGET_EXECUTIONS) {
    return false; /* nothing that depends on the clock may steer a run that is to repeat */
  }
  if (remaining_ms(self) == 0) {
    return !is_owed_a_turn(search, share_of(self, search));
  }
  return another_strategy_is_due(self, busy) || another_target_is_due(self, busy);
}

static void steer(campaign *self, fk_slot *busy) {
  fk_worker *worker = &busy->worker;
  if (busy->search->closed || worker->log.complaint[0] != '\0' ||
      (self->interrupted_ms != 0 && fk_now_ms() - self->interrupted_ms > INTERRUPT_GRACE_MS)) {
    fk_runner_abandon(&worker->runner);
  } else if (self->interrupted_ms != 0 || busy->search->draining || should_stop(self, busy)) {
    fk_worker_request_stop(worker);
  }
  if (worker->runner.process.id != 0) {
    fk_slot_cut_slow_input(busy);
  }
}

static void end_worker(campaign *self, fk_slot *ended) {
  fk_search *search = ended->search;
  fk_target_result *result = search->target->result;
  const fk_outcome *outcome = &ended->worker.runner.outcome;
  bool troubled = outcome->status != FK_INPUT_PASSED &&
                  (outcome->cause != FK_CAUSE_INTERRUPT || outcome->reported);
  bool hung = outcome->cause == FK_CAUSE_TIME && outcome->phase == FK_PHASE_INPUT;
  uint64_t began_ms = fk_now_ms();
  uint64_t known_before_ms = result->known_ms;
  fk_engine_log log = ended->worker.log;
  if (troubled) {
    suspend_all(self, true); /* so that the input is confirmed on a quiet machine */
  }
  fk_ending ending = fk_search_end_worker(search, &ended->worker, remaining_ms(self));
  if (troubled) {
    suspend_all(self, false);
  }
  uint64_t took_ms = fk_now_ms() - began_ms;
  self->ticked_ms += took_ms;

  if (ending != FK_ENDING_NEW_FAILURE) {
    self->elapsed_ms += took_ms;
  }
  if (ending == FK_ENDING_KNOWN_FAILURE && !search->closed) {
    result->worker_ms += took_ms * self->slot_count;
    result->known_ms += took_ms * self->slot_count + (hung ? search->target->normal.timeout_ms : 0);
  }
  if (ended->worker.engine == NULL) { /* or it was only held */
    share_of(self, search)->workers--;
    ended->restarting = ending == FK_ENDING_ORDINARY ? NULL : search;
    fk_slot_end(ended, &log, result->known_ms - known_before_ms);
  }
}

static void show_progress(const campaign *self) {
  fk_target_result total = {0};
  for (size_t i = 0; i < self->search_count; i++) {
    const fk_target_result *result = self->searches[i]->target->result;
    if (i > 0 && result == self->searches[i - 1]->target->result) {
      continue;
    }
    total.executions += result->executions;
    total.coverage += result->coverage;
    total.new_inputs += result->new_inputs;
  }
  bool counted = self->budget.unit == FK_BUDGET_EXECUTIONS;
  fk_show_progress("%s: %s of %s, %s executions/s, coverage %s, %s new inputs",
                   self->target_count == 1 ? self->searches[0]->target->name : "all",
                   (counted ? fk_count_label(total.executions)
                            : fk_duration_label(self->elapsed_ms / 1000 * 1000))
                       .text,
                   fk_budget_label(self->budget).text,
                   fk_count_label(total.executions * 1000 / FK_MAX(self->elapsed_ms, 1)).text,
                   fk_count_label(total.coverage).text, fk_count_label(total.new_inputs).text);
}

static void tick(campaign *self) {
  uint64_t now = fk_now_ms();
  uint64_t tick_ms = FK_MIN(now - self->ticked_ms, (uint64_t)LONGEST_TICK_MS);
  uint64_t patience_ms = 0;
  bool advanced = false;
  bool begun = self->elapsed_ms > 0; /* the clock starts with the first execution */
  self->ticked_ms = now;
  self->interrupted_ms =
      self->interrupted_ms == 0 && fk_interrupts() > 0 ? now : self->interrupted_ms;
  for (fk_slot *each = self->slots; each < self->slots + self->slot_count; each++) {
    if (each->search != NULL) {
      fk_worker_poll(&each->worker);
      fk_search_note_habit(each->search, &each->worker);
      advanced = fk_slot_account(each, share_of(self, each->search), tick_ms) || advanced;
      patience_ms = FK_MAX(patience_ms, each->search->target->instrumented.timeout_ms + 2000);
    }
  }
  self->elapsed_ms += begun || advanced ? FK_MAX(tick_ms, !begun) : 0;
  if (advanced) {
    fk_session_progress(self->session, "fuzzing", patience_ms);
  }
  for (fk_slot *each = self->slots; each < self->slots + self->slot_count; each++) {
    if (each->search != NULL && each->worker.runner.process.id != 0) {
      steer(self, each);
    }
    if (each->search != NULL &&
        (each->worker.runner.process.id == 0 || fk_runner_is_held(&each->worker.runner))) {
      fk_slot_account(each, share_of(self, each->search), 0);
      end_worker(self, each);
    }
  }
}

static void run(campaign *self) {
  struct pollfd *fds = fk_alloc((self->slot_count + 1) * sizeof *fds);
  self->ticked_ms = fk_now_ms();
  for (;;) {
    size_t busy = 0;
    bool closing = false;
    for (fk_slot *each = self->slots; each < self->slots + self->slot_count; each++) {
      if (each->search == NULL) {
        fill(self, each);
      }
      if (each->search != NULL) {
        fds[busy++] = (struct pollfd){each->worker.runner.process.output, POLLIN, 0};
        closing = closing || each->search->closed;
      }
    }
    update_shares(self);
    if (busy == 0 && fk_schedule_pick(self->shares, self->search_count) == self->search_count) {
      break;
    }
    poll(NULL, 0,
         closing ? 0 : 1); /* or each line of a report would take the core from its worker */
    fk_wait(fds, busy, closing ? 0 : FK_METER_TICK_MS);
    tick(self);
    for (size_t i = 0; i < self->search_count; i++) {
      fk_follow_growth(self->searches[i], self->elapsed_ms);
    }
    show_progress(self);
  }
  free(fds);
}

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

static uint64_t weight_ms(const fk_search *search) {
  fk_budget own = own_budget(search->target);
  return 1 +
         (uint64_t)(search->part *
                    (double)(own.unit == FK_BUDGET_MILLISECONDS ? own.amount : DEFAULT_WEIGHT_MS));
}

/* Takes the open searches whose budget is, or is not, executions, and pools their budgets. */
static void gather(campaign *self, fk_search *searches, size_t count, bool counted) {
  double weights = 0;
  self->budget = (fk_budget){counted ? FK_BUDGET_EXECUTIONS : FK_BUDGET_MILLISECONDS, 0};
  for (fk_search *search = searches; search < searches + count; search++) {
    if (search->target != NULL && !search->closed && !has_failed(search->target) &&
        (search->budget.unit == FK_BUDGET_EXECUTIONS) == counted) {
      self->target_count +=
          self->search_count == 0 ||
          self->searches[self->search_count - 1]->target->first != search->target->first;
      self->searches[self->search_count++] = search;
      self->budget.unit =
          search->budget.unit == FK_BUDGET_FOREVER ? FK_BUDGET_FOREVER : self->budget.unit;
      self->budget.amount += search->budget.amount;
      weights += (double)weight_ms(search);
    }
  }
  if (self->session->settings.time.unit == FK_BUDGET_MILLISECONDS) {
    self->budget = self->session->settings.time;
  }
  double total_ms = self->budget.unit == FK_BUDGET_MILLISECONDS
                        ? (double)self->budget.amount * (double)self->slot_count
                        : (double)ENDLESS_SHARE_MS * (double)self->search_count;
  for (size_t i = 0; i < self->search_count; i++) {
    self->shares[i].fair_ms =
        1 + (uint64_t)(total_ms * (double)weight_ms(self->searches[i]) / weights);
  }
}

static void spend(fk_session *session, fk_search *searches, size_t count, bool counted) {
  campaign self = {.session = session,
                   .searches = fk_alloc(count * sizeof(fk_search *)),
                   .shares = fk_alloc(count * sizeof(fk_share)),
                   .slots = fk_alloc(session->settings.jobs * sizeof(fk_slot)),
                   .slot_count = session->settings.jobs};
  gather(&self, searches, count, counted);
  if (self.search_count > 0 && fk_interrupts() == 0) {
    FK_AUTO char *many = fk_format("%zu targets", self.target_count);
    fk_say("Fuzzing %s %s%s on %zu worker%s, FUZZ_SEED=%u",
           self.target_count == 1 ? self.searches[0]->target->name : many,
           self.budget.unit == FK_BUDGET_FOREVER ? "until Ctrl-C" : "for ",
           self.budget.unit == FK_BUDGET_FOREVER ? "" : fk_budget_label(self.budget).text,
           FK_PLURAL(self.slot_count), session->settings.seed);
    run(&self);
  }
  bool spent = fk_interrupts() == 0 ||
               (self.budget.unit == FK_BUDGET_FOREVER && fk_interrupt_signal() == SIGINT);
  for (size_t i = 0; i < self.search_count; i++) {
    fk_save_growth(self.searches[i], self.elapsed_ms);
    fk_search_check_leftovers(self.searches[i], spent);
  }
  for (size_t i = 0; i < self.search_count; i++) {
    fk_search_conclude(self.searches[i], spent);
  }
  free(self.searches);
  free(self.shares);
  free(self.slots);
}

/* ASan sees the most kinds of bug, and is the fastest. An execution under Valgrind takes as long as
 * dozens of others. */
static double weight_of(const fk_session_target *target, fk_budget budget) {
  bool slow = budget.unit == FK_BUDGET_EXECUTIONS && fk_is_set(target->instrumented.valgrind);
  return target->sanitizer == FK_ADDRESS ? 2 : slow ? 0.04 : 1;
}

/* Opens a search under each of the target's sanitizers, and returns their number. */
static size_t open_searches(fk_session_target *target, fk_search *searches) {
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
    if (i > 0 && has_failed(target)) {
      break;
    }
    fk_search_open(&searches[i], all[i], budget);
    searches[i].part = part;
  }
  return count;
}

void fk_campaign(fk_session *session) {
  fk_search *searches = fk_alloc(session->target_count * FK_SANITIZERS * sizeof(fk_search));
  size_t count = 0;
  for (size_t i = 0; i < session->target_count && fk_interrupts() == 0; i++) {
    count += open_searches(&session->targets[i], searches + count);
  }
  spend(session, searches, count, true);
  spend(session, searches, count, false);
  free(searches);
}
