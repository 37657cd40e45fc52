/* What differs between fuzzing engines. Limits, failures and inputs are FuzzKeep's own business:
 * every engine runs the harness through an fk_worker_page. */
#ifndef FUZZKEEP_ENGINES_ENGINE_H
#define FUZZKEEP_ENGINES_ENGINE_H

#include "core/engine_log.h"
#include "core/schedule.h"
#include "engines/collision.h"
#include "run/runner.h"

enum {
  FK_USUAL_LENGTH = 4096 /* libFuzzer's own limit on the length of an input */
};

/* What a worker spends its turn on. */
typedef struct fk_turn {
  fk_engine_id engine;
  bool focused; /* it starts from only the inputs that deserve more time */
  /* For havoc; see fk_havoc_orders. */
  uint64_t check_ms;
  uint64_t slow_ms;
  bool only_checks;
  bool counts_slow;
  bool finishes_places;
} fk_turn;

static inline bool fk_is_havoc(fk_engine_id engine) {
  return engine == FK_HAVOC || engine == FK_FAST_HAVOC;
}

/* What one worker is to do. The strings need only last until it has started. */
typedef struct fk_plan {
  const fk_target *target; /* of the instrumented build */
  const fk_runner *model;  /* takes and names stacks as the worker is to */
  const char *cache;       /* shared with other workers; new inputs go here */
  const char *staged;      /* the seeds and regressions that pass */
  const char *dictionary;  /* NULL for none */
  const char *artifact;    /* where the engine may put a failing input, in case we are killed */
  const char *log;
  const char *scratch; /* a folder, not yet made, that is removed when the worker has ended */
  fk_turn turn;
  size_t max_len; /* that the user has set, or 0 */
  size_t longest_seed;
  uint32_t seed;
  uint64_t executions; /* UINT64_MAX under a time budget */
  bool property;       /* the harness is an FK_PROPERTY */
  bool alone;          /* no other worker adds to the cache, so the run can be repeatable */
  bool may_cut;        /* at first, as in fk_havoc_orders */
  bool fake_stack;     /* as in fk_runner */
  fk_referee *referee; /* or NULL; the worker takes it over */

  /* For havoc; see protocol.h. */
  const char *state; /* or NULL, and then there is no `corpus` either */
  const char *corpus;
  const char *work;
} fk_plan;

/* How long the inputs of that worker may be, and how long havoc may stretch some. */
size_t fk_usual_length(const fk_plan *plan);
size_t fk_stretched_length(const fk_plan *plan);

/* Whether one of ENGINE_ARGS means nothing to the other engines. */
bool fk_is_only_for_libfuzzer(const char *argument);

typedef struct fk_engine {
  const char *name;
  const char *flavor; /* of a tree of its own; NULL if it runs in the instrumented build */
  void (*command)(const fk_plan *plan, fk_strings *arguments);
  void (*read_log)(fk_engine_log *log, const char *data, size_t size);
  bool dictionary_on_input; /* the plan's dictionary becomes its standard input */

  /* Writes the files that the command needs, and adapts the harness's environment. */
  bool (*prepare)(const fk_plan *plan, fk_strings *environment, fk_error *error);
  /* Appends the new inputs that a worker which has ended has left outside the cache. May be NULL.
   */
  void (*list_new_inputs)(const char *scratch, fk_strings *paths);
} fk_engine;

extern const fk_engine fk_havoc_engine; /* FuzzKeep's own, in lib/havoc */
extern const fk_engine fk_fast_havoc_engine;
extern const fk_engine fk_libfuzzer;
extern const fk_engine fk_aflplusplus;
extern const fk_engine *const fk_engines[FK_ENGINES];

#endif
