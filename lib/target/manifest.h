/* The files in which CMake describes targets and instrumented builds.
 *
 * A manifest is lines of "<key> <value>", and its first is "format 1". A key that holds a list is
 * repeated. Unknown keys are skipped. A text that is absent is "", never NULL. */
#ifndef FUZZKEEP_TARGET_MANIFEST_H
#define FUZZKEEP_TARGET_MANIFEST_H

#include "support/bytes.h"

typedef enum fk_field_type {
  FK_FIELD_TEXT,   /* char * */
  FK_FIELD_NUMBER, /* uint64_t */
  FK_FIELD_LIST    /* fk_strings */
} fk_field_type;

/* Maps a key to a member of a structure. A table of these ends with a NULL key. */
typedef struct fk_field {
  const char *key;
  fk_field_type type;
  size_t offset;
} fk_field;

/* Fill a zeroed structure. Free it with fk_manifest_free() even after an error. */
bool fk_manifest_parse(const char *text, const fk_field *fields, void *object, fk_error *error);
bool fk_manifest_load(const char *path, const fk_field *fields, void *object, fk_error *error);
void fk_manifest_free(const fk_field *fields, void *object);

typedef enum fk_sanitizer {
  FK_ADDRESS, /* with UBSan */
  FK_MEMORY,
  FK_THREAD,
  FK_SANITIZERS
} fk_sanitizer;

extern const char *const fk_sanitizer_names[FK_SANITIZERS];
/* FK_ADDRESS for "", and FK_SANITIZERS for any other word that names none. */
fk_sanitizer fk_sanitizer_named(const char *name);

/* What INJECT makes fail. Each is a bit. */
typedef enum fk_inject_kind {
  FK_INJECT_ALLOCATION = 1,
  FK_INJECT_IO = 2
} fk_inject_kind;

/* Of one kind, or of both with a comma between them. */
const char *fk_inject_name(unsigned kinds);
/* The kinds that such a name has; 0 for any other text. */
unsigned fk_inject_named(const char *name);

/* The environment variable that tells a harness with ALL_PROPERTIES which one to run. */
#define FK_CHOSEN_PROPERTY "FUZZKEEP_PROPERTY"

/* One add_fuzz_target() call, or one property of a suite, in one configuration of one build tree.
 * A suite is a call with ALL_PROPERTIES. */
typedef struct fk_target {
  char *name;
  char *declared; /* the name in that call */
  char *executable;
  char *image;    /* if not "", the file to run under the name of `executable` */
  char *launcher; /* the fuzzkeep-case executable; "" where it cannot run */
  char *build;
  char *config;
  char *ctest_config; /* what `ctest -C` needs: `config` under a multi-configuration generator */
  char *corpus;       /* of a suite: what comes before a property's name */
  char *dictionary;
  char *directory;
  char *time;
  char *property;
  char *program;           /* the executable target of PROGRAM */
  char *inject;            /* as fk_inject_name() has it */
  char *sanitized_replay;  /* AUTO, ON or OFF */
  uint64_t all_properties; /* 1 in a suite and its properties */
  uint64_t timeout_ms;
  uint64_t max_len; /* 0: not set */
  uint64_t max_count;
  uint64_t rss_limit_mb; /* 0: no limit */
  fk_strings sanitizers; /* that it is to be checked with, in the order of fk_sanitizer_names */
  fk_strings seed_paths;
  fk_strings seed_labels; /* for each seed path, its name below "@seeds/" */
  fk_strings environment;
  fk_strings engine_args;
  fk_strings data_names;    /* the relative paths by which it opens its DATA */
  fk_strings data_paths;    /* and where each is */
  char *source;             /* the folder that declares it */
  fk_strings harness_files; /* those of its sources that have an entry point or a property */

  /* Only in an instrumented tree. fk_target_load_instrumented() sets the first four. */
  char *sanitizer;              /* of this tree; "" for address */
  char *valgrind;               /* the program to run the harness under, or "" */
  char *suppressions;           /* FuzzKeep's own file for TSan, or "" */
  char *archer;                 /* the tool that tells TSan about OpenMP, or "" */
  fk_strings plugins;           /* libraries of its tree that it may open as it runs */
  fk_strings needed_targets;    /* in the normal build, the plugins to build with it */
  fk_strings linked_targets;    /* the CMake targets that it is made of, itself included */
  fk_strings archives;          /* the static libraries among those */
  fk_strings objects;           /* of them all, in the coverage build */
  fk_strings generated_targets; /* there, those that need a build step other than compiling */
  fk_strings plain_targets;     /* those that have FUZZKEEP_INSTRUMENT off */
  fk_strings outside_libraries; /* each is a name and the files that it may be, between tabs */
} fk_target;

extern const fk_field fk_target_fields[];
void fk_target_free(fk_target *target);
#define FK_TARGET(name) __attribute__((cleanup(fk_target_free))) fk_target name = {0}

/* The limit that MAX_LEN or a -max_len= in ENGINE_ARGS sets, or 0. */
uint64_t fk_target_max_len(const fk_target *target);

/* The path of the manifest of an add_fuzz_target() call. The caller frees it. */
char *fk_target_manifest_path(const char *build, const char *config, const char *declared);

/* Fills a zeroed target from that manifest. `name` is the call's, or that of a property in it. Free
 * the target even after an error. */
bool fk_target_load(const char *manifest, const char *name, fk_target *target, fk_error *error);

/* The file that the case `test` replays, or NULL if the name is no file's. The caller frees it. */
char *fk_target_input_path(const fk_target *target, const char *test);

/* The result of bringing an instrumented build up to date. */
typedef struct fk_instrumented {
  char *build;     /* its tree; "" if there is none */
  char *flavor;    /* it ends with "sanitizers" if it is the project's own compiler that built it */
  char *sanitizer; /* these four as in fk_target */
  char *valgrind;
  char *archer;
  char *suppressions;
  char *unseen;             /* with `valgrind`: the code that rules MSan out */
  char *compiler;           /* name and version */
  char *clang;              /* path */
  char *symbolizer;         /* path; "" if there is none */
  uint64_t longest_build_s; /* of that tree, so far */
  char *problem;            /* why clang's build is missing */
  fk_strings detail;        /* lines of the build's output that go with `problem` */
  fk_strings notes;         /* warnings for the user */
} fk_instrumented;

extern const fk_field fk_instrumented_fields[];
void fk_instrumented_free(fk_instrumented *tree);
#define FK_INSTRUMENTED(name)                                                                      \
  __attribute__((cleanup(fk_instrumented_free))) fk_instrumented name = {0}

/* Fills the zeroed `instrumented` with `target` as the tree has it, with limits that allow for the
 * cost of its sanitizer. Free it with fk_manifest_free() even after an error. */
bool fk_target_load_instrumented(const fk_target *target, const fk_instrumented *tree,
                                 fk_target *instrumented, fk_error *error);

#endif
