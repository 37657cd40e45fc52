#include "workflows/corpus/accept.h"
#include "cli/cli.h"
#include "core/secrets.h"

enum {
  LONGEST_REASON = 1000
};

static const fk_option options[] = {
    {"reason", "TEXT", NULL, "why it is not fixed yet; kept in the record"},
    {"undo", NULL, NULL, "take the acceptance back"},
    {0}};

static int run(const fk_invocation *invocation) {
  const char *reason = fk_option_value(invocation, "reason");
  FK_BYTES(text);
  fk_bytes_add_text(&text, reason != NULL ? reason : "");
  if ((fk_option_value(invocation, "undo") != NULL) == (reason != NULL)) {
    return fk_misuse(invocation, "accept needs either --reason <text> or --undo");
  }
  if (reason != NULL && (reason[strspn(reason, " \t\r\n")] == '\0' || text.size > LONGEST_REASON)) {
    return fk_misuse(invocation, "the reason must have some text, and at most 1,000 bytes");
  }
  if (fk_find_secret(&text) != NULL) {
    FK_AUTO char *complaint =
        fk_format("the reason is committed too, and it seems to hold %s", fk_find_secret(&text));
    return fk_misuse(invocation, complaint);
  }
  return fk_accept(&invocation->settings, &invocation->operands, reason);
}

const fk_verb fk_verb_accept = {
    .name = "accept",
    .position = 44,
    .operands = "<test>...",
    .summary = "Live with failures that are not fixed yet: skip their cases, and fuzz past them",
    .example = "accept pair/58e6b3a4 --reason 'Needs a new parser; see issue 12'",
    .options = {options, fk_build_options},
    .run = run};
