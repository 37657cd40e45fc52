#include "workflows/gate/review.h"
#include "output/console.h"
#include "output/reports.h"
#include "run/signals.h"

#include <ctype.h>
#include <string.h>
#include <unistd.h>

static bool write_evidence(const fk_session *session, const char *path, fk_error *error) {
  fk_result so_far = session->result;
  FK_BYTES(text);
  so_far.step_count--;
  fk_result_conclude(&so_far);
  fk_render_json(&text, &so_far);
  return fk_write_file(path, &text, FK_SCRATCH, error);
}

static bool last_line_is(const fk_bytes *output, const char *line) {
  size_t end = output->size - (output->size > 0 && output->data[output->size - 1] == '\n');
  size_t size = strlen(line);
  return end >= size && memcmp(output->data + end - size, line, size) == 0 &&
         (end == size || output->data[end - size - 1] == '\n');
}

/* A refusal counts however it is spaced, marked up or encoded. Within other words it may be a quote
 * of the instructions, so there a clear approval outweighs it.
 */
static bool refuses(const fk_bytes *output, bool succeeded) {
  FK_BYTES(letters);
  bool refused = false;
  bool mentioned = false;
  bool in_colour_code = false;
  for (size_t i = 0; i <= output->size; i++) {
    uint8_t byte = i < output->size ? (uint8_t)output->data[i] : '\n';
    if (byte == '\n' || byte == '\r') {
      refused = refused || fk_equal(fk_bytes_text(&letters), "verdictfail");
      mentioned = mentioned || fk_contains(fk_bytes_text(&letters), "verdictfail");
      fk_bytes_set(&letters, "", 0);
    } else if (isalpha(byte) && !in_colour_code) {
      fk_bytes_add(&letters, &(char){(char)tolower(byte)}, 1);
    }
    in_colour_code = byte == '\033' || (in_colour_code && !isalpha(byte));
  }
  return refused || (mentioned && !(succeeded && last_line_is(output, "VERDICT: PASS")));
}

/* A program of the working tree is run as the commit has it, however its path is written. */
static char *as_committed(const fk_clean_copy *copy, const char *command) {
  FK_AUTO char *real = command[0] == '/' && fk_exists(command) ? fk_real_path(command) : NULL;
  return real != NULL && fk_path_within(copy->top, real)
             ? fk_format("./%s", fk_path_below(copy->top, real))
             : fk_copy(command);
}

/* The command is the user's own shell text; all else reaches the shell as arguments. Standard error
 * goes to the log, so that it can neither give a verdict nor hide one. */
static void set_up(fk_command *reviewer, const char *command, const char *evidence,
                   const char *log) {
  FK_AUTO char *in_copy =
      command[0] == '/' ? fk_copy(command) : fk_format("%s/%s", reviewer->directory, command);
  reviewer->parsed = true;
  fk_strings_printf(&reviewer->environment, "FUZZKEEP_EVIDENCE=%s", evidence);
  fk_command_add(reviewer, "sh", "-c", "exec \"$@\" 2>\"$0\"", log, NULL);
  if (!fk_is_folder(in_copy) && access(in_copy, X_OK) == 0) {
    fk_command_add(reviewer, in_copy, evidence, NULL);
  } else {
    fk_command_add(reviewer, "sh", "-c", command, "sh", evidence, NULL);
  }
}

/* A refusal stands whatever the exit code, or a second reviewer could overrule it. */
static fk_verdict ask(const fk_clean_copy *copy, const char *base, const char *command,
                      uint64_t timeout_ms, const char *log, fk_error *why) {
  FK_AUTO char *evidence = fk_format("%s/evidence.json", copy->folder);
  FK_COMMAND(reviewer);
  fk_error ignored;
  if (!fk_copy_remove(copy, why) || !fk_copy_check_out(copy, why) ||
      !write_evidence(copy->outer, evidence, why)) {
    return FK_INCONCLUSIVE;
  }
  reviewer.directory = copy->checkout;
  reviewer.timeout_ms = timeout_ms;
  fk_strings_printf(&reviewer.environment, "FUZZKEEP_BASE=%s", base != NULL ? base : "");
  FK_AUTO char *committed = as_committed(copy, command);
  set_up(&reviewer, committed, evidence, log);
  fk_session_progress(copy->outer, "reviewing", timeout_ms);
  bool succeeded = fk_command_run(&reviewer, why);
  fk_append_file(log, &reviewer.output, &ignored);
  if (refuses(&reviewer.output, succeeded)) {
    fk_say_quoted(&reviewer.output, 4000);
    return FK_FAIL;
  }
  if (succeeded) {
    fk_fail(why, "its last line is neither 'VERDICT: PASS' nor 'VERDICT: FAIL'");
  }
  return succeeded && last_line_is(&reviewer.output, "VERDICT: PASS") ? FK_PASS : FK_INCONCLUSIVE;
}

void fk_review(const fk_clean_copy *copy, const char *base, const fk_strings *reviewers,
               uint64_t timeout_ms, fk_step *step) {
  for (size_t i = 0; i < reviewers->count && fk_interrupts() == 0; i++) {
    const char *command = reviewers->items[i];
    FK_AUTO char *log = fk_format("%s/reviewer-%zu.log", copy->outer->run.folder, i + 1);
    fk_error why;
    fk_verdict verdict = ask(copy, base, command, timeout_ms, log, &why);
    fk_strings_printf(&step->evidence, "reviewer %zu (%s): %s%s; see %s", i + 1, command,
                      verdict == FK_INCONCLUSIVE ? "no verdict: " : fk_verdict_word(verdict),
                      verdict == FK_INCONCLUSIVE ? why.text : "", fk_shown_path(log));
    if (verdict != FK_INCONCLUSIVE) {
      fk_conclude(&step->conclusion, verdict, "reviewer %zu decided: %s", i + 1, command);
      return;
    }
  }
  fk_conclude(&step->conclusion, FK_INCONCLUSIVE, "no reviewer gave a verdict");
}
