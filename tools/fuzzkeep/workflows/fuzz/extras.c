#include "workflows/fuzz/extras.h"

#include "os/command.h"
#include "run/signals.h"
#include "workflows/session/build.h"

typedef struct price {
  fk_setup setup;
  uint64_t searched_ms; /* before its tree is made, */
  uint64_t left_ms;     /* which needs this much of the budget, */
  uint64_t builds;      /* and so many times the longest that the instrumented build has taken */
  uint64_t update_ms;   /* what must be left to use a tree that exists */
} price;

static const price prices[] = {{FK_SETUP_FAST, 3000, 10000, 2, 2000},
                               {FK_SETUP_AFL, 15000, 40000, 4, 10000}};

fk_setup fk_due_extra(const fk_search *search, uint64_t remaining_ms) {
  const fk_session_target *target = search->target;
  if (search->extras_tried == FK_COUNT(prices) || !search->setups.added[FK_SETUP_HAVOC] ||
      fk_is_first_round(&search->rotation)) {
    return FK_SETUPS;
  }
  const price *next = &prices[search->extras_tried];
  /* Most memory errors do not stop the fast build, so it also saves what those cost. */
  bool hindered =
      next->setup == FK_SETUP_FAST && target->result->known_ms > target->result->worker_ms / 4;
  uint64_t build_ms = target->tree.longest_build_s * (hindered ? 250 : 1000);
  bool due =
      fk_has_tree(target, next->setup)
          ? remaining_ms >= next->update_ms
          : target->result->worker_ms >= next->searched_ms * target->session->settings.jobs &&
                remaining_ms >= FK_MAX(next->left_ms, next->builds * build_ms);
  return due ? next->setup : FK_SETUPS;
}

static bool afl_is_installed(void) {
  FK_COMMAND(help);
  fk_command_add(&help, "afl-fuzz", "-h", NULL);
  fk_command_run(&help, FK_IGNORED);
  return help.finished;
}

void fk_add_extra(fk_search *search, fk_setup setup) {
  fk_error error;
  search->extras_tried++;
  if (setup == FK_SETUP_AFL && !afl_is_installed()) {
    return;
  }
  if (fk_build_extra(search->target, setup, &error)) {
    fk_setups_add(&search->setups, setup);
  } else if (fk_interrupts() == 0) {
    fk_drop_extra(search, setup, error.text);
  }
}

void fk_drop_extra(fk_search *search, fk_setup setup, const char *why) {
  search->setups.added[setup] = false;
  fk_warn(search->target, "the search goes on without %s: %s",
          setup == FK_SETUP_FAST ? "the fast build" : "AFL++", why);
}
