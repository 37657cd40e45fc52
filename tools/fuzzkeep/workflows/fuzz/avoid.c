#include "workflows/fuzz/avoid.h"
#include "run/rule.h"
#include "target/inputs.h"
#include "workflows/triage/minimizer.h"

enum {
  RANDOM_INPUTS = 8, /* random inputs that must all show the bug */
  LONGEST_PADDING = 12,
  HITS_THAT_ALL_TEACH = 8,
  SHRINK_TRIES = 300,
  MOST_COUNTEREXAMPLES = 2000,
  LEARNING_TRIES = 256 * (FK_RULE_MAX_SIZE + 1)
};

typedef struct learner {
  fk_minimizer minimizer;
  fk_bytes example;
  fk_rule rule;
  fk_strings passing; /* paths of inputs that are known not to show the bug */
  uint64_t random;
  bool stopped;
} learner;

static bool shows_bug(learner *self, const fk_bytes *input) {
  fk_shrink_answer answer =
      self->stopped ? FK_SHRINK_STOP : fk_minimizer_ask(&self->minimizer, input);
  self->stopped = answer == FK_SHRINK_STOP;
  return answer == FK_SHRINK_ACCEPT;
}

static bool shows_bug_with(learner *self, size_t position, uint8_t byte) {
  FK_BYTES(input);
  fk_bytes_set(&input, self->example.data, self->example.size);
  input.data[position] = (char)byte;
  return shows_bug(self, &input);
}

static void learn_position(learner *self, size_t position) {
  /* A few samples take "anything but a colon" for "anything", so a lone byte is tried in full. */
  bool matters = self->example.size == 1;
  for (int i = 0; i < RANDOM_INPUTS && !matters; i++) {
    matters =
        !shows_bug_with(self, position, (uint8_t)(i * 32 + (int)(fk_random(&self->random) % 32)));
  }
  for (unsigned byte = 0; byte <= UINT8_MAX; byte++) {
    if (!matters || shows_bug_with(self, position, (uint8_t)byte)) {
      fk_rule_allow(&self->rule, position, (uint8_t)byte);
    }
  }
  fk_rule_allow(&self->rule, position, (uint8_t)self->example.data[position]);
}

/* A random byte that the rule allows, or forbids, at `position`; any byte if there is none such. */
static void add_byte(learner *self, size_t position, bool allowed, fk_bytes *input) {
  uint8_t byte = (uint8_t)fk_random(&self->random);
  for (int i = 0; i < UINT8_MAX && fk_rule_allows(&self->rule, position, byte) != allowed; i++) {
    byte = (uint8_t)(byte + 37); /* odd, so it comes to every value */
  }
  fk_bytes_add(input, &byte, 1);
}

/* The bytes that stop the bug inside the rule are the likeliest to stop it from outside too. */
static void add_padding(learner *self, fk_bytes *input) {
  for (uint64_t left = 1 + fk_random(&self->random) % LONGEST_PADDING; left > 0; left--) {
    bool allowed = self->rule.anchor == FK_ANCHOR_EVERY || fk_random(&self->random) % 4 == 0;
    add_byte(self, fk_random(&self->random) % FK_MAX(self->rule.size, 1), allowed, input);
  }
}

static bool has_counterexample(const learner *self) {
  FK_BYTES(input);
  for (size_t i = 0; i < FK_MIN(self->passing.count, (size_t)MOST_COUNTEREXAMPLES); i++) {
    if (fk_input_read(self->passing.items[i], &input, FK_IGNORED) &&
        fk_rule_matches(&self->rule, (const uint8_t *)input.data, input.size)) {
      return true;
    }
  }
  return false;
}

static bool holds(learner *self, fk_anchor anchor) {
  self->rule.anchor = anchor;
  bool held = (anchor != FK_ANCHOR_EVERY || self->rule.size == 1) && !has_counterexample(self);
  for (int i = 0; held && i < RANDOM_INPUTS; i++) {
    FK_BYTES(input);
    if (anchor == FK_ANCHOR_END || anchor == FK_ANCHOR_ANYWHERE) {
      add_padding(self, &input);
    }
    for (size_t position = 0; position < self->rule.size; position++) {
      add_byte(self, position, true, &input);
    }
    if (anchor != FK_ANCHOR_END && anchor != FK_ANCHOR_WHOLE) {
      add_padding(self, &input);
    }
    held = shows_bug(self, &input);
  }
  return held;
}

static bool learn_rule(learner *self, const fk_session_target *target) {
  static const fk_anchor widest_first[] = {FK_ANCHOR_ANYWHERE, FK_ANCHOR_START, FK_ANCHOR_END,
                                           FK_ANCHOR_EVERY, FK_ANCHOR_WHOLE};
  fk_inputs_below(target->staged, &self->passing);
  self->rule.size = (uint32_t)self->example.size;
  self->minimizer.mode = FK_SHARED;
  for (size_t position = 0; position < self->example.size; position++) {
    learn_position(self, position);
  }
  for (size_t i = 0; i < FK_COUNT(widest_first); i++) {
    if (holds(self, widest_first[i])) {
      return true;
    }
  }
  return false;
}

static bool is_covered(const fk_avoidance *avoidance, const fk_bytes *input) {
  for (size_t i = 0; i < avoidance->count; i++) {
    if (fk_rule_matches(&avoidance->rules[i], (const uint8_t *)input->data, input->size)) {
      return true;
    }
  }
  return false;
}

typedef struct narrowing {
  learner *learner;
  const fk_avoidance *avoidance;
  int tries;
} narrowing;

/* Looks for a short input that shows the bug in a way that no rule describes yet. */
static fk_shrink_answer ask_if_uncovered(void *context, const fk_bytes *candidate) {
  narrowing *self = context;
  if (is_covered(self->avoidance, candidate)) {
    return FK_SHRINK_REJECT;
  }
  return ++self->tries > SHRINK_TRIES ? FK_SHRINK_STOP
                                      : fk_minimizer_ask(&self->learner->minimizer, candidate);
}

void fk_avoid_learn(fk_avoidance *avoidance, fk_session_target *target, const fk_finding *finding,
                    const fk_bytes *hit, uint64_t allowance_ms) {
  bool due = finding->hits <= HITS_THAT_ALL_TEACH || (finding->hits & (finding->hits - 1)) == 0;
  if (!due || avoidance->count == FK_MAX_RULES || is_covered(avoidance, hit)) {
    return;
  }
  learner self = {.random = finding->hits};
  bool from_finding = finding->hits == 1 && finding->input.size <= FK_RULE_MAX_SIZE;
  const fk_bytes *example = from_finding ? &finding->input : hit;
  fk_budget budget = {FK_BUDGET_MILLISECONDS, allowance_ms};
  if (allowance_ms == UINT64_MAX) { /* a count keeps the run repeatable */
    budget = (fk_budget){FK_BUDGET_EXECUTIONS, LEARNING_TRIES};
  }
  fk_bytes_set(&self.example, example->data, example->size);
  if (fk_minimizer_open(&self.minimizer, target->session, &target->runner, &finding->failure,
                        example, budget)) {
    narrowing search = {&self, avoidance, 0};
    if (!from_finding) {
      fk_shrink(&self.example, ask_if_uncovered, &search);
    }
    if (self.example.size <= FK_RULE_MAX_SIZE && learn_rule(&self, target)) {
      avoidance->rules[avoidance->count++] = self.rule;
    }
  }
  fk_minimizer_close(&self.minimizer);
  fk_bytes_free(&self.example);
  fk_strings_free(&self.passing);
}
