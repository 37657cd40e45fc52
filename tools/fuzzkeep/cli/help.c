#include "cli/cli.h"

#include <stdio.h>
#include <stdlib.h>

static int by_position(const void *a, const void *b) {
  return (*(const fk_verb *const *)a)->position - (*(const fk_verb *const *)b)->position;
}

void fk_print_help(const fk_verb **verbs, size_t count) {
  qsort(verbs, count, sizeof(fk_verb *), by_position);
  puts("Fuzzes the targets of a CMake project, and keeps each failure as a CTest case.\n\n"
       "Usage: fuzzkeep [-B <build>] <verb> [options]\n"
       "       fuzzkeep <verb> --help\n"
       "       fuzzkeep --version\n\nVerbs:");
  for (size_t i = 0; i < count; i++) {
    printf("  %-10s%s\n", verbs[i]->name, verbs[i]->summary);
  }
  printf("\nExit codes: 0 PASS, 1 FAIL, 2 wrong usage, 3 BLOCKED, 4 INCONCLUSIVE\n\n"
         "Example:\n  fuzzkeep -B build %s\n",
         verbs[0]->example);
}

void fk_print_verb_help(const fk_verb *verb) {
  fk_option options[FK_MAX_OPTIONS];
  size_t count = fk_verb_options(verb, options);
  printf("%s.\n\nUsage: fuzzkeep %s [options] %s\n\nOptions:\n", verb->summary, verb->name,
         verb->operands);
  for (const fk_option *option = options; option < options + count; option++) {
    FK_AUTO char *usage =
        fk_format("--%s %s", option->name, option->value != NULL ? option->value : "");
    printf("  %-24s%s\n", usage, option->help);
    if (option->variable != NULL) {
      printf("  %-24s(or set %s)\n", "", option->variable);
    }
  }
  printf("\nExample:\n  fuzzkeep %s\n", verb->example);
}
