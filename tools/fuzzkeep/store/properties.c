#include "store/properties.h"
#include "support/read.h"

#include <stdlib.h>
#include <string.h>

/* Each is "<line> <name>". */
static void read_marks(const fk_target *target, fk_strings *marks) {
  static const char start[] = "FuzzKeep property ";
  static const char letters[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_";
  FK_BYTES(file);
  fk_read_file(target->executable, SIZE_MAX / 2, &file, FK_IGNORED);
  const char *at = fk_bytes_text(&file);
  for (const char *end = at + file.size;
       (at = memmem(at, (size_t)(end - at), start, strlen(start))) != NULL;) {
    at += strlen(start);
    const char *name = at + strspn(at, "0123456789");
    if (name > at && *name++ == ' ' && *name != '\0' && name[strspn(name, letters)] == '\0') {
      fk_strings_add_once(marks, at);
    }
  }
}

static const char *name_in(const char *mark) {
  return strchr(mark, ' ') + 1;
}

void fk_list_properties(const fk_target *target, fk_strings *names) {
  FK_STRINGS(marks);
  read_marks(target, &marks);
  for (size_t i = 0; i < marks.count; i++) {
    fk_strings_add_once(names, name_in(marks.items[i]));
  }
  fk_strings_sort(names);
}

static bool is_run(const fk_project *project, const char *mark) {
  bool run = false;
  for (size_t i = 0; !run && i < project->targets.count; i++) {
    FK_TARGET(other);
    FK_STRINGS(marks);
    fk_project_load_target(project, project->targets.items[i], &other, FK_IGNORED);
    if (other.property[0] == '\0' || fk_equal(other.property, name_in(mark))) {
      read_marks(&other, &marks);
      run = fk_strings_has(&marks, mark) || (marks.count == 0 && other.property[0] != '\0');
    }
  }
  return run;
}

void fk_forgotten_properties(const fk_project *project, const fk_target *target,
                             fk_strings *names) {
  FK_STRINGS(marks);
  if (target->property[0] != '\0' && target->all_properties == 0) {
    read_marks(target, &marks);
  }
  for (size_t i = 0; i < marks.count; i++) {
    if (!is_run(project, marks.items[i])) {
      fk_strings_add(names, name_in(marks.items[i]));
    }
  }
}
