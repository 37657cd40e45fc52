#include "workflows/new/batch.h"
#include "run/signals.h"
#include "workflows/draft/examples.h"
#include "workflows/new/includes.h"

#include <string.h>

enum {
  MOST_ATTEMPTS = 5,
  MOST_REWRITES = 2 /* the next constant may be no better */
};

/* Each header and draft goes by a name of its own in clang's messages. */
static void print_source(const fk_library *library, fk_batch_item *const *items, size_t count,
                         fk_strings *headers, fk_bytes *out) {
  FK_BYTES(drafts);
  for (size_t i = 0; i < count; i++) {
    const fk_draft *draft = &items[i]->draft;
    if (items[i]->trial.grade == FK_UNTRIED) {
      fk_library_add_includes(library, &draft->headers, headers);
      fk_bytes_printf(&drafts, "#line 1 \"draft-%zu\"\n", draft->number);
      fk_draft_print(draft, &(fk_strings){0}, &drafts);
    }
  }
  fk_print_standard_includes(fk_bytes_text(&drafts), out);
  fk_library_print_definitions(library, out);
  for (size_t i = 0; i < headers->count; i++) {
    fk_bytes_printf(out, "#line 1 \"header-%zu\"\n#include \"%s\"\n", i, headers->items[i]);
  }
  const char *linkage = library->cxx ? "extern \"C\" " : "";
  fk_bytes_printf(out, "%schar *fk_draft_file(const uint8_t *, size_t);\n", linkage);
  fk_bytes_printf(out, "%svoid fk_draft_guesses(const void *, size_t);\n", linkage);
  fk_bytes_printf(out, "%sint fk_draft_repeats(size_t, size_t);\n%s", linkage,
                  fk_bytes_text(&drafts));
}

static const char *find_complaint(const fk_batch_item *item, const fk_strings *headers,
                                  const char *output) {
  FK_AUTO char *own = fk_format("draft-%zu:", item->draft.number);
  const char *found = strstr(output, own);
  for (size_t i = 0; found == NULL && i < item->draft.headers.count; i++) {
    FK_AUTO char *include = fk_library_include(item->library, item->draft.headers.items[i]);
    for (size_t k = 0; found == NULL && k < headers->count; k++) {
      FK_AUTO char *name = fk_format("header-%zu:", k);
      found = fk_equal(headers->items[k], include) ? strstr(output, name) : NULL;
    }
  }
  return found;
}

/* A constant of the examples may be their own. Returns whether the draft is another without it. */
static bool drop_constant(fk_batch_item *item, const char *complaint) {
  static const char mark[] = "undeclared identifier '";
  const char *start = memmem(complaint, strcspn(complaint, "\n"), mark, strlen(mark));
  if (start == NULL) {
    return false;
  }
  FK_AUTO char *name = fk_copy_n(start + strlen(mark), strcspn(start + strlen(mark), "'"));
  FK_EACH_FUNCTION(each, &item->library->api) {
    fk_forget_constants(item->library->examples, each, name);
  }
  FK_DRAFT old = item->draft;
  item->draft = (fk_draft){old.api, old.examples, old.outline, old.catches, .number = old.number};
  fk_draft_write(&item->draft);
  return item->draft.open.count == 0 && !fk_bytes_equal(&old.body, &item->draft.body);
}

static bool is_about_instance(const char *complaint) {
  FK_AUTO char *line = fk_copy_n(complaint, strcspn(complaint, "\n"));
  return fk_ends_with(line, "requested here");
}

/* The error in an instance of a template comes before the note that names the draft. */
static const char *error_of(const char *complaint, const char *output) {
  const char *at = complaint;
  for (bool before = is_about_instance(complaint); before && at > output;) {
    before = !fk_starts_with(--at, "error: ");
  }
  return at;
}

/* The step whose instance the complaint is about, or NULL. */
static const fk_function *find_instance(const fk_batch_item *item, const char *complaint) {
  FK_AUTO char *line = fk_copy_n(complaint, strcspn(complaint, "\n"));
  for (size_t i = item->draft.outline->count; i-- > 0 && is_about_instance(complaint);) {
    if (item->draft.outline->steps[i]->is_template &&
        fk_contains(line, item->draft.outline->steps[i]->name)) {
      return item->draft.outline->steps[i];
    }
  }
  return NULL;
}

