#include "cli/cli.h"
#include "output/console.h"
#include "target/inputs.h"

#include <stdio.h>

/* Each asks the program that the command line names, so that it knows its build tree. */
static const char *const scripts[][2] = {
    {"bash", "_fuzzkeep() {\n"
             "  local word\n"
             "  COMPREPLY=()\n"
             "  while IFS= read -r word; do\n"
             "    COMPREPLY+=(\"$(printf %q \"$word\")\")\n"
             "  done < <(\"${COMP_WORDS[0]/#\\~/$HOME}\" complete -- words "
             "\"${COMP_WORDS[@]:1:COMP_CWORD}\" 2>/dev/null)\n"
             "}\n"
             "complete -o default -F _fuzzkeep fuzzkeep\n"},
    {"zsh", "_fuzzkeep() {\n"
            "  local -a found\n"
            "  found=(${(f)\"$(${~words[1]} complete -- words \"${(@)words[2,CURRENT]}\" "
            "2>/dev/null)\"})\n"
            "  compadd -a found || _files\n"
            "}\n"
            "compdef _fuzzkeep fuzzkeep\n"},
    {"fish", "function __fuzzkeep\n"
             "  set -l words (commandline -opc)\n"
             "  set -l last (commandline -ct)\n"
             "  $words[1] complete -- words $words[2..] \"$last\" 2>/dev/null\n"
             "end\n"
             "complete -c fuzzkeep -a '(__fuzzkeep)'\n"}};

/* What has been typed before the last word. */
typedef struct typed {
  const fk_verb *verb;
  const char *build;
  const char *config;
  const char *awaited; /* the option whose value the last word is */
  size_t operands;
} typed;

static bool takes_value(const fk_verb *verb, const char *word) {
  fk_option options[FK_MAX_OPTIONS];
  size_t count = fk_verb_options(verb != NULL ? verb : &(fk_verb){0}, options);
  bool found = fk_equal(word, "-B");
  for (size_t i = 0; i < count; i++) {
    found = found || (options[i].value != NULL && fk_starts_with(word, "--") &&
                      fk_equal(word + 2, options[i].name));
  }
  return found;
}

static void read_word(typed *self, const char *word) {
  if (self->awaited != NULL && !fk_equal(word, "=")) { /* bash makes a word of that sign */
    self->build =
        fk_equal(self->awaited, "-B") || fk_equal(self->awaited, "--build") ? word : self->build;
    self->config = fk_equal(self->awaited, "--config") ? word : self->config;
    self->awaited = NULL;
  } else if (takes_value(self->verb, word)) {
    self->awaited = word;
  } else if (fk_starts_with(word, "--build=") || fk_starts_with(word, "-B")) {
    self->build = word[1] == 'B' ? word + 2 : strchr(word, '=') + 1;
  } else if (self->verb == NULL) {
    self->verb = fk_find_verb(word);
  } else {
    self->operands += word[0] != '-' && self->awaited == NULL;
  }
}

/* A verb's operands say what it takes. */
static void add_operands(const typed *self, const char *last, fk_strings *choices) {
  const char *operands = self->verb->operands;
  bool tests = fk_starts_with(operands, "<test>");
  FK_STRINGS(names);
  fk_project project;
  if (fk_project_load(&project, self->build, self->config, FK_IGNORED) &&
      (fk_starts_with(operands, "[name") || fk_equal(operands, "<test>...") ||
       (self->operands == 0 && (tests || fk_starts_with(operands, "<name>"))))) {
    fk_project_select(&project, &(fk_strings){0}, &names, FK_IGNORED);
  }
  for (size_t i = 0; i < names.count; i++) {
    FK_TARGET(target);
    if (!tests) {
      fk_strings_add(choices, names.items[i]);
    } else if (strncmp(last, names.items[i], FK_MIN(strlen(last), strlen(names.items[i]))) == 0 &&
               fk_project_load_target(&project, names.items[i], &target, FK_IGNORED)) {
      fk_input_tests(&target, choices);
    }
  }
  fk_project_free(&project);
}

static void complete(const fk_invocation *invocation) {
  const fk_strings *words = &invocation->operands;
  const char *last = words->count > 1 ? words->items[words->count - 1] : "";
  typed self = {.build = invocation->settings.build};
  FK_STRINGS(choices);
  for (size_t i = 1; i + 1 < words->count; i++) {
    read_word(&self, words->items[i]);
  }
  if (self.awaited != NULL) {
    for (size_t i = 0; fk_equal(self.awaited, "--sanitizers") && i < FK_SANITIZERS; i++) {
      const char *comma = strrchr(last, ',');
      fk_strings_printf(&choices, "%.*s%s", comma != NULL ? (int)(comma + 1 - last) : 0, last,
                        fk_sanitizer_names[i]);
    }
  } else if (last[0] == '-') {
    fk_option options[FK_MAX_OPTIONS];
    for (size_t i = 0,
                count = fk_verb_options(self.verb != NULL ? self.verb : &(fk_verb){0}, options);
         i < count; i++) {
      fk_strings_printf(&choices, "--%s", options[i].name);
    }
  } else if (self.verb == NULL) {
    fk_list_verbs(&choices);
  } else {
    add_operands(&self, last, &choices);
  }
  for (size_t i = 0; i < choices.count; i++) {
    if (fk_starts_with(choices.items[i], last)) {
      fk_say("%s", choices.items[i]);
    }
  }
}

static int run(const fk_invocation *invocation) {
  const char *shell = invocation->operands.items[0];
  if (fk_equal(shell, "words")) {
    complete(invocation);
    return 0;
  }
  for (size_t i = 0; i < FK_COUNT(scripts); i++) {
    if (fk_equal(shell, scripts[i][0])) {
      fputs(scripts[i][1], stdout);
      return 0;
    }
  }
  return fk_misuse(invocation, "name your shell: bash, zsh or fish");
}

const fk_verb fk_verb_complete = {
    .name = "complete",
    .position = 99,
    .operands = "<shell>...",
    .summary = "Print a script for bash, zsh or fish that completes verbs, options and names",
    .example = "complete bash",
    .run = run};
