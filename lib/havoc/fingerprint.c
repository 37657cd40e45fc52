#include "havoc/fingerprint.h"
#include "harness/harness.h"
#include "harness/sanitizer.h"
#include "havoc/corpus.h"

#include <stdatomic.h>

/* Distinct ones: the runtime's, the helpers, and three more. */
enum {
  FRAMES_OF_A_STACK = 20
};

static fk_havoc *owner;
static fk_havoc_turn *watched;

/* The sanitizer is in the middle of a report, and would check the C library's functions. */
static bool line_starts(const char *line, const char *start) {
  while (*start != '\0' && *line == *start) {
    line++;
    start++;
  }
  return *start == '\0';
}

static void read_report_line(const char *line, size_t size) {
  static uint64_t frames[FRAMES_OF_A_STACK];
  static size_t count;
  size_t at = 0;
  if (line_starts(line, "SUMMARY: ")) { /* then the tool and the kind, or the size of a leak */
    for (int words = 0; at < size && (words += line[at] == ' ') < 3; at++) {
      watched->fingerprint += line[at] >= 'a' ? (uint64_t)line[at] << at % 56 : 0;
    }
    watched->reported = true;
    watched->took_new_edge |= fk_corpus_refuse(owner).edge;
  } else if (line_starts(line, "    #")) {
    count = line_starts(line, "    #0 ") ? 0 : count;
    while (at < size && line[at] != '(') {
      at++;
    }
    at = line_starts(line + at, "(<") ? 0 : at; /* of a module that was loaded since: its address */
    uint64_t frame = fk_hash(line + at, size - at);
    for (at = 0; at < count && frames[at] != frame;) {
      at++;
    }
    if (at == count && count < FRAMES_OF_A_STACK) {
      frames[count++] = frame;
      watched->fingerprint += frame * (count < 8 ? 2 * count + 1 : 1);
    }
  }
}

static void read_report(const char *text) {
  static char line[1024];
  static size_t size;
  uint64_t running = watched->running; /* a report is not to be cut short */
  if (running != FK_ABANDONED) {
    atomic_compare_exchange_strong(&watched->running, &running, 0);
  }
  for (; *text != '\0'; text++) {
    line[size] = *text;
    if (*text == '\n') {
      read_report_line(line, size);
    }
    size = *text == '\n' ? 0 : FK_MIN(size + 1, sizeof line - 1);
  }
}

void fk_take_fingerprints(fk_havoc *havoc) {
  char module[2];
  void *offset = NULL;
  /* The runtime lists the modules when it first names a frame, which takes longer than a fork. */
  if (__sanitizer_get_module_and_offset_for_pc != NULL) {
    __sanitizer_get_module_and_offset_for_pc(__builtin_return_address(0), module, sizeof module,
                                             &offset);
  }
  owner = havoc;
  watched = havoc->turn;
  fk_host_observe_reports(read_report);
}
