#include "workflows/fuzz/campaign.h"
#include "output/console.h"
#include "run/signals.h"
#include "workflows/fuzz/budgets.h"
#include "workflows/fuzz/engines.h"
#include "workflows/fuzz/inject.h"
#include "workflows/fuzz/slot.h"
#include "workflows/triage/findings.h"

#include <signal.h>
#include <stdlib.h>

enum {
  LONGEST_TICK_MS = 1000,    /* a longer one means that this process was suspended */
  INTERRUPT_GRACE_MS = 1000, /* for workers to finish their input */
  SHORTEST_LOADING_MS = 300,
  ENDLESS_SHARE_MS = 240000
};

/* Long work of the program. It does one at a time, and the workers go on meanwhile. */
typedef enum errand {
  NO_ERRAND,
  TRIAGE,
  BUILD
} errand;

typedef struct campaign {
  fk_session *session;
  fk_search *all;   /* of the session, of which those in `searches` take part */
  fk_share *shares; /* one for each of those */
  size_t all_count;
  fk_search **searches;
  size_t search_count;
  size_t target_count; /* the searches of one target are next to each other */
  fk_slot *slots;
  size_t slot_count;
  fk_budget budget; /* for executions, the sum of the searches' */
  uint64_t elapsed_ms;
  uint64_t ticked_ms;
  uint64_t interrupted_ms; /* 0 until then */
  errand errand;
  const fk_slot *errand_slot; /* which takes no part meanwhile */
} campaign;

static uint64_t remaining_ms(const campaign *self) {
  if (self->budget.unit != FK_BUDGET_MILLISECONDS) {
    return UINT64_MAX;
  }
  return self->budget.amount - FK_MIN(self->elapsed_ms, self->budget.amount);
}

/* How long a search may take to load the known inputs. A target's verdict depends on its first. */
static uint64_t loading_ms(const fk_search *search) {
  double part = search->target == search->target->first ? search->part : 1;
  return FK_MAX((uint64_t)((double)search->share->fair_ms / part), (uint64_t)SHORTEST_LOADING_MS);
}

/* Even when the time is up, each target gets one turn, so that none goes without a verdict. */
static bool is_owed_a_turn(const fk_search *search) {
  return !search->mutated && search->share->used_ms < loading_ms(search);
}

/* Two targets may write the same file too. */
static bool a_solo_search_is_running(const campaign *self) {
  for (size_t i = 0; i < self->search_count; i++) {
    if (fk_search_is_solo(self->searches[i]) && fk_share_workers(self->searches[i]->share) > 0) {
      return true;
    }
  }
  return false;
}

/* Nothing watches which files triage changes, so only workers that change none run beside it. */
static bool must_yield_to_triage(const campaign *self, const fk_search *search) {
  bool triage = self->errand == TRIAGE;
  for (const fk_slot *each = self->slots; each < self->slots + self->slot_count; each++) {
    triage = triage || (each->search != NULL && each->idle);
  }
  return triage && search->habit != FK_CHANGES_NO_FILE;
}

/* More workers would only come to wait too. */
static bool waits_for_triage(const campaign *self, const fk_search *search) {
  bool waits = false;
  for (const fk_slot *each = self->slots; each < self->slots + self->slot_count; each++) {
    waits = waits || (each->search == search && each->idle && each != self->errand_slot);
  }
  return waits;
}

static void update_shares(campaign *self) {
  bool solo_is_taken = a_solo_search_is_running(self);
  for (size_t i = 0; i < self->search_count; i++) {
    fk_search *search = self->searches[i];
    size_t workers = fk_share_workers(search->share);
    search->closed = search->closed || !fk_may_go_on(search->target);
    bool funded = search->budget.unit == FK_BUDGET_EXECUTIONS
                      ? search->unassigned > 0
                      : remaining_ms(self) > 0 || (is_owed_a_turn(search) && workers == 0);
    search->draining = search->draining && workers > 0;
    search->share->active = funded && !search->closed && !search->draining && !search->overdrawn &&
                            !waits_for_triage(self, search) &&
                            !(fk_search_is_solo(search) && solo_is_taken) &&
                            !must_yield_to_triage(self, search) && fk_interrupts() == 0;
  }
}

static fk_pick pick(campaign *self) {
  update_shares(self);
  return fk_schedule_pick(self->shares, self->all_count);
}

/* A new worker would only have to load again what this one has. Havoc loses nothing, and takes up
 * what others have left for it only when it starts. */
