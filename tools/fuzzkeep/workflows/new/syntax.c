/* Has clang dump the syntax tree of a library's public headers. */
#include "support/read.h"
#include "workflows/new/includes.h"

#include <string.h>

/* Appends an #include for each header of the system's that the public one at `path` names and gets.
 */
static void add_system_includes(const fk_library *self, const char *path, json_t *included,
                                fk_strings *lines) {
  FK_BYTES(text);
  fk_read_file(path, FK_LARGEST_HEADER, &text, FK_IGNORED);
  for (const char *at = fk_bytes_text(&text); (at = strstr(at, "include")) != NULL;) {
    at += strlen("include");
    at += strspn(at, " \t");
    if (*at != '<') {
      continue;
    }
    at++;
    FK_AUTO char *name = fk_format("/%.*s", (int)strcspn(at, ">\n"), at);
    const char *file = NULL;
    json_t *unused = NULL;
    bool used = false;
    bool own = false;
    json_object_foreach(included, file, unused) {
      used = used || fk_ends_with(file, name);
      own = own ||
            (fk_ends_with(file, name) && (fk_set_has(self->headers, file) ||
                                          fk_path_within(self->session->project.source, file)));
    }
    FK_AUTO char *line =
        fk_format("#if __has_include(<%s>)\n#include <%s>\n#endif\n", name + 1, name + 1);
    if (used && !own) {
      fk_strings_add_once(lines, line);
    }
  }
}

static bool write_lines(const char *path, const fk_strings *lines, fk_error *error) {
  FK_AUTO char *text = fk_strings_join(lines, "");
  return fk_write_file(path, &(fk_bytes){text, strlen(text), 0}, FK_SCRATCH, error);
}

/* Writes an #include for each public header that no other includes. */
static bool write_includes(const fk_library *self, const char *path, fk_error *error) {
  FK_STRINGS(headers);
  FK_BYTES(text);
  const char *header = NULL;
  json_t *unused = NULL;
  json_object_foreach(self->headers, header, unused) {
    if (!fk_is_included_by_another(self, header)) {
      fk_add_in_order(self, header, &headers);
    }
  }
  fk_library_print_definitions(self, &text);
  for (size_t i = 0; i < headers.count; i++) {
    fk_bytes_printf(&text, "#include \"%s\"\n", headers.items[i]);
  }
  return fk_write_file(path, &text, FK_SCRATCH, error);
}

typedef struct sieve {
  fk_bytes line; /* so far */
  size_t depth;  /* the indentation of the members that are being dropped, or 0 */
} sieve;

/* Most of the tree is indentation, bodies and instances of templates. Of those nodes, only the kind
 * is kept. */
static void sift(void *state, const char *part, size_t size, fk_bytes *output) {
  sieve *self = state;
  const char *end = NULL;
  for (; (end = memchr(part, '\n', size)) != NULL;
       size -= (size_t)(end + 1 - part), part = end + 1) {
    fk_bytes_add(&self->line, part, (size_t)(end - part));
    size_t depth = strspn(fk_bytes_text(&self->line), " ");
    const char *text = fk_bytes_text(&self->line) + depth;
    if (depth < self->depth || self->depth == 0) {
      bool drops = fk_equal(text, "\"kind\": \"CompoundStmt\",") ||
                   fk_equal(text, "\"kind\": \"ClassTemplateSpecializationDecl\",");
      self->depth = drops ? depth : 0;
      fk_bytes_add(output, text, strlen(text) - drops);
    }
    self->line.size = 0;
  }
  fk_bytes_add(&self->line, part, size);
}

/* The C++ library's tree takes hundreds of megabytes, and clang leaves out what is precompiled. */
bool fk_library_syntax(const fk_library *library, json_t **dump, fk_error *error) {
  FK_AUTO char *system = fk_format("%s/system.h", library->session->run.folder);
  FK_AUTO char *precompiled = fk_format("%s.pch", system);
  FK_AUTO char *source = fk_format("%s/public.h", library->session->run.folder);
  FK_STRINGS(system_lines);
  const char *header = NULL;
  json_t *included = NULL;
  fk_strings_add(&system_lines, "#include <stddef.h>\n#include <stdint.h>\n#include <stdio.h>\n");
  json_object_foreach(library->headers, header, included) {
    add_system_includes(library, header, included, &system_lines);
  }
  FK_COMMAND(precompile);
  FK_COMMAND(clang);
  fk_library_command(library, &library->private_folders, &precompile);
  fk_command_add(&precompile, "-x", library->cxx ? "c++-header" : "c-header", "-c", system, "-o",
                 precompiled, "-Xclang", "-fallow-pch-with-compiler-errors", NULL);
  fk_library_command(library, &library->private_folders, &clang);
  fk_command_add(&clang, "-include-pch", precompiled, "-Xclang", "-fallow-pch-with-compiler-errors",
                 "-fsyntax-only", source, "-ferror-limit=0", "-Xclang", "-ast-dump=json", NULL);
  sieve state = {0};
  clang.parsed = true;
  clang.sift = sift;
  clang.sieve = &state;
  if (!write_lines(system, &system_lines, error) || !write_includes(library, source, error)) {
    return false;
  }
  fk_command_run(&precompile, error);
  /* One header's error does not spoil the declarations of the others. */
  fk_command_run(&clang, error);
  sift(&state, "\n", 1, &clang.output);
  fk_bytes_free(&state.line);
  json_error_t problem = {0};
  *dump = clang.finished
              ? json_loadb(clang.output.data, clang.output.size, JSON_ALLOW_NUL, &problem)
              : NULL;
  return *dump != NULL ||
         fk_fail(error, "clang gave no syntax tree for its headers: %s",
                 clang.output.size > 0 && clang.finished ? problem.text : error->text);
}
