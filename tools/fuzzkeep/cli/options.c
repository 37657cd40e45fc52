#include "cli/cli.h"
#include "output/console.h"

#include <getopt.h>
#include <stdlib.h>

enum {
  FIRST_LONG_OPTION = 256
};

size_t fk_verb_options(const fk_verb *verb, fk_option all[FK_MAX_OPTIONS]) {
  size_t count = 0;
  for (size_t i = 0; i <= FK_MAX_OPTION_TABLES; i++) {
    const fk_option *option = i < FK_MAX_OPTION_TABLES ? verb->options[i] : fk_common_options;
    for (; option != NULL && option->name != NULL; option++) {
      all[count++] = *option;
    }
  }
  return count;
}

const char *fk_option_value(const fk_invocation *invocation, const char *name) {
  FK_AUTO char *prefix = fk_format("%s=", name);
  return fk_strings_value(&invocation->options, prefix);
}

static bool read_arguments(fk_invocation *invocation, const struct option *table, int argc,
                           char **argv, fk_error *error) {
  opterr = 0;
  for (int code = 0; (code = getopt_long(argc, argv, "-:B:h", table, NULL)) != -1;) {
    if (code == 1) {
      fk_strings_add(&invocation->operands, optarg);
    } else if (code == ':') {
      return fk_fail(error, "%s needs a value", argv[optind - 1]);
    } else if (code == '?') {
      return optopt > 0 && optopt < FIRST_LONG_OPTION
                 ? fk_fail(error, "%s has no option -%c", argv[0], optopt)
                 : fk_fail(error, "%s has no option %s", argv[0], argv[optind - 1]);
    } else {
      const char *name = code == 'B'   ? "build"
                         : code == 'h' ? "help"
                                       : table[code - FIRST_LONG_OPTION].name;
      fk_strings_printf(&invocation->options, "%s=%s", name, optarg != NULL ? optarg : "1");
    }
  }
  while (optind < argc) {
    fk_strings_add(&invocation->operands, argv[optind++]);
  }
  return true;
}

bool fk_parse_options(fk_invocation *invocation, int argc, char **argv, fk_error *error) {
  fk_option options[FK_MAX_OPTIONS];
  struct option table[FK_MAX_OPTIONS + 1] = {{0}};
  size_t count = fk_verb_options(invocation->verb, options);
  for (size_t i = 0; i < count; i++) {
    table[i] =
        (struct option){options[i].name, options[i].value != NULL ? required_argument : no_argument,
                        NULL, FIRST_LONG_OPTION + (int)i};
  }
  bool ok = read_arguments(invocation, table, argc, argv, error);
  for (size_t i = 0; i < count; i++) {
    const char *value = options[i].variable != NULL ? getenv(options[i].variable) : NULL;
    if (value != NULL && value[0] != '\0' && fk_option_value(invocation, options[i].name) == NULL) {
      fk_strings_printf(&invocation->options, "%s=%s", options[i].name, value);
    }
  }

  return ok;
}

int fk_misuse(const fk_invocation *invocation, const char *text) {
  fk_complain("%s", text);
  fk_complain("for help, run: fuzzkeep %s --help", invocation->verb->name);
  return FK_EXIT_USAGE;
}
