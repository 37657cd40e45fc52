#include "run/failure.h"

#include <stdlib.h>
#include <string.h>

void fk_stack_add(fk_stack *stack, const char *function, const char *place) {
  static const char *const foreign_functions[] = {"??",          "__asan",  "__interceptor",
                                                  "__lsan",      "__msan",  "__tsan",
                                                  "__sanitizer", "__ubsan", "fuzzer::"};
  static const char *const foreign_places[] = {"compiler-rt/", "libsanitizer/", "/include/c++/",
                                               "/include/fuzzkeep/", ".o:"};
  /* Other system headers than the C and C++ libraries' may be the code under test. */
  bool in_system_header =
      (fk_starts_with(place, "/usr/include/") || fk_starts_with(place, "/usr/bin/../lib/gcc/")) &&
      strstr(place, "/bits/") != NULL;
  if (in_system_header || FK_ANY(fk_starts_with, function, foreign_functions) ||
      FK_ANY(fk_contains, place, foreign_places)) {
    return;
  }
  /* Without debug information there is at most the bare name of a file, from the symbol table. */
  if (strchr(place, '/') != NULL || !fk_ends_with(place, ":0")) {
    fk_strings_add(&stack->functions, function);
    fk_strings_add(&stack->places, place);
  }
}

static void add_frames(fk_stack *to, const fk_stack *from, size_t first) {
  for (size_t i = first; i < from->functions.count; i++) {
    fk_strings_add(&to->functions, from->functions.items[i]);
    fk_strings_add(&to->places, from->places.items[i]);
  }
}

void fk_stack_start_in(fk_stack *stack, const char *file) {
  for (size_t i = 0; file[0] != '\0' && i < stack->places.count; i++) {
    const char *name = fk_base_name(stack->places.items[i]);
    if (fk_starts_with(name, file) && name[strlen(file)] == ':') {
      fk_stack rest = {.cut = stack->cut};
      add_frames(&rest, stack, i);
      fk_stack_free(stack);
      *stack = rest;
      return;
    }
  }
}

void fk_stack_keep_common(fk_stack *stack, const fk_stack *other) {
  size_t mine = stack->functions.count;
  size_t theirs = other->functions.count;
  while (mine > 0 && theirs > 0 &&
         fk_equal(stack->functions.items[mine - 1], other->functions.items[theirs - 1])) {
    mine--;
    theirs--;
  }
  fk_stack common = {0};
  add_frames(&common, stack, mine);
  common.calls_out = stack->calls_out || mine > 0 || theirs > 0;
  fk_stack_free(stack);
  *stack = common;
}

void fk_stack_free(fk_stack *stack) {
  fk_strings_free(&stack->functions);
  fk_strings_free(&stack->places);
}

static size_t occurrences(const fk_strings *functions, const char *function) {
  size_t count = 0;
  for (size_t i = 0; i < functions->count; i++) {
    count += fk_equal(functions->items[i], function);
  }
  return count;
}

static bool is_helper(const fk_stack *stack, size_t frame) {
  return (stack->helpers >> FK_MIN(frame, (size_t)63) & 1) != 0;
}

/* Recursion counts once. Where in its cycle the stack runs out is chance, so a stack overflow is
 * known by the functions of the cycle, in the order of their names. */
static void top_functions(const fk_stack *stack, bool overflow, fk_strings *top) {
  const fk_strings *functions = &stack->functions;
  for (size_t i = 0; overflow && i < functions->count; i++) {
    const char *function = functions->items[i];
    if (!fk_strings_has(top, function) && occurrences(functions, function) > 2) {
      fk_strings_add(top, function);
    }
  }
  fk_strings_sort(top);
  bool has_cycle = top->count > 0;
  for (size_t i = 0, counted = 0;
       !has_cycle && i < functions->count && counted < FK_SIGNATURE_FUNCTIONS; i++) {
    counted += fk_strings_add_once(top, functions->items[i]) && !is_helper(stack, i);
  }
}

static size_t first_that_is_no_helper(const fk_stack *stack) {
  size_t frame = 0;
  while (frame + 1 < stack->functions.count && is_helper(stack, frame)) {
    frame++;
  }
  return frame;
}

static char *site_of(const fk_stack *stack) {
  fk_strings counted = {0};
  fk_bytes site = {0};
  size_t own = 0;
  for (size_t i = 0; i < stack->functions.count &&
                     (own < FK_SIGNATURE_FUNCTIONS || counted.count < stack->deciding);
       i++) {
    if (fk_strings_add_once(&counted, stack->functions.items[i])) { /* recursion counts once */
      fk_bytes_printf(&site, "%s\n", stack->places.items[i]);
      own += !is_helper(stack, i);
    }
  }
  fk_strings_free(&counted);
  return fk_bytes_take(&site);
}

void fk_failure_set(fk_failure *failure, const char *kind, const char *text, const char *message,
                    fk_stack *stack) {
  fk_strings top = {0};
  fk_bytes outline = {0};
  bool overflow = fk_equal(kind, FK_KIND_STACK_OVERFLOW);
  top_functions(stack, overflow, &top);
  fk_bytes_printf(&outline, text[0] != '\0' ? "%s (%s)" : "%s%s", kind, text);
  for (size_t i = 0; i < top.count && (!overflow || i < FK_SIGNATURE_FUNCTIONS); i++) {
    fk_bytes_printf(&outline, " %s %s", i == 0 ? "in" : "<", top.items[i]);
  }
  fk_failure next = {.kind = fk_copy(kind),
                     .message = fk_copy(message),
                     .outline = fk_copy(outline.data),
                     .signature = outline.data,
                     .site = overflow || stack->sampled ? fk_copy("") : site_of(stack),
                     .stack = *stack};
  *stack = (fk_stack){0};
  fk_strings_free(&top);
  fk_failure_free(failure);
  *failure = next;
}

