#include "workflows/bisect/probe.h"
#include "output/console.h"
#include "run/bug.h"
#include "run/signals.h"
#include "store/git.h"
#include "workflows/gate/base.h"
#include "workflows/gate/transplant.h"

#include <stdlib.h>

const char *const fk_mark_words[3] = {"good", "bad", "skip"};

char *fk_commit_title(const fk_probe *probe, const char *commit) {
  FK_BYTES(subject);
  fk_git(probe->top, &subject, FK_IGNORED, "log", "-1", "--no-show-signature", "--format=%s",
         commit, "--", NULL);
  const char *text = fk_bytes_text(&subject);
  return fk_format("%.12s %.*s", commit, (int)strcspn(text, "\n"), text);
}

static fk_mark try_commit(fk_probe *probe, const char *commit, fk_error *note) {
  fk_session *session = probe->target->session;
  FK_AUTO char *folder = fk_format("%s/.commit", session->run.folder);
  fk_clean_copy copy = fk_copy_in(session, probe->top, commit, folder);
  fk_base_build build = {.copy = &copy, .checked_out = true};
  fk_mute(true);
  fk_input_status status =
      fk_check_out_with_harness(&copy, probe->top, probe->target, note)
          ? fk_run_on_base(&build, probe->target->name, probe->record, &probe->input, note)
          : FK_INPUT_NOT_RUN;
  /* Either may have a copy of the faulty line that the other lacks. */
  bool bad = status == FK_INPUT_FAILED && (fk_same_bug(&probe->failure, &build.failure) ||
                                           fk_same_bug(&build.failure, &probe->failure));
  bool hidden = status == FK_INPUT_FAILED && !bad &&
                fk_base_has_faulty_line(&build, probe->top, &probe->failure);
  if (status == FK_INPUT_FAILED) {
    fk_fail(note,
            bad      ? "%.0s"
            : hidden ? "it has the faulty line, but another bug comes first: %s"
                     : "it fails in another way: %s",
            note->text);
  }
  fk_base_leave(&build);
  fk_mute(false);
  fk_remove(copy.folder);
  fk_copy_free(&copy);
  return bad ? FK_BAD : status == FK_INPUT_NOT_RUN || hidden ? FK_SKIP : FK_GOOD;
}

fk_mark fk_probe_commit(fk_probe *probe, const char *commit) {
  if (fk_set_has(probe->marks, commit)) {
    return (fk_mark)fk_json_get_count(probe->marks, commit);
  }
  FK_AUTO char *title = fk_commit_title(probe, commit);
  fk_error note = {""};
  fk_mark mark = fk_interrupts() == 0 ? try_commit(probe, commit, &note) : FK_SKIP;
  if (fk_interrupts() > 0) {
    return FK_SKIP;
  }
  json_object_set_new(probe->marks, commit, json_integer(mark));
  json_object_set_new(probe->notes, commit, fk_json_text(note.text));
  fk_say("%-4s %s", fk_mark_words[mark], title);
  if (note.text[0] != '\0') {
    fk_say("       %s", note.text);
  }
  return mark;
}

void fk_probe_free(fk_probe *probe) {
  free(probe->top);
  json_decref(probe->record);
  json_decref(probe->marks);
  json_decref(probe->notes);
  fk_bytes_free(&probe->input);
  fk_failure_free(&probe->failure);
}
