/* One of the project's libraries, as a harness would see it. cmake/modules/Survey.cmake describes
 * it. */
#ifndef FUZZKEEP_WORKFLOWS_NEW_LIBRARY_H
#define FUZZKEEP_WORKFLOWS_NEW_LIBRARY_H

#include "workflows/draft/api.h"
#include "workflows/session/session.h"

/* It stands for the headers of a project without a library, and is not in the normal build. */
#define FK_HEADERS_LIBRARY "fuzzkeep_headers"

typedef struct fk_library {
  /* From its manifest. */
  char *name;
  char *type;
  char *own;                 /* "TRUE" unless it is fetched, bundled or a part of the tests */
  char *links;               /* how many libraries it brings to a program */
  fk_strings parts;          /* the targets that compile it */
  fk_strings objects;        /* of those */
  fk_strings linked_objects; /* of the libraries that it links */

  /* Set by fk_library_inspect(). */
  const fk_session *session;
  const char *tree;
  const char *clang;
  json_t *probes;             /* their compile commands */
  long own_standard;          /* the highest C++ of its sources, as a year */
  fk_strings linking;         /* what a harness's link gets by it */
  fk_strings linked_names;    /* the libraries in that: itself, and those that batch.c has added */
  fk_strings instrumenting;   /* FuzzKeep's flags for compiling */
  fk_strings folders;         /* that a harness searches by linking it */
  fk_strings private_folders; /* more that may hold its headers */
  fk_strings public;          /* headers */
  /* By the path of each of those that can be read, the set of all files that it includes. That is
   * empty if only another can include it. */
  json_t *headers;
  fk_strings macros; /* by which a header also defines what it declares */

  /* For the language of a harness. */
  bool cxx;
  bool lacks_language; /* the root folder has not enabled it */
  char *standard;      /* such as "17", if the library asks for another C++ than a harness gets */
  fk_strings compiler; /* clang, and the flags that a harness gets by linking the library */

  /* Set by candidates.c. */
  fk_api api;
  json_t *graph; /* of its objects and those that it links; see coverage/calls.h */
  json_t *examples;
  json_t *earlier; /* by a public header, the set of those that every source includes before it */
  json_t *tried_alone; /* the set of the headers for which that was checked */
} fk_library;

/* Fills a zeroed library. Free it even after an error. */
bool fk_library_load(fk_library *library, const char *manifest, fk_error *error);
/* `commands` is from fk_commands_by_target(). */
void fk_library_inspect(fk_library *library, const fk_session *session, const fk_instrumented *tree,
                        const json_t *commands);
/* Fills its `headers`. */
void fk_library_read_headers(fk_library *self);
/* Whether one of those includes the header, and is not included by it. */
bool fk_is_included_by_another(const fk_library *self, const char *path);
void fk_library_free(fk_library *library);

/* A copy for a harness in another language. It shares all else, so free only that part. */
fk_library fk_library_in(const fk_library *library, bool cxx);
void fk_library_free_language(fk_library *library);

/* Whether a harness can link to the symbol in the library itself. */
bool fk_library_defines(const fk_library *library, const char *symbol);
/* Appends a #define for each of its macros. */
void fk_library_print_definitions(const fk_library *library, fk_bytes *out);

/* Appends the macros that match the glob and that an #if or #ifdef of the text tests. */
void fk_find_tested_macros(const char *text, const char *glob, fk_strings *macros);

/* Begins a command that compiles for the library, and searches `folders` too. */
void fk_library_command(const fk_library *library, const fk_strings *folders, fk_command *command);

/* The message of the first error in a compiler's output. The caller frees it. */
char *fk_first_error(const char *output);

/* public.c: appends those that the project installs; or else those that a harness finds; or else
 * those in the folders `beside` its sources. */
void fk_list_public_headers(const fk_library *self, const fk_strings *beside, fk_strings *public);

/* syntax.c: sets `dump` to clang's syntax tree of the public headers, without that of the system's.
 */
bool fk_library_syntax(const fk_library *library, json_t **dump, fk_error *error);

#endif