void fk_signature_functions(const fk_failure *failure, fk_strings *functions) {
  top_functions(&failure->stack, fk_failure_is(failure, FK_KIND_STACK_OVERFLOW), functions);
}

size_t fk_faulty_frame(const fk_failure *failure) {
  return first_that_is_no_helper(&failure->stack);
}

const char *fk_faulty_place(const fk_failure *failure) {
  return fk_is_set(failure->site) ? failure->stack.places.items[fk_faulty_frame(failure)] : NULL;
}

bool fk_kind_is_stop(const char *kind) {
  static const char *const stops[] = {"abort", "trap", "exit", FK_KIND_EXCEPTION};
  return FK_ANY(fk_equal, kind, stops);
}

static const char *top_function(const fk_stack *stack) {
  return stack->functions.count > 0 ? stack->functions.items[0] : "uninstrumented code";
}

void fk_failure_relate(fk_failure *failure, const char *title, const fk_stack *stack) {
  if (fk_failure_is(failure, FK_KIND_RACE) && fk_starts_with(title, "previous ")) {
    const char *tops[] = {top_function(&failure->stack), top_function(stack)};
    int order = strcmp(tops[0], tops[1]);
    free(failure->outline);
    free(failure->signature);
    failure->outline =
        order == 0 ? fk_format(FK_KIND_RACE " in %s", tops[0])
                   : fk_format(FK_KIND_RACE " between %s and %s", tops[order > 0], tops[order < 0]);
    failure->signature = fk_copy(failure->outline);
    failure->site[0] = '\0';
    failure->stack.cut = false;
  }
  fk_strings_add(&failure->related.functions, title);
  fk_strings_add(&failure->related.places, "");
  for (size_t i = 0; i < FK_MIN(stack->functions.count, FK_SIGNATURE_FUNCTIONS); i++) {
    fk_strings_add(&failure->related.functions, stack->functions.items[i]);
    fk_strings_add(&failure->related.places, stack->places.items[i]);
  }
}

size_t fk_harmed_call(const fk_failure *failure) {
  size_t title = 0;
  for (size_t i = 0; i < failure->related.places.count; i++) {
    title = failure->related.places.items[i][0] == '\0' ? i : title;
  }
  return title;
}

void fk_failure_copy(fk_failure *copy, const fk_failure *failure) {
  fk_failure_free(copy);
  if (failure->kind != NULL) {
    copy->kind = fk_copy(failure->kind);
    copy->message = fk_copy(failure->message);
    copy->outline = fk_copy(failure->outline);
    copy->signature = fk_copy(failure->signature);
    copy->site = fk_copy(failure->site);
    add_frames(&copy->stack, &failure->stack, 0);
    add_frames(&copy->related, &failure->related, 0);
    copy->stack.calls_out = failure->stack.calls_out;
    copy->stack.helpers = failure->stack.helpers;
    copy->stack.cut = failure->stack.cut;
    copy->injection = failure->injection;
  }
}

void fk_failure_free(fk_failure *failure) {
  free(failure->kind);
  free(failure->message);
  free(failure->outline);
  free(failure->signature);
  free(failure->site);
  fk_stack_free(&failure->stack);
  fk_stack_free(&failure->related);
  *failure = (fk_failure){0};
}

bool fk_failure_is(const fk_failure *failure, const char *kind) {
  return failure->kind != NULL && fk_equal(failure->kind, kind);
}

bool fk_failure_is_over_limit(const fk_failure *failure) {
  return fk_failure_is(failure, FK_KIND_TIMEOUT) || fk_failure_is(failure, FK_KIND_OOM);
}

static bool runs_inside(const fk_failure *inner, const fk_failure *outer) {
  const fk_strings *functions = &outer->stack.functions;
  return outer->stack.calls_out && functions->count > 0 &&
         fk_strings_has(&inner->stack.functions, functions->items[0]);
}

static bool continues(const fk_failure *whole, const fk_failure *part) {
  return part->stack.cut && fk_starts_with(whole->outline, part->outline) &&
         fk_starts_with(whole->outline + strlen(part->outline), " < ") &&
         fk_starts_with(whole->site, part->site);
}

bool fk_failure_same(const fk_failure *a, const fk_failure *b) {
  if (a->kind == NULL || !fk_failure_is(b, a->kind)) {
    return false;
  }
  return (fk_equal(a->outline, b->outline) && fk_equal(a->site, b->site)) || continues(a, b) ||
         continues(b, a) ||
         (fk_failure_is(a, FK_KIND_TIMEOUT) && (runs_inside(a, b) || runs_inside(b, a)));
}

const char *fk_failure_prefix(const fk_failure *failure) {
  return fk_failure_is(failure, FK_KIND_LEAK) || fk_failure_is(failure, FK_KIND_DESCRIPTORS)
             ? "leak-"
         : fk_failure_is(failure, FK_KIND_TIMEOUT) ? "timeout-"
         : fk_failure_is(failure, FK_KIND_OOM)     ? "oom-"
                                                   : "crash-";
}

char *fk_failure_headline(const fk_failure *failure) {
  return fk_starts_with(failure->message, failure->kind)
             ? fk_copy(failure->message)
             : fk_format("%s: %s", failure->kind, failure->message);
}
