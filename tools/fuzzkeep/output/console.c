#include "output/console.h"
#include "os/files.h"
#include "run/signals.h"
#include "support/text.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

enum {
  LIVE_EVERY_MS = 250,
  LOGGED_EVERY_MS = 5000
};

static bool live_line_shown;
static bool whole_paths;
static bool is_muted;
static fk_strings relocations; /* each folder, and then the one that stands for it */

void fk_relocate_folder(const char *from, const char *to) {
  fk_strings_add_many(&relocations, from, to, NULL);
}

static void relocate(fk_bytes *text) {
  for (size_t i = 0; i < relocations.count; i += 2) {
    const char *from = relocations.items[i];
    const char *rest = fk_bytes_text(text);
    const char *end = rest + text->size;
    fk_bytes moved = {0};
    for (const char *at = NULL;
         (at = memmem(rest, (size_t)(end - rest), from, strlen(from))) != NULL;
         rest = at + strlen(from)) {
      fk_bytes_add(&moved, rest, (size_t)(at - rest));
      fk_bytes_add_text(&moved, relocations.items[i + 1]);
    }
    fk_bytes_add(&moved, rest, (size_t)(end - rest));
    fk_bytes_free(text);
    *text = moved;
  }
}

char *fk_relocated(const char *text) {
  FK_BYTES(copy);
  fk_bytes_add_text(&copy, text);
  relocate(&copy);
  return fk_bytes_take(&copy);
}

static bool is_terminal(void) {
  const char *terminal = getenv("TERM");
  return isatty(STDOUT_FILENO) && terminal != NULL && !fk_equal(terminal, "dumb");
}

static void clear_live_line(void) {
  if (live_line_shown) {
    fputs("\r\033[K", stdout);
    fflush(stdout);
    live_line_shown = false;
  }
}

/* Declares `line`, harmless, from the arguments of the function that it is in. */
#define FORMAT_LINE(format)                                                                        \
  FK_BYTES(raw);                                                                                   \
  FK_BYTES(safe);                                                                                  \
  FK_ADD_FORMATTED(&raw, format);                                                                  \
  relocate(&raw);                                                                                  \
  fk_text_line(&safe, raw.data, raw.size);                                                         \
  const char *line = fk_bytes_text(&safe)

void fk_mute(bool muted) {
  is_muted = muted;
}

void fk_say(const char *format, ...) {
  if (is_muted) {
    return;
  }
  FORMAT_LINE(format);
  clear_live_line();
  puts(line);
  fflush(stdout);
}

void fk_say_verdict(fk_verdict verdict, const char *format, ...) {
  if (is_muted) {
    return;
  }
  FORMAT_LINE(format);
  const char *no_color = getenv("NO_COLOR");
  bool colored = is_terminal() && (no_color == NULL || no_color[0] == '\0');
  const char *color = verdict == FK_PASS   ? "\033[1;32m"
                      : verdict == FK_FAIL ? "\033[1;31m"
                                           : "\033[1;33m";
  clear_live_line();
  printf("%s%s%s %s\n", colored ? color : "", fk_verdict_word(verdict), colored ? "\033[0m" : "",
         line);
  fflush(stdout);
}

void fk_say_quoted(const fk_bytes *output, size_t limit) {
  if (is_muted) {
    return;
  }
  FK_BYTES(safe);
  size_t size = FK_MIN(output->size, limit);
  FK_BYTES(raw);
  fk_bytes_add(&raw, fk_bytes_text(output) + output->size - size, size);
  relocate(&raw);
  fk_text_block(&safe, "  | ", fk_bytes_text(&raw), raw.size);
  clear_live_line();
  fputs(fk_bytes_text(&safe), stdout);
  fflush(stdout);
}

void fk_complain(const char *format, ...) {
  FORMAT_LINE(format);
  clear_live_line();
  fprintf(stderr, "fuzzkeep: %s\n", line);
}

void fk_show_progress(const char *format, ...) {
  static uint64_t shown_ms;
  uint64_t now = fk_now_ms();
  shown_ms = shown_ms == 0 ? now : shown_ms;
  if (now - shown_ms < LIVE_EVERY_MS || (now - shown_ms < LOGGED_EVERY_MS && !is_terminal())) {
    return;
  }
  FORMAT_LINE(format);
  struct winsize window = {0};
  shown_ms = now;
  if (is_terminal()) {
    ioctl(STDOUT_FILENO, TIOCGWINSZ, &window);
    printf("\r%.*s\033[K", window.ws_col > 0 ? window.ws_col - 1 : 79, line);
    live_line_shown = true;
  } else {
    puts(line);
  }
  fflush(stdout);
}

void fk_show_whole_paths(void) {
  whole_paths = true;
}

const char *fk_shown_path(const char *path) {
  static fk_strings lasting; /* the paths that were relocated, which callers do not free */
  FK_AUTO char *current = getcwd(NULL, 0);
  FK_AUTO char *moved = fk_relocated(path);
  if (!fk_equal(moved, path)) {
    fk_strings_add(&lasting, moved);
    path = lasting.items[lasting.count - 1];
  }
  return current != NULL && !whole_paths ? fk_path_below(current, path) : path;
}
