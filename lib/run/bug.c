#include "run/bug.h"
#include "run/quote.h"

#include <stdlib.h>
#include <string.h>

void fk_failure_quote(fk_failure *failure) {
  FK_STRINGS(quote);
  const char *place = fk_faulty_place(failure);
  if (place != NULL) {
    fk_quote_line(place, &quote);
  }
  bool said = quote.count == 1 && fk_starts_with(failure->outline, FK_KIND_ASSERTION " (");
  if (quote.count > 0 && !said) {
    FK_AUTO char *lines = fk_strings_join(&quote, "` after `");
    free(failure->signature);
    failure->signature = fk_format("%s" FK_QUOTE_START "%s`", failure->outline, lines);
  }
}

/* Compilers and symbolizers disagree about the rest of a C++ name. The caller frees it. */
static char *bare_name(const char *function) {
  FK_BYTES(name);
  int depth = 0;
  bool complete = false;
  for (const char *at = function; *at != '\0'; at++) {
    if (depth == 0 && fk_starts_with(at, "operator")) {
      return fk_copy("operator");
    }
    if (strchr("<([{", *at) != NULL) {
      complete = complete || depth == 0;
      depth++;
    } else if (strchr(">)]}", *at) != NULL) {
      depth--;
    } else if (depth == 0 && (*at == ':' || (*at == ' ' && !complete))) {
      fk_bytes_set(&name, "", 0);
      complete = false;
    } else if (depth == 0 && !complete) {
      fk_bytes_add(&name, at, 1);
    }
  }
  return fk_copy(name.size > 0 ? name.data : function);
}

static void add_bare_names(const fk_strings *functions, fk_strings *names) {
  for (size_t i = 0; i < functions->count; i++) {
    FK_AUTO char *name = bare_name(functions->items[i]);
    fk_strings_add_once(names, name);
  }
}

static char *check_of(const fk_failure *failure) {
  const char *start = "undefined-behavior (";
  const char *name =
      fk_starts_with(failure->outline, start) ? failure->outline + strlen(start) : "";
  return fk_copy_n(name, strcspn(name, ")"));
}

void fk_bug_of(const fk_failure *failure, fk_bug *bug) {
  FK_STRINGS(functions);
  bug->kind = fk_copy(failure->kind);
  bug->check = check_of(failure);
  fk_signature_functions(failure, &functions);
  add_bare_names(&functions, &bug->functions);
  if (fk_faulty_place(failure) != NULL) {
    fk_quote_line(fk_faulty_place(failure), &bug->quote);
  }
}

void fk_bug_free(fk_bug *bug) {
  fk_string_free(&bug->kind);
  fk_string_free(&bug->check);
  fk_strings_free(&bug->functions);
  fk_strings_free(&bug->quote);
}

/* Where a loop, a recursion or a race was seen is partly chance. */
static bool shares_a_function(const fk_bug *bug, const fk_failure *failure) {
  FK_STRINGS(names);
  add_bare_names(&failure->stack.functions, &names);
  if (names.count == 0 || bug->functions.count == 0) {
    return names.count == bug->functions.count;
  }
  add_bare_names(&failure->related.functions, &names);
  return fk_strings_has(&names, bug->functions.items[0]) ||
         (failure->stack.calls_out && fk_strings_has(&bug->functions, names.items[0]));
}

static bool has_line(const fk_bug *bug, const fk_failure *failure, bool only) {
  const fk_strings *places = &failure->stack.places;
  bool found = bug->quote.count == 0 &&
               (fk_equal(bug->kind, FK_KIND_OOM_ABORT) || shares_a_function(bug, failure));
  /* Only the program knows which frames are helpers, and the bug has a function for each. */
  size_t frames = bug->functions.count - FK_MIN(bug->functions.count, FK_SIGNATURE_FUNCTIONS);
  frames = fk_kind_is_stop(bug->kind) || fk_equal(bug->kind, "segv")
               ? frames + FK_SIGNATURE_FUNCTIONS
               : 1;
  for (size_t i = 0; !found && i < FK_MIN(frames, places->count); i++) {
    found = fk_is_quoted_at(&bug->quote, places->items[i], only);
  }
  return found && fk_failure_is(failure, bug->kind);
}

bool fk_bug_is_at_fault(const fk_bug *bug, const fk_failure *failure) {
  return has_line(bug, failure, true);
}

bool fk_bug_matches(const fk_bug *bug, const fk_failure *failure) {
  FK_STRINGS(names);
  add_bare_names(&failure->stack.functions, &names);
  for (size_t i = 0; fk_faulty_place(failure) != NULL && i < bug->functions.count; i++) {
    if (i >= names.count || !fk_equal(names.items[i], bug->functions.items[i])) {
      return false;
    }
  }
  FK_AUTO char *check = check_of(failure);
  return fk_equal(check, fk_is_set(bug->check) ? bug->check : "") &&
         fk_bug_is_at_fault(bug, failure);
}

bool fk_same_bug(const fk_failure *a, const fk_failure *b) {
  FK_BUG(first);
  FK_BUG(second);
  fk_bug_of(a, &first);
  fk_bug_of(b, &second);
  if (!fk_failure_is(a, b->kind) || !fk_equal(first.check, second.check)) {
    return false;
  }
  if (has_line(&first, b, false)) {
    return true;
  }
  return fk_faulty_place(a) != NULL && fk_faulty_place(b) != NULL &&
         fk_equal(first.functions.items[0], second.functions.items[0]) &&
         (fk_is_same_twin(fk_faulty_place(a), fk_faulty_place(b)) ||
          (!fk_is_quoted_in_file(&first.quote, fk_faulty_place(b)) &&
           !fk_is_quoted_in_file(&second.quote, fk_faulty_place(a))));
}
