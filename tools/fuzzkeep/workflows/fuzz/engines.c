#include "workflows/fuzz/engines.h"
#include "os/command.h"
#include "run/signals.h"
#include "workflows/session/build.h"
#include "workflows/session/engine_build.h"

/* Of an engine that joins the search. libFuzzer needs no tree of its own. */
typedef struct price {
  uint64_t searched_ms; /* before its tree is made, */
  uint64_t left_ms;     /* which needs this much of the budget, */
  uint64_t builds;      /* and so many times the longest that the instrumented build has taken */
  uint64_t update_ms;   /* what must be left to use a tree that exists */
} price;

static const price prices[FK_ENGINES] = {
    [FK_FAST_HAVOC] = {3000, 10000, 2, 2000}, [FK_AFLPLUSPLUS] = {15000, 40000, 4, 10000}};

/* Returns NULL if there is none. */
static const char *flag_for_libfuzzer(const fk_target *target) {
  for (size_t i = 0; i < target->engine_args.count; i++) {
    if (fk_is_only_for_libfuzzer(target->engine_args.items[i])) {
      return target->engine_args.items[i];
    }
  }
  return NULL;
}

/* AFL++ has only a build with ASan. */
static fk_engine_id first_engine(const fk_session_target *target) {
  const char *wanted = target->session->project.engine;
  if (fk_equal(wanted, "aflplusplus") && target->sanitizer == FK_ADDRESS) {
    return FK_AFLPLUSPLUS;
  }
  return fk_equal(wanted, "libfuzzer") ||
                 (!fk_equal(wanted, "havoc") && flag_for_libfuzzer(&target->normal) != NULL)
             ? FK_LIBFUZZER
             : FK_HAVOC;
}

static bool clashes_with_main(const fk_search *search, fk_engine_id engine) {
  return engine == FK_LIBFUZZER && fk_is_set(search->target->normal.program);
}

/* Only one engine can repeat a run, and the other sanitizers have too little time to divide. */
static bool may_join(const fk_search *search, fk_engine_id engine) {
  const fk_session_target *target = search->target;
  return search->first_engine == FK_HAVOC && search->budget.unit != FK_BUDGET_EXECUTIONS &&
         target->sanitizer == FK_ADDRESS && !clashes_with_main(search, engine) &&
         (engine == FK_FAST_HAVOC || fk_equal(target->session->project.engine, "auto"));
}

/* A harness may rely on the form that its own mutator keeps. A property takes any bytes. */
static bool needs_its_mutator(const fk_session_target *target) {
  return (target->runner.traits & (FK_TRAIT_MUTATOR | FK_TRAIT_PROPERTY)) == FK_TRAIT_MUTATOR;
}

static void warn_about_ignored(const fk_search *search) {
  fk_session_target *target = search->target;
  const fk_engine *engine = fk_engines[search->first_engine];
  for (size_t i = 0; engine != &fk_libfuzzer && i < target->normal.engine_args.count; i++) {
    const char *argument = target->normal.engine_args.items[i];
    if (fk_is_only_for_libfuzzer(argument)) {
      fk_warn(target, "%s ignores ENGINE_ARGS %s", engine->name, argument);
    }
  }
  if (search->first_engine == FK_AFLPLUSPLUS && needs_its_mutator(target)) {
    fk_warn(target, "AFL++ does not call LLVMFuzzerCustomMutator or LLVMFuzzerCustomCrossOver, so "
                    "code that only they can reach goes "
                    "untested; configure with -DFUZZKEEP_ENGINE=auto to use them");
  }
}

bool fk_open_engines(fk_search *search) {
  fk_error error;
  search->first_engine = first_engine(search->target);
  if (clashes_with_main(search, search->first_engine)) {
    return fk_conclude_obstacle(&search->target->result->conclusion,
                                "libFuzzer has a main() of its own, so it cannot fuzz a PROGRAM; "
                                "use FUZZKEEP_ENGINE=auto, and none of its flags in ENGINE_ARGS");
  }
  if (!fk_build_for_engine(search->target, search->first_engine, true, &error)) {
    return fk_conclude_obstacle(&search->target->result->conclusion, error.text);
  }
  fk_share_add_engine(search->share, search->first_engine);
  warn_about_ignored(search);
  if (search->first_engine == FK_LIBFUZZER && search->target == search->target->first) {
    const char *flag = flag_for_libfuzzer(&search->target->normal);
    fk_note_limit(search->target, "only libFuzzer searched, because of %s",
                  flag != NULL ? flag : "FUZZKEEP_ENGINE=libfuzzer; the default is auto");
  }
  return true;
}

/* Other engines first load their inputs, which would take most of a young search's time. */
static bool is_due(const fk_search *search, fk_engine_id engine, uint64_t remaining_ms) {
  const fk_session_target *target = search->target;
  const price *next = &prices[engine];
  if ((search->tried_engines >> engine & 1) != 0 || !may_join(search, engine) || !search->mutated ||
      (!fk_is_havoc(engine) && !fk_share_has_slowed(search->share)) ||
      (engine == FK_AFLPLUSPLUS && needs_its_mutator(target))) {
    return false;
  }
  /* Most memory errors do not stop the fast build, so it also saves what those cost. */
  bool hindered =
      engine == FK_FAST_HAVOC && target->result->known_ms > target->result->worker_ms / 4;
  uint64_t build_ms = target->tree.longest_build_s * (hindered ? 250 : 1000);
  return engine != FK_LIBFUZZER && fk_has_tree(target, engine)
             ? remaining_ms >= next->update_ms
             : target->result->worker_ms >= next->searched_ms * target->session->settings.jobs &&
                   remaining_ms >= FK_MAX(next->left_ms, next->builds * build_ms);
}

fk_engine_id fk_due_engine(const fk_search *search, uint64_t remaining_ms) {
  fk_engine_id engine = FK_FAST_HAVOC;
  while (engine < FK_ENGINES && !is_due(search, engine, remaining_ms)) {
    engine++;
  }
  return engine;
}

static bool afl_is_installed(void) {
  FK_COMMAND(help);
  fk_command_add(&help, "afl-fuzz", "-h", NULL);
  fk_command_run(&help, FK_IGNORED);
  return help.finished;
}

void fk_add_engine(fk_search *search, fk_engine_id engine) {
  fk_error error;
  search->tried_engines |= 1U << engine;
  if (engine == FK_AFLPLUSPLUS && !afl_is_installed()) {
    return;
  }
  if (fk_build_for_engine(search->target, engine, false, &error)) {
    fk_share_add_engine(search->share, engine);
  } else if (fk_interrupts() == 0) {
    fk_drop_engine(search, engine, error.text);
  }
}

void fk_drop_engine(fk_search *search, fk_engine_id engine, const char *why) {
  search->share->engines[engine].usable = false;
  fk_warn(search->target, "the search goes on without %s: %s",
          engine == FK_FAST_HAVOC ? "the fast build" : fk_engines[engine]->name, why);
}