static bool gets_another_turn(campaign *self, fk_slot *busy) {
  fk_search *search = busy->search;
  fk_engine_id engine = busy->worker.turn.engine;
  search->share->engines[engine].workers--;
  fk_pick next = pick(self);
  search->share->engines[engine].workers++;
  busy->chosen_at_ms = busy->age_ms;
  return self->all + next.share == search &&
         (!search->mutated ||
          (next.engine == engine && engine == FK_LIBFUZZER && engine == search->first_engine &&
           search->target->focus.list == NULL));
}

static bool should_stop(campaign *self, fk_slot *busy) {
  const fk_search *search = busy->search;
  if (search->budget.unit == FK_BUDGET_EXECUTIONS) {
    return false; /* nothing that depends on the clock may steer a run that is to repeat */
  }
  if (remaining_ms(self) == 0) {
    return !is_owed_a_turn(search);
  }
  return busy->worker.runner.page->limit != 0 && fk_slot_is_due(busy, loading_ms(search)) &&
         !gets_another_turn(self, busy);
}

static void steer(campaign *self, fk_slot *busy) {
  fk_worker *worker = &busy->worker;
  if (busy->search->closed || worker->log.complaint[0] != '\0' ||
      (self->interrupted_ms != 0 && fk_now_ms() - self->interrupted_ms > INTERRUPT_GRACE_MS)) {
    fk_runner_interrupt(&worker->runner);
  } else if (self->interrupted_ms != 0 || busy->search->draining ||
             must_yield_to_triage(self, busy->search) || should_stop(self, busy)) {
    fk_worker_request_stop(worker);
  }
  if (worker->runner.process.id != 0) {
    fk_slot_cut_slow_input(busy);
  }
}

/* The time of a new failure is not the budget's, and that of a known one is its own search's. */
static void end_worker(campaign *self, fk_slot *ended) {
  fk_search *search = ended->search;
  const fk_outcome *outcome = &ended->worker.runner.outcome;
  bool hung = outcome->cause == FK_CAUSE_TIME && outcome->phase == FK_PHASE_INPUT;
  uint64_t hung_ms = hung ? search->target->normal.timeout_ms : 0;
  bool in_errand = ended == self->errand_slot;
  uint64_t began_ms = fk_now_ms();
  fk_ending ending = fk_search_end_worker(search, &ended->worker);
  uint64_t took_ms = fk_now_ms() - began_ms;
  self->elapsed_ms += in_errand && ending != FK_ENDING_NEW_FAILURE ? took_ms / self->slot_count : 0;
  if (ending == FK_ENDING_KNOWN_FAILURE && !search->closed) {
    fk_slot_charge_known(ended, FK_MAX(took_ms, 1));
    search->target->result->known_ms += FK_MAX(took_ms, 1) + hung_ms;
    uint64_t over_ms =
        search->share->used_ms - FK_MIN(search->share->fair_ms, search->share->used_ms);
    uint64_t refund_ms = FK_MIN(over_ms, hung_ms) / self->slot_count;
    if (refund_ms > 0 && self->budget.unit == FK_BUDGET_MILLISECONDS) {
      self->elapsed_ms -= FK_MIN(refund_ms, self->elapsed_ms - 1);
      search->overdrawn = true;
    }
  }
  ended->idle = false;
  if (ended->worker.runner.process.id == 0) { /* or it was only held */
    fk_slot_end(ended);
  }
}

static bool is_running(const fk_slot *slot) {
  return slot->search != NULL && !slot->idle;
}

static void advance_clock(campaign *self) {
  uint64_t now = fk_now_ms();
  uint64_t tick_ms = FK_MIN(now - self->ticked_ms, (uint64_t)LONGEST_TICK_MS);
  uint64_t patience_ms = 0;
  size_t running = 0;
  bool advanced = false;
  bool begun = self->elapsed_ms > 0; /* the clock starts with the first execution */
  self->ticked_ms = now;
  self->interrupted_ms =
      self->interrupted_ms == 0 && fk_interrupts() > 0 ? now : self->interrupted_ms;
  for (fk_slot *each = self->slots; each < self->slots + self->slot_count; each++) {
    if (is_running(each)) {
      running++;
      fk_worker_poll(&each->worker);
      fk_search_note_habit(each->search, &each->worker);
      advanced = fk_slot_account(each, tick_ms) || advanced;
      patience_ms = FK_MAX(patience_ms, each->search->target->instrumented.timeout_ms + 2000);
    }
  }
  tick_ms = self->errand == NO_ERRAND ? tick_ms
            : self->errand == TRIAGE  ? tick_ms * running / self->slot_count
                                      : 0;
  self->elapsed_ms += begun || advanced ? FK_MAX(tick_ms, !begun) : 0;
  if (advanced && self->errand == NO_ERRAND) {
    fk_session_progress(self->session, "fuzzing", patience_ms);
  }
}

