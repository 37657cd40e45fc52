/* A failure of the code under test, and when two of them are the same bug. ISO C.
 *
 * Line numbers, addresses and the functions of runtimes are no part of a signature; it quotes the
 * faulty line. Within one build, the place of that line counts, and so do the places of the two
 * calls that led there: a function may fail through the fault of each of its callers. A repeated
 * function counts once, a stack overflow goes by the functions of its cycle, and a timeout by the
 * part of the stack that stays the same.
 *
 * Where the code stops itself, helpers such as die() are not among the three functions, and the
 * faulty line is the one that decided to stop. An uncaught exception
 * has the stack of its throw, also if it was thrown again or ended in a noexcept function. Its
 * lines count in the same way, and its message does not. */
#ifndef FUZZKEEP_RUN_FAILURE_H
#define FUZZKEEP_RUN_FAILURE_H

#include "run/injection.h"
#include "run/report.h"

#define FK_SIGNATURE_FUNCTIONS ((size_t)3)
#define FK_QUOTE_START " at `" /* in a signature */

/* The frames of the user's code, innermost first. Both lists have an item for each frame. */
typedef struct fk_stack {
  fk_strings functions;
  fk_strings places; /* "<file>:<line>" */
  bool calls_out;    /* it is what samples had in common, and some were deeper */
  bool sampled;      /* it was taken while the code ran on, so its lines are chance */
  bool cut;          /* its outer frames are missing */
  /* Where the code stopped itself, as by abort(): */
  uint64_t helpers; /* a bit for each frame that only passes a call on, as a function die() does */
  size_t deciding;  /* the lines of the frames before this one tell one stop from another */
} fk_stack;

/* Adds a frame unless it belongs to a runtime, the C++ library, or code with no debug info. */
void fk_stack_add(fk_stack *stack, const char *function, const char *place);
/* Drops the frames before the first that is in a file of this name, if there is one. */
void fk_stack_start_in(fk_stack *stack, const char *file);
/* Cuts `stack` down to the outer frames that `other` has too. */
void fk_stack_keep_common(fk_stack *stack, const fk_stack *other);
void fk_stack_free(fk_stack *stack);

/* All zero is "no failure". */
typedef struct fk_failure {
  char *kind;
  char *message;
  char *outline;   /* the kind, the report's text, the helpers, and three more functions */
  char *signature; /* the same; fk_failure_quote() adds the faulty line */
  char *site;      /* the places that count, which no record keeps; "" if no line is at fault */
  fk_stack stack;
  fk_stack related; /* more frames for people; one without a place is the title of those after it */
  fk_injection injection; /* that led to it. The last title in `related` is then that call's. */
} fk_failure;

/* Replaces `failure`, and takes `stack` over. */
void fk_failure_set(fk_failure *failure, const char *kind, const char *text, const char *message,
                    fk_stack *stack);
/* Appends a titled stack, cut to a few frames. A race is then known by the two functions that race,
 * since which of them comes first, and from where, is chance. */
void fk_failure_relate(fk_failure *failure, const char *title, const fk_stack *stack);
/* The index of that title. */
size_t fk_harmed_call(const fk_failure *failure);
void fk_failure_copy(fk_failure *copy, const fk_failure *failure);
void fk_failure_free(fk_failure *failure);

bool fk_failure_is(const fk_failure *failure, const char *kind);
/* Whether the code chose to end in this way, perhaps in a helper. */
bool fk_kind_is_stop(const char *kind);
/* The index of the faulty line's frame, or of the first if no line is at fault. */
size_t fk_faulty_frame(const fk_failure *failure);
/* Its place, or NULL if no line is at fault. */
const char *fk_faulty_place(const fk_failure *failure);
/* Appends the functions that the signature is made of. */
void fk_signature_functions(const fk_failure *failure, fk_strings *functions);
/* Whether it is a timeout or a lack of memory. */
bool fk_failure_is_over_limit(const fk_failure *failure);
/* Every shrinker asks this of each candidate. True for equal sites and outlines, as far as both
 * go; or two timeouts in one loop, of which one was seen in a function that the loop calls. False
 * if either is no failure. */
bool fk_failure_same(const fk_failure *a, const fk_failure *b);
/* The kind and the message, for people. The caller frees it. */
char *fk_failure_headline(const fk_failure *failure);
/* How the name of its regression starts. */
const char *fk_failure_prefix(const fk_failure *failure);

#endif
