#include "core/listing.h"
#include "core/budget.h"

#include "target/inputs.h"
#include <string.h>

/* "-rw-r--r--  0 0  0  5 25 Dec 20:00 name" */
enum {
  SIZE_COLUMN = 4,
  NAME_COLUMN = 8
};

bool fk_import_admit(fk_import_load *load, const char *name, uint64_t size, size_t depth,
                     fk_error *error) {
  if (size > FK_MAX_INPUT_SIZE) {
    return fk_fail(error, "%s is larger than the limit of 64 MiB for one input", name);
  }
  if (depth > FK_IMPORT_MAX_DEPTH) {
    return fk_fail(error, "%s is nested deeper than the limit of %d folders", name,
                   FK_IMPORT_MAX_DEPTH);
  }
  load->files++;
  load->bytes += size;
  if (load->files > FK_IMPORT_MAX_FILES) {
    return fk_fail(error, "there are more files than the limit of %s; import them in parts",
                   fk_count_label(FK_IMPORT_MAX_FILES).text);
  }
  return load->bytes <= (uint64_t)FK_IMPORT_MAX_MIB << 20 ||
         fk_fail(error,
                 "the files are larger than the limit of %d MiB in all; import them in parts",
                 FK_IMPORT_MAX_MIB);
}

static const char *column(const char *line, int number) {
  for (int i = 0; i < number; i++) {
    line += strcspn(line, " ");
    line += strspn(line, " ");
  }
  return line;
}

/* Windows tools write backslashes, which unpacking turns into slashes. */
static bool stays_inside(const char *name, size_t *depth) {
  bool inside = strspn(name, "/\\") == 0;
  for (*depth = 0; inside; ++*depth) {
    size_t size = strcspn(name, "/\\");
    inside = size != 2 || !fk_starts_with(name, "..");
    if (name[size] == '\0') {
      break;
    }
    name += size + 1;
  }
  return inside;
}

static bool check_entry(const char *line, fk_import_load *load, fk_strings *names,
                        fk_error *error) {
  const char *name = column(line, NAME_COLUMN);
  const char *size_column = column(line, SIZE_COLUMN);
  FK_AUTO char *digits = fk_copy_n(size_column, strcspn(size_column, " "));
  uint64_t size = 0;
  size_t depth = 0;
  if (name[0] == '\0' || !fk_number_parse(digits, 0, INT64_MAX, &size)) {
    return fk_fail(error, "it has an entry with a line break in its name, or with no name");
  }
  if (line[0] != '-' && line[0] != 'd') {
    return fk_fail(error, "%s is a link or a device, not a file", name);
  }
  if (!stays_inside(name, &depth)) {
    return fk_fail(error, "%s would be unpacked outside the archive's own folder", name);
  }
  if (line[0] == '-') {
    fk_strings_add(names, name);
  }
  return fk_import_admit(load, name, size, depth, error);
}

bool fk_listing_check(const fk_bytes *listing, fk_import_load load, fk_error *error) {
  FK_STRINGS(names);
  for (const char *at = fk_bytes_text(listing); *at != '\0';) {
    size_t size = strcspn(at, "\n");
    FK_AUTO char *line = fk_copy_n(at, size);
    if (!check_entry(line, &load, &names, error)) {
      return false;
    }
    at += size + (at[size] != '\0');
  }
  fk_strings_sort(&names);
  for (size_t i = 1; i < names.count; i++) {
    if (fk_equal(names.items[i - 1], names.items[i])) {
      return fk_fail(error, "it holds %s twice, and unpacking would lose one", names.items[i]);
    }
  }
  return true;
}