/* Leaves those idle that need triage. */
static void tend_workers(campaign *self) {
  advance_clock(self);
  for (fk_slot *each = self->slots; each < self->slots + self->slot_count; each++) {
    fk_runner *runner = &each->worker.runner;
    if (is_running(each) && runner->process.id != 0 && runner->page->held == 0) {
      steer(self, each);
    }
    if (is_running(each) && (runner->process.id == 0 || fk_runner_is_held(runner))) {
      fk_slot_account(each, 0);
      each->idle = true;
      if (!fk_needs_triage(each->search, &each->worker)) {
        end_worker(self, each);
      }
    }
  }
}

static void fill_slots(campaign *self) {
  for (fk_slot *each = self->slots; each < self->slots + self->slot_count; each++) {
    if (each->search == NULL && each != self->errand_slot) {
      fk_pick next = pick(self);
      if (next.share < self->all_count) {
        fk_slot_start(each, &self->all[next.share], next.engine);
      }
    }
  }
}

static void tend_during_errand(void *context) {
  campaign *self = context;
  if (fk_now_ms() - self->ticked_ms >= FK_METER_TICK_MS) {
    tend_workers(self);
    fill_slots(self);
  }
}

static void begin_errand(campaign *self, errand kind, const fk_slot *slot) {
  self->errand = kind;
  self->errand_slot = slot;
  fk_while_waiting(tend_during_errand, self);
}

static void end_errand(campaign *self) {
  fk_while_waiting(NULL, NULL);
  advance_clock(self);
  self->errand = NO_ERRAND;
  self->errand_slot = NULL;
}

/* Returns whether it did. */
static bool triage_one_failure(campaign *self) {
  fk_slot *failed = NULL;
  for (fk_slot *each = self->slots; each < self->slots + self->slot_count; each++) {
    if (is_running(each) && must_yield_to_triage(self, each->search)) {
      return false;
    }
    failed = failed == NULL && each->search != NULL && each->idle ? each : failed;
  }
  if (failed != NULL) {
    begin_errand(self, TRIAGE, failed);
    end_worker(self, failed);
    end_errand(self);
  }
  return failed != NULL;
}

static void build_due_engine(campaign *self, const fk_slot *free_slot) {
  fk_pick next = pick(self);
  if (next.share == self->all_count) {
    return;
  }
  fk_search *search = &self->all[next.share];
  const fk_share *share = search->share;
  uint64_t own_ms = (share->fair_ms - FK_MIN(share->used_ms, share->fair_ms)) / self->slot_count;
  fk_engine_id due = fk_due_engine(search, self->budget.unit == FK_BUDGET_FOREVER
                                               ? UINT64_MAX
                                               : FK_MIN(own_ms, remaining_ms(self)));
  if (due != FK_ENGINES) {
    begin_errand(self, BUILD, free_slot);
    fk_add_engine(search, due);
    end_errand(self);
  }
}