/* Refuses the drafts that clang names; those whose headers it names only if it names no draft. For
 * an error in a template it names only the first, so the second attempt also refuses those that
 * have the same step. Returns how many are left. */
static size_t blame(fk_batch_item *const *items, size_t count, const fk_strings *headers,
                    const char *output, int attempt) {
  size_t left = 0;
  bool names_drafts = fk_contains(output, "draft-");
  for (size_t i = 0; i < count; i++) {
    const char *complaint =
        find_complaint(items[i], names_drafts ? &(fk_strings){0} : headers, output);
    if (items[i]->trial.grade == FK_UNTRIED &&
        (attempt == MOST_ATTEMPTS ||
         (complaint != NULL && (attempt > MOST_REWRITES || !drop_constant(items[i], complaint))))) {
      const fk_function *instance =
          complaint != NULL && attempt > 1 ? find_instance(items[i], complaint) : NULL;
      FK_AUTO char *error =
          fk_first_error(complaint != NULL ? error_of(complaint, output) : output);
      for (size_t k = i; k < count; k++) {
        if (k == i || (items[k]->trial.grade == FK_UNTRIED &&
                       fk_is_step(items[k]->draft.outline, instance))) {
          fk_refuse(&items[k]->trial, FK_UNBUILT, "does not compile: %s", error);
        }
      }
    }
    left += items[i]->trial.grade == FK_UNTRIED;
  }
  return left;
}

static bool compile(fk_rig *rig, fk_batch_item *const *items, size_t count, const char *object) {
  FK_AUTO char *source = fk_format("%s/drafts.txt", rig->folder);
  for (int attempt = 1; fk_interrupts() == 0; attempt++) {
    FK_STRINGS(headers);
    FK_BYTES(text);
    FK_BYTES(output);
    print_source(items[0]->library, items, count, &headers, &text);
    if (fk_write_file(source, &text, FK_SCRATCH, &rig->error) &&
        fk_rig_compile(rig, items[0]->library, items[0]->library->graph, source, object,
                       &(fk_strings){0}, &output)) {
      return true;
    }
    if (blame(items, count, &headers, fk_bytes_text(&output), attempt) == 0) {
      break;
    }
  }
  return false;
}

/* Gives the library each other one that it turns out to need. */
static bool link_drafts(fk_rig *rig, fk_library *library, const char *object, json_t *missing,
                        fk_bytes *output) {
  FK_STRINGS(words);
  fk_strings_add(&words, object);
  fk_strings_add_all(&words, &library->linking);
  json_object_clear(missing);
  bool linked = fk_rig_link(rig, &words, missing, output);
  const fk_library *needed = fk_find_definer(rig, missing, &library->linked_names);
  if (needed == NULL) {
    return linked;
  }
  fk_strings_add(&library->linked_names, needed->name);
  fk_strings_add_all(&library->linking, &needed->linking);
  json_object_update_missing(library->graph, needed->graph);
  return link_drafts(rig, library, object, missing, output);
}

void fk_build_batch(fk_rig *rig, fk_batch_item *const *items, size_t count) {
  fk_library *library = items[0]->library;
  FK_AUTO char *object = fk_format("%s/%zu.o", rig->folder, items[0]->trial.number);
  json_auto_t *missing = json_object();
  FK_BYTES(output);
  if (!compile(rig, items, count, object)) {
    return;
  }
  bool linked = link_drafts(rig, library, object, missing, &output);
  for (size_t i = 0; i < count; i++) {
    fk_trial *trial = &items[i]->trial;
    if (trial->grade == FK_UNTRIED && !linked) {
      fk_refuse(trial, FK_UNBUILT, "does not link: %.*s", (int)strcspn(output.data, "\n"),
                output.data);
    } else if (trial->grade == FK_UNTRIED) {
      fk_rig_screen(library->graph, missing, trial);
    }
  }
  fk_remove(object);
}
