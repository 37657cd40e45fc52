/* The lines of the checkers for `memory` and `thread`: MSan, Valgrind and TSan. */
#include "run/report.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

static char *lowered(char *text) {
  text[0] = (char)tolower((uint8_t)text[0]);
  return text;
}

/* "Write of size 4 at 0x55 by thread T1 (mutexes: write M0):", without the address. */
static char *describe_access(const char *line) {
  const char *address = strstr(line, " at 0x");
  const char *thread = strstr(line, " by ");
  if (strstr(line, " of size ") == NULL || address == NULL || thread == NULL) {
    return NULL;
  }
  size_t size = strcspn(thread, "(:");
  return lowered(fk_format("%.*s%.*s", (int)(address - line), line,
                           (int)(size - (thread[size] == '(')), thread));
}

/* "Thread T1 (tid=7, finished) created by main thread at:" */
static char *describe_thread(const char *line) {
  const char *creator = strstr(line, " created by ");
  return fk_starts_with(line, "Thread T") && creator != NULL && fk_ends_with(line, " at:")
             ? fk_format("thread %.*s was%.*s", (int)strcspn(line + 7, " "), line + 7,
                         (int)strlen(creator) - 4, creator)
             : NULL;
}

/* "at 0x1091: parse(char const*) (/src/t.cpp:5)" */
static char *read_valgrind_frame(const char *line) {
  const char *function = strstr(line, ": ");
  const char *place = strstr(line, " (/");
  if (function == NULL || place == NULL || place < function + 2 ||
      strstr(place, "vg_replace_") != NULL) {
    return fk_copy("");
  }
  return fk_format("%.*s\n%.*s", (int)strlen(place) - 3, place + 2, (int)(place - function) - 2,
                   function + 2);
}

static fk_report_line read_valgrind_line(const char *line) {
  static const char *const invalid[] = {"Invalid read", "Invalid write", "Invalid free",
                                        "Jump to the invalid"};
  fk_report_line read = {0};
  if (fk_starts_with(line, "at 0x") || fk_starts_with(line, "by 0x")) {
    read.frame = read_valgrind_frame(line);
  } else if (fk_starts_with(line, "Uninitialised value was created")) {
    read.title = fk_format("the value%s", line + strlen("Uninitialised value"));
  } else if (fk_starts_with(line, "Address 0x")) {
    read.title = fk_format("the address%s",
                           line + strlen("Address ") + strcspn(line + strlen("Address "), " "));
  } else if (strstr(line, "uninitialised") != NULL) {
    read = (fk_report_line){FK_KIND_UNINITIALIZED, lowered(fk_copy(line)), NULL, NULL};
  } else if (FK_ANY(fk_starts_with, line, invalid)) {
    read = (fk_report_line){"invalid-access", lowered(fk_copy(line)), NULL, NULL};
  }
  return read;
}

fk_report_line fk_read_checker_line(const char *line) {
  static const char thread_warning[] = "WARNING: ThreadSanitizer: ";
  fk_report_line read = {0};
  const char *text = line + strspn(line, " ");
  const char *found = strstr(line, thread_warning);
  size_t digits = fk_starts_with(line, "==") ? strspn(line + 2, "0123456789") : 0;
  if (strstr(line, "WARNING: MemorySanitizer: " FK_KIND_UNINITIALIZED) != NULL) {
    read = (fk_report_line){FK_KIND_UNINITIALIZED, fk_copy(FK_KIND_UNINITIALIZED), NULL, NULL};
  } else if (found != NULL) {
    found += strlen(thread_warning);
    read.kind = fk_starts_with(found, "data race") ? FK_KIND_RACE : "thread-error";
    read.message =
        fk_copy_n(found, strstr(found, " (pid=") != NULL ? (size_t)(strstr(found, " (pid=") - found)
                                                         : strlen(found));
  } else if (digits > 0 && fk_starts_with(line + 2 + digits, "== ")) {
    text = line + 2 + digits + 2;
    read = read_valgrind_line(text + strspn(text, " "));
  } else if (fk_starts_with(text, "Uninitialized value was created")) {
    read.title = fk_format("the value%s", text + strlen("Uninitialized value"));
  } else if (fk_starts_with(line, "  Previous ")) {
    read.title = describe_access(text);
  } else if (text == line + 2 && (read.message = describe_access(text)) == NULL) {
    read.title = describe_thread(text);
  }
  return read;
}