/* It may lead to triage, and nothing watches the files that it changes either. */
static void inject_if_due(campaign *self, const fk_slot *free_slot) {
  for (const fk_slot *each = self->slots; each < self->slots + self->slot_count; each++) {
    if (each->search != NULL && each->search->habit != FK_CHANGES_NO_FILE) {
      return;
    }
  }
  for (size_t i = 0; i < self->search_count && fk_interrupts() == 0; i++) {
    uint64_t turn_ms = FK_MIN(fk_injection_turn_ms(self->searches[i]), remaining_ms(self));
    if (turn_ms > 0 && fk_may_go_on(self->searches[i]->target)) {
      begin_errand(self, TRIAGE, free_slot);
      uint64_t took_ms = fk_inject(self->searches[i], turn_ms);
      end_errand(self);
      self->elapsed_ms += took_ms / self->slot_count;
      return;
    }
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

/* Returns whether any slot is taken. */
static bool wait_for_workers(campaign *self, struct pollfd *fds) {
  size_t count = 0;
  bool taken = false;
  bool closing = false;
  for (fk_slot *each = self->slots; each < self->slots + self->slot_count; each++) {
    taken = taken || each->search != NULL;
    if (is_running(each)) {
      fds[count++] = (struct pollfd){each->worker.runner.process.output, POLLIN, 0};
      closing = closing || each->search->closed;
    }
  }
  if (count > 0 && !closing) {
    poll(NULL, 0, 1); /* or each line of a report would take the core from its worker */
    fk_wait(fds, count, FK_METER_TICK_MS);
  }
  return taken;
}

static void run(campaign *self) {
  struct pollfd *fds = fk_alloc((self->slot_count + 1) * sizeof *fds);
  self->ticked_ms = fk_now_ms();
  fill_slots(self);
  while (wait_for_workers(self, fds) || pick(self).share < self->all_count) {
    tend_workers(self);
    while (triage_one_failure(self)) {
    }
    for (const fk_slot *each = self->slots; each < self->slots + self->slot_count; each++) {
      if (each->search == NULL) {
        build_due_engine(self, each);
        inject_if_due(self, each);
      }
    }
    fill_slots(self);
    for (size_t i = 0; i < self->search_count; i++) {
      fk_tell_if_stuck(self->searches[i], self->elapsed_ms);
    }
    show_progress(self);
  }
  free(fds);
}

/* Takes the open searches whose budget is, or is not, executions, and pools their budgets. */
static void gather(campaign *self, bool counted) {
  double weights = 0;
  self->budget = (fk_budget){counted ? FK_BUDGET_EXECUTIONS : FK_BUDGET_MILLISECONDS, 0};
  for (fk_search *search = self->all; search < self->all + self->all_count; search++) {
    if (search->target != NULL && !search->closed && fk_may_go_on(search->target) &&
        (search->budget.unit == FK_BUDGET_EXECUTIONS) == counted) {
      self->target_count +=
          self->search_count == 0 ||
          self->searches[self->search_count - 1]->target->first != search->target->first;
      self->searches[self->search_count++] = search;
      self->budget.unit =
          search->budget.unit == FK_BUDGET_FOREVER ? FK_BUDGET_FOREVER : self->budget.unit;
      self->budget.amount += search->budget.amount;
      weights += (double)fk_weight_ms(search);
    }
  }
  if (self->session->settings.time.unit == FK_BUDGET_MILLISECONDS) {
    self->budget = self->session->settings.time;
  }
  double total_ms = self->budget.unit == FK_BUDGET_MILLISECONDS
                        ? (double)self->budget.amount * (double)self->slot_count
                        : (double)ENDLESS_SHARE_MS * (double)self->search_count;
  for (size_t i = 0; i < self->search_count; i++) {
    self->searches[i]->share->fair_ms =
        1 + (uint64_t)(total_ms * (double)fk_weight_ms(self->searches[i]) / weights);
  }
}

static void spend(fk_session *session, fk_search *searches, fk_share *shares, size_t count,
                  bool counted) {
  campaign self = {.session = session,
                   .searches = fk_alloc(count * sizeof(fk_search *)),
                   .all = searches,
                   .shares = shares,
                   .all_count = count,
                   .slots = fk_alloc(session->settings.jobs * sizeof(fk_slot)),
                   .slot_count = session->settings.jobs};
  gather(&self, counted);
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
    fk_search_check_leftovers(self.searches[i], spent);
  }
  for (size_t i = 0; i < self.search_count; i++) {
    fk_search_conclude(self.searches[i], spent);
    self.searches[i]->share->active = false;
  }
  free(self.searches);
  free(self.slots);
}

void fk_campaign(fk_session *session) {
  fk_search *searches = fk_alloc(session->target_count * FK_SANITIZERS * sizeof(fk_search));
  fk_share *shares = fk_alloc(session->target_count * FK_SANITIZERS * sizeof(fk_share));
  size_t count = 0;
  for (size_t i = 0; i < session->target_count && fk_interrupts() == 0; i++) {
    count += fk_open_searches(&session->targets[i], searches + count, shares + count);
  }
  spend(session, searches, shares, count, true);
  spend(session, searches, shares, count, false);
  for (size_t i = 0; i < count; i++) {
    fk_close_injection(&searches[i], 0); /* of one that had its verdict before the search */
  }
  free(shares);
  free(searches);
}
