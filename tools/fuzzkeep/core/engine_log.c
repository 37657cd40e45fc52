#include "core/engine_log.h"
#include "run/protocol.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
  MOST_CALIBRATION_RUNS = 10 /* that AFL++ spends on a known input, with AFL_FAST_CAL */
};

/* "#1234\tNEW    cov: 56 ft: ..." */
static void read_statistics(fk_engine_log *log, const char *line, const char *coverage) {
  const char *tab = memrchr(line, '\t', (size_t)(coverage - line));
  const char *runs = tab != NULL ? memrchr(line, '#', (size_t)(tab - line)) : NULL;
  if (runs == NULL) {
    return;
  }
  uint64_t edges = strtoull(coverage + strlen(" cov: "), NULL, 10);
  bool own = log->loaded && !fk_starts_with(tab, "\tRELOAD");
  log->new_edges += own ? edges - FK_MIN(edges, log->coverage) : 0;
  log->coverage = FK_MAX(log->coverage, edges);
  if (fk_starts_with(tab, "\tINITED") && !log->loaded) {
    log->loaded = true;
    log->loaded_runs = strtoull(runs + 1, NULL, 10);
  } else if (fk_starts_with(tab, "\tNEW")) {
    log->new_inputs++;
  }
}

static void read_libfuzzer_line(fk_engine_log *log, const char *line) {
  const char *coverage = strstr(line, " cov: ");
  if (strstr(line, "\tINITED cov: 0 corp: 1") != NULL ||
      (!log->loaded && strstr(line, ": no interesting inputs were found") != NULL)) {
    snprintf(log->complaint, sizeof log->complaint,
             "no input reached any instrumented code; is FUZZKEEP_INSTRUMENT off for the harness?");
  } else if (coverage != NULL) {
    read_statistics(log, line, coverage);
  } else if (!log->loaded && fk_starts_with(line, "WARNING: unrecognized flag '")) {
    const char *flag = strchr(line, '\'');
    snprintf(log->complaint, sizeof log->complaint, "libFuzzer does not know the flag %.*s",
             (int)FK_MIN(strcspn(flag, ";"), 100), flag);
  }
}

/* "[*] Fuzzing test case #3 (17 total, ..." */
static void read_aflplusplus_line(fk_engine_log *log, const char *line) {
  const char *edges = strstr(line, FK_MARK_EDGES);
  const char *number = strstr(line, "Fuzzing test case #");
  const char *total = number != NULL ? strchr(number, '(') : NULL;
  if (edges != NULL) {
    uint64_t count = strtoull(edges + strlen(FK_MARK_EDGES), NULL, 10);
    log->new_edges += log->loaded ? count - FK_MIN(count, log->coverage) : 0;
    log->coverage = FK_MAX(log->coverage, count);
  } else if (total != NULL) {
    uint64_t count = strtoull(total + 1, NULL, 10);
    log->loaded_inputs = log->loaded ? log->loaded_inputs : count;
    log->new_inputs = FK_MAX(log->new_inputs, count - FK_MIN(count, log->loaded_inputs));
    log->loaded = true;
  } else if (!log->loaded && strstr(line, "Attempting dry run with") != NULL) {
    log->loaded_runs += MOST_CALIBRATION_RUNS;
  }
}

static void read_lines(fk_engine_log *log, const char *data, size_t size,
                       void (*read_line)(fk_engine_log *log, const char *line)) {
  while (size > 0) {
    const char *end = memchr(data, '\n', size);
    size_t length = end != NULL ? (size_t)(end - data) : size;
    /* The engine's line is short and starts with '#', even if it follows the harness's text. */
    const char *mark =
        length + log->line_size >= sizeof log->line ? memrchr(data, '#', length) : NULL;
    size_t skipped = mark != NULL ? (size_t)(mark - data) : 0;
    log->line_size = mark != NULL ? 0 : log->line_size;
    size_t kept = FK_MIN(length - skipped, sizeof log->line - 1 - log->line_size);
    for (const char *at = data + skipped; at < data + skipped + kept; at++) {
      log->line[log->line_size++] = (char)(*at != '\0' ? *at : ' '); /* of the harness's text */
    }
    if (end == NULL) {
      return;
    }
    log->line[log->line_size] = '\0';
    read_line(log, log->line);
    log->line_size = 0;
    data += length + 1;
    size -= length + 1;
  }
}

void fk_engine_log_read_libfuzzer(fk_engine_log *log, const char *data, size_t size) {
  read_lines(log, data, size, read_libfuzzer_line);
}

void fk_engine_log_read_aflplusplus(fk_engine_log *log, const char *data, size_t size) {
  read_lines(log, data, size, read_aflplusplus_line);
}
