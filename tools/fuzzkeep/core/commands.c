#include "core/commands.h"
#include "instrument/flags.h"

#include <stdlib.h>
#include <string.h>

static const char *const with_value[] = {"-[DUIox]",   "-M[FTQ]",  "-isystem", "-iquote",
                                         "-idirafter", "-include", "-imacros", "-include-*",
                                         "-X*",        "-mllvm",   "--param",  NULL};

/* Whatever else a compiler is told only changes its messages, its speed or its output's format. */
static const char *const telling[] = {"-[DUIfm]*", "-i*", "-std=*",   "-stdlib=*", "-Wp,*",
                                      "-ansi",     "-x*", "-pthread", NULL};

/* These change nothing that the code can see, or FuzzKeep decides them as docs/builds.md says. */
static const char *const silent[] = {"*cmake_pch.h*",
                                     "-x*-header",
                                     "-?NDEBUG",
                                     "*_FORTIFY_SOURCE*",
                                     "-f*lto*",
                                     "-f*diagnostics*",
                                     "-f*-limit=*",
                                     "-fmax-errors=*",
                                     "-fmessage-length=*",
                                     "-f*analyzer*",
                                     "-f*pch*",
                                     "-f*module*",
                                     "-fdeps-*",
                                     "-f*-prefix-map=*",
                                     "-f*stack-*",
                                     "-fcf-protection*",
                                     "-f*-sections",
                                     "-f*omit-frame-pointer",
                                     "-f*semantic-interposition",
                                     "-f*profile*",
                                     "-f*coverage*",
                                     NULL};

/* CMake puts the objects of a target below CMakeFiles/<target>.dir. */
static char *target_of(const char *object) {
  const char *start = strstr(object, "CMakeFiles/");
  const char *end = start != NULL ? strstr(start, ".dir/") : NULL;
  size_t skip = strlen("CMakeFiles/");
  return end != NULL ? fk_copy_n(start + skip, (size_t)(end - start) - skip) : fk_copy("");
}

void fk_compilation_parse(fk_compilation *compilation, const char *command) {
  FK_STRINGS(words);
  bool ours = false;
  fk_split_words(command, &words);
  *compilation = (fk_compilation){.target = fk_copy("")};
  for (size_t i = 1; i < words.count; i++) {
    const char *word = words.items[i];
    const char *value =
        fk_matches_any(word, with_value) && i + 1 < words.count ? words.items[++i] : "";
    bool joined = value[0] == '\0' || strlen(word) == 2;
    FK_AUTO char *flag = fk_format("%s%s%s", word, joined ? "" : " ", value);
    if (fk_equal(word, FK_FLAGS_BEGIN) || fk_equal(word, FK_FLAGS_END)) {
      ours = fk_equal(word, FK_FLAGS_BEGIN);
    } else if (fk_starts_with(word, "--driver-mode=")) { /* the default standard follows it */
      i += i + 1 < words.count && fk_starts_with(words.items[i + 1], "-std=");
    } else if (fk_equal(word, "-o")) {
      free(compilation->target);
      compilation->target = target_of(value);
    } else if (!ours && fk_starts_with(word, "-fopenmp=")) { /* clang's way to name the runtime */
      fk_strings_add(&compilation->flags, "-fopenmp");
    } else if (!ours && fk_matches_any(flag, telling) && !fk_matches_any(flag, silent)) {
      fk_strings_add(&compilation->flags, flag);
    } else if (ours && fk_equal(word, "-fno-sanitize=vptr")) {
      compilation->without_vptr = true;
    }
  }
  compilation->without_vptr |= fk_last_is(&compilation->flags, "-fno-rtti", "-frtti");
}

void fk_compilation_free(fk_compilation *compilation) {
  fk_string_free(&compilation->target);
  fk_strings_free(&compilation->flags);
}

void fk_bare_command(const char *command, bool instrumented, fk_strings *words) {
  FK_STRINGS(all);
  bool ours = false;
  fk_split_words(command, &all);
  for (size_t i = 0; i < all.count; i++) {
    const char *word = all.items[i];
    if (fk_equal(word, FK_FLAGS_BEGIN) || fk_equal(word, FK_FLAGS_END)) {
      ours = fk_equal(word, FK_FLAGS_BEGIN);
    } else if (fk_equal(word, "-o") || fk_equal(word, "-c")) {
      i++;
    } else if ((!ours || instrumented) && !fk_starts_with(word, "-save-temps")) {
      fk_strings_add(words, word);
    }
  }
}

void fk_read_dependencies(const char *rule, fk_strings *paths) {
  FK_BYTES(path);
  for (const char *at = fk_starts_with(rule, "-:") ? rule + 2 : ""; *at != '\0'; at++) {
    if ((at[0] == '\\' && (at[1] == ' ' || at[1] == '#')) || (at[0] == '$' && at[1] == '$')) {
      fk_bytes_add(&path, ++at, 1);
    } else if (*at != ' ' && *at != '\n' && !fk_starts_with(at, "\\\n")) {
      fk_bytes_add(&path, at, 1);
    } else if (path.size > 0) {
      fk_strings_adopt(paths, fk_bytes_take(&path));
    }
  }
}

void fk_add_missing(fk_strings *missing, const fk_strings *these, const fk_strings *those) {
  for (size_t i = 0; i < these->count; i++) {
    if (!fk_strings_has(those, these->items[i]) && !fk_strings_has(missing, these->items[i])) {
      fk_strings_add(missing, these->items[i]);
    }
  }
}

char *fk_replace_all(const char *text, const char *from, const char *to) {
  FK_BYTES(out);
  for (const char *at = NULL; (at = strstr(text, from)) != NULL; text = at + strlen(from)) {
    fk_bytes_add(&out, text, (size_t)(at - text));
    fk_bytes_add_text(&out, to);
  }
  fk_bytes_add_text(&out, text);
  return fk_copy(fk_bytes_text(&out));
}
