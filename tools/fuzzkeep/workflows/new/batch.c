#include "workflows/new/batch.h"
#include "run/signals.h"

#include <string.h>

enum {
  MOST_ATTEMPTS = 5 /* clang reports an error in a template only for the first draft that has it */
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

/* Refuses the drafts that clang names; those whose headers it names only if it names no draft. */
static size_t blame(fk_batch_item *const *items, size_t count, const fk_strings *headers,
                    const char *output, bool all) {
  size_t left = 0;
  bool names_drafts = fk_contains(output, "draft-");
  for (size_t i = 0; i < count; i++) {
    const char *complaint =
        find_complaint(items[i], names_drafts ? &(fk_strings){0} : headers, output);
    if (items[i]->trial.grade == FK_UNTRIED && (complaint != NULL || all)) {
      FK_AUTO char *error = fk_first_error(
          complaint != NULL && fk_contains(complaint, "error: ") ? complaint : output);
      fk_refuse(&items[i]->trial, FK_UNBUILT, "does not compile: %s", error);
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
    if (blame(items, count, &headers, fk_bytes_text(&output), attempt == MOST_ATTEMPTS) == 0) {
      break;
    }
  }
  return false;
}

void fk_build_batch(fk_rig *rig, fk_batch_item *const *items, size_t count) {
  fk_library *library = items[0]->library;
  FK_AUTO char *object = fk_format("%s/%zu.o", rig->folder, items[0]->trial.number);
  json_auto_t *missing = json_object();
  FK_STRINGS(words);
  FK_BYTES(output);
  if (!compile(rig, items, count, object)) {
    return;
  }
  fk_strings_add(&words, object);
  fk_strings_add_all(&words, &library->linking);
  bool linked = fk_rig_link(rig, &words, missing, &output);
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
