#include "workflows/new/trial.h"
#include "core/dictionary.h"
#include "core/words.h"
#include "output/console.h"
#include "support/read.h"
#include "survey/protocol.h"
#include "workflows/coverage/calls.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
  NOISES = 3,
  NOISE_SIZE = 1500,
  FIRST_SAMPLES = 40,
  QUIET_OUTPUT = 500, /* libFuzzer's own */
  MOST_FOUND = 400,
  MOST_COSTLY = 12,
  LARGEST_FOUND = 16 * 1024,
  LARGEST_LOG = 256 * 1024 * 1024,
  PATIENCE_MS = 15000 /* for each trial, beyond its search */
};

void fk_pack_add(fk_pack *pack, const void *data, size_t size) {
  fk_bytes_add(&pack->bytes, &(fk_trial_entry){.size = (uint32_t)size}, sizeof(fk_trial_entry));
  fk_bytes_add(&pack->bytes, data, size);
  pack->count++;
}

void fk_pack_add_all(fk_pack *pack, const fk_pack *more) {
  fk_bytes_add(&pack->bytes, fk_bytes_text(&more->bytes), more->bytes.size);
  pack->count += more->count;
}

void fk_trial_free(fk_trial *trial) {
  fk_bytes_free(&trial->found.bytes);
  fk_bytes_free(&trial->failing.bytes);
  fk_edges_free(&trial->noise);
  fk_samples_free(&trial->samples);
}

void fk_refuse(fk_trial *trial, fk_grade grade, const char *format, ...) {
  FK_BYTES(why);
  FK_ADD_FORMATTED(&why, format);
  trial->grade = grade;
  snprintf(trial->why, sizeof trial->why, "%s", why.data);
}

char *fk_first_error(const char *output) {
  const char *error = strstr(output, "error: ");
  const char *start = error != NULL ? error + strlen("error: ") : output;
  return fk_copy_n(start, strcspn(start, "\n"));
}

const char *fk_danger_of(const json_t *reached) {
  static const char *const dangers[][2] = {
      {"run a command", "system popen execl execle execlp execv execve execvp execvpe fexecve "
                        "posix_spawn posix_spawnp wordexp"},
      {"remove a file", "unlink unlinkat remove rename renameat renameat2 rmdir "
                        "_ZNSt10filesystem6removeERKNS_7__cxx114pathE "
                        "_ZNSt10filesystem10remove_allERKNS_7__cxx114pathE"},
      {"connect to a host", "connect sendto getaddrinfo gethostbyname"}};
  for (size_t i = 0; i < FK_COUNT(dangers); i++) {
    FK_AUTO char *copy = fk_copy(dangers[i][1]);
    for (char *rest = copy; rest != NULL;) {
      if (fk_set_has(reached, strsep(&rest, " "))) {
        return dangers[i][0];
      }
    }
  }
  return NULL;
}

/* Any bytes; words; and long runs. */
static void add_noise(fk_pack *pack) {
  uint64_t random = 1;
  for (int kind = 0; kind < NOISES; kind++) {
    uint8_t bytes[NOISE_SIZE];
    for (size_t i = 0; i < sizeof bytes; i++) {
      uint8_t any = (uint8_t)fk_random(&random);
      bytes[i] = kind == 0           ? any
                 : kind == 1         ? (uint8_t) "etaoin shrdlu \n"[any % 15]
                 : any < 16 || i < 7 ? any
                                     : bytes[i - 7];
    }
    fk_pack_add(pack, bytes, sizeof bytes);
  }
}

static void begin_command(const fk_rig *rig, const fk_library *library, fk_command *command) {
  fk_command_add(command, rig->tree->clang, NULL);
  for (size_t i = 0; i < library->compiler.count; i++) {
    if (fk_is_one_of(library->compiler.items[i], "-m32 -m64 --target=* --sysroot=*")) {
      fk_command_add(command, library->compiler.items[i], NULL);
    }
  }
}

static void pack_samples(fk_rig *rig) {
  rig->first.bytes.size = rig->first.count = rig->all.bytes.size = rig->all.count = 0;
  add_noise(&rig->all);
  fk_pack_add_all(&rig->first, &rig->all);
  for (size_t i = 0; i < rig->repository->samples.count; i++) {
    const char *path = rig->repository->samples.items[i];
    FK_BYTES(content);
    if (!fk_strings_has(&rig->costly, path)) {
      fk_read_file(path, FK_LARGEST_SAMPLE, &content, FK_IGNORED);
    }
    fk_bytes_add(&content, "\n", content.size == 0); /* libFuzzer takes no empty one from us */
    fk_pack_add(&rig->all, content.data, content.size);
    if (i < FIRST_SAMPLES) {
      fk_pack_add(&rig->first, content.data, content.size);
    }
  }
}

bool fk_rig_open(fk_rig *rig, const fk_library *library) {
  FK_COMMAND(clang);
  rig->folder = fk_format("%s/trials", rig->session->run.folder);
  pack_samples(rig);
  begin_command(rig, library, &clang);
  fk_command_add(&clang, "-O2", "-w", "-fPIC", "-D_GNU_SOURCE", "-DFK_IN_EXECUTABLE", "-c", NULL);
  fk_strings_printf(&clang.arguments, "-I%s/lib", rig->session->project.root);
  fk_strings_printf(&clang.arguments, "%s/lib/survey/driver.c", rig->session->project.root);
  fk_strings_printf(&clang.arguments, "%s/lib/intercept/module_hooks.c",
                    rig->session->project.root);
  clang.directory = rig->folder;
  bool ok = fk_make_folder(rig->folder, &rig->error) && fk_command_run(&clang, &rig->error);
  fk_say_quoted(&clang.output, ok ? 0 : sizeof rig->error.text);
  return ok;
}

void fk_rig_close(fk_rig *rig) {
  free(rig->folder);
  free(rig->objdump);
  fk_strings_free(&rig->costly);
  fk_bytes_free(&rig->first.bytes);
  fk_bytes_free(&rig->all.bytes);
}

static bool run_tool(const fk_rig *rig, fk_command *command, fk_bytes *output) {
  fk_error error;
  command->directory = rig->tree->build;
  command->timeout_ms = rig->session->settings.build_time_ms;
  bool ok = fk_command_run(command, &error);
  fk_bytes_set(output, command->output.data, command->output.size);
  if (!ok) {
    fk_bytes_printf(output, "error: %s\n", error.text);
  }
  return ok;
}

bool fk_rig_compile(fk_rig *rig, fk_library *library, const char *source, const char *object,
                    const fk_strings *flags, fk_bytes *output) {
  FK_COMMAND(clang);
  fk_library_command(library, &library->private_folders, &clang);
  fk_strings_add_all(&clang.arguments, &library->instrumenting);
  fk_strings_add_all(&clang.arguments, flags);
  fk_command_add(&clang, "-O0", "-fvisibility=default", "-ferror-limit=0", "-fno-caret-diagnostics",
                 "-fno-color-diagnostics", "-ftemplate-backtrace-limit=2", "-fshow-overloads=best",
                 "-c", source, "-o", object, NULL);
  return run_tool(rig, &clang, output) &&
         fk_calls_add(library->graph, rig->objdump, object, FK_WITHOUT_LINES, &rig->error);
}

/* So that a short search gets past the keywords of a format. */
static void write_dictionary(fk_rig *rig, const fk_strings *words) {
  FK_AUTO char *path = fk_format("%s/words", rig->folder);
  fk_dictionary dictionary = {0};
  for (size_t i = 0; i <= words->count; i++) {
    const char *word = i < words->count ? words->items[i] : "drafts";
    FK_AUTO char *file =
        fk_format("%s/%s", i == words->count ? rig->folder : rig->tree->build, word);
    FK_BYTES(binary);
    if ((i == words->count || fk_is_one_of(word, "[!-/]*.so [!-/]*.so.*")) &&
        fk_read_file(file, LARGEST_LOG, &binary, FK_IGNORED)) {
      fk_dictionary_add_literals(&dictionary, &binary);
    }
  }
  fk_bytes_add_text(&dictionary.text, dictionary.entries == 0 ? "\"0\"\n" : "");
  fk_write_file(path, &dictionary.text, FK_SCRATCH, &rig->error);
  fk_dictionary_free(&dictionary);
}

bool fk_rig_link(fk_rig *rig, const fk_strings *words, json_t *missing, fk_bytes *output) {
  static const char *const marks[] = {"undefined reference to ", "undefined symbol:"};
  FK_COMMAND(clang);
  fk_command_add(&clang, rig->tree->clang, "--driver-mode=g++", NULL);
  fk_strings_printf(&clang.arguments, "%s/driver.o", rig->folder);
  fk_strings_printf(&clang.arguments, "%s/module_hooks.o", rig->folder);
  fk_strings_add_all(&clang.arguments, words);
  fk_command_add(&clang, "-fsanitize=address,fuzzer", "-rdynamic",
                 "-Wl,--wrap=__sanitizer_cov_8bit_counters_init,--wrap=__sanitizer_cov_pcs_init",
                 "-Wl,--warn-unresolved-symbols,--no-fatal-warnings,--no-demangle,--strip-debug",
                 "-o", NULL);
  fk_strings_printf(&clang.arguments, "%s/drafts", rig->folder);
  fk_strings_add(&clang.environment, "LC_ALL=C");
  bool ok = run_tool(rig, &clang, output);
  write_dictionary(rig, words);
  for (size_t i = 0; i < FK_COUNT(marks); i++) {
    for (const char *at = fk_bytes_text(output); (at = strstr(at, marks[i])) != NULL;) {
      at += strlen(marks[i]) + 1;
      FK_AUTO char *symbol = fk_copy_n(at, strcspn(at, "'\n"));
      fk_set_add(missing, symbol);
    }
  }
  return ok;
}

void fk_rig_screen(const fk_library *library, const json_t *missing, fk_trial *trial) {
  FK_AUTO char *name = fk_format("fk_draft_%zu", trial->number);
  json_auto_t *reached = json_object();
  const char *symbol = NULL;
  json_t *unused = NULL;
  fk_calls_reach(library->graph, name, reached);
  fk_calls_reach(library->graph, "fk_draft_initialize", reached);
  json_object_foreach((json_t *)missing, symbol, unused) {
    if (fk_set_has(reached, symbol)) {
      fk_refuse(trial, FK_UNBUILT, "does not link: %s is not defined", symbol);
    }
  }
  if (fk_danger_of(reached) != NULL) {
    fk_refuse(trial, FK_DANGEROUS, "was not tried, because it can %s", fk_danger_of(reached));
  }
}

static void read_file_of(const fk_rig *rig, const fk_trial *trial, const char *ending,
                         fk_bytes *content) {
  FK_AUTO char *path = fk_format("%s/%zu.%s", rig->folder, trial->number, ending);
  fk_read_file(path, LARGEST_LOG, content, FK_IGNORED);
  fk_remove(path);
}

/* Returns the input, or NULL at the end. */
static const char *next_entry(const fk_bytes *log, size_t *at, fk_trial_entry *entry) {
  if (log->size - *at < sizeof *entry) {
    return NULL;
  }
  memcpy(entry, log->data + *at, sizeof *entry);
  const char *input = log->data + *at + sizeof *entry;
  *at += sizeof *entry + entry->size + (size_t)entry->listed * sizeof(uint64_t);
  return *at <= log->size ? input : NULL;
}

/* The caller frees it. */
static char *describe_input(const fk_rig *rig, const fk_pack *given, size_t number) {
  const fk_repository *repository = rig->repository;
  return number == 0                        ? fk_copy("the empty input")
         : number < FK_FIRST_GIVEN + NOISES ? fk_copy("arbitrary bytes")
         : number < FK_FIRST_GIVEN + given->count
             ? fk_copy(fk_path_below(repository->source,
                                     repository->samples.items[number - FK_FIRST_GIVEN - NOISES]))
             : fk_copy("a generated input");
}

static void note_edges(const fk_rig *rig, fk_trial *trial, const fk_trial_entry *entry,
                       const char *input) {
  size_t first = FK_FIRST_GIVEN + NOISES;
  uint64_t *edges = fk_alloc(((size_t)entry->listed + 1) * sizeof *edges);
  memcpy(edges, input + entry->size, entry->listed * sizeof *edges);
  if (entry->number < first) {
    fk_edges_add(&trial->noise, edges, entry->listed);
  } else if (entry->number - first < rig->repository->samples.count) {
    fk_sample *sample =
        fk_samples_add(&trial->samples, rig->repository->samples.items[entry->number - first]);
    sample->size = entry->size;
    sample->usable = entry->leaked == 0;
    fk_edges_add(&sample->edges, edges, entry->listed);
  }
  free(edges);
}

static void read_log(const fk_rig *rig, const fk_pack *given, fk_trial *trial) {
  size_t generated = FK_FIRST_GIVEN + given->count;
  size_t searched = generated + trial->known->count;
  size_t counts[2] = {0}; /* of the inputs with new edges that do not leak, and that do */
  fk_trial_entry entry;
  fk_trial_entry deepest = {0};
  fk_trial_entry leak = {0};
  const char *input = NULL;
  FK_BYTES(log);
  read_file_of(rig, trial, "log", &log);
  for (size_t at = 0; (input = next_entry(&log, &at, &entry)) != NULL;) {
    trial->edges += entry.new_edges;
    trial->reach += entry.new_edges * (entry.number < FK_FIRST_GIVEN            ? 0
                                       : entry.number < FK_FIRST_GIVEN + NOISES ? 0.25
                                                                                : 1);
    trial->given_reach = entry.number < searched ? trial->reach : trial->given_reach;
    trial->leaked += entry.number < searched ? entry.leaked : 0;
    counts[entry.leaked > 0] += entry.new_edges > 0;
    deepest = entry.number < generated && entry.edges > deepest.edges ? entry : deepest;
    if (entry.leaked > 0 && leak.leaked == 0) {
      leak = entry;
      fk_pack_add(&trial->failing, input, entry.size);
    }
    if (entry.number >= generated && entry.new_edges > 0 && entry.size <= LARGEST_FOUND &&
        trial->found.count < MOST_FOUND) {
      fk_pack_add(&trial->found, input, entry.size);
    }
    if (entry.listed > 0) {
      note_edges(rig, trial, &entry, input);
    }
  }
  trial->grade = leak.leaked == 0 ? FK_PASSES
                 : leak.number == 0 || deepest.leaked > 0 || 2 * counts[1] > counts[0]
                     ? FK_LEAKS
                     : FK_FAILS_LATER;
  FK_AUTO char *where = describe_input(rig, given, leak.number);
  snprintf(trial->why, sizeof trial->why, "%s%s", leak.leaked > 0 ? "leaks on " : "",
           leak.leaked > 0 ? where : "");
}

/* The caller frees it. */
static char *describe_failure(const char *output) {
  const char *summary = strstr(output, "SUMMARY: AddressSanitizer: ");
  const char *kind = summary != NULL ? summary + strlen("SUMMARY: AddressSanitizer: ") : NULL;
  return kind != NULL                             ? fk_copy_n(kind, strcspn(kind, " \n"))
         : fk_contains(output, FK_TOO_SLOW)       ? fk_copy("timeout")
         : fk_contains(output, "out-of-memory")   ? fk_copy("out-of-memory")
         : fk_contains(output, "target exited")   ? fk_copy("exit")
         : fk_contains(output, "const input")     ? fk_copy("it changes its input")
         : fk_contains(output, "deadly signal")   ? fk_copy("abort")
         : fk_contains(output, FK_FORBIDDEN_CALL) ? NULL
                                                  : fk_copy("its process ended");
}

static void give_grade(fk_rig *rig, const fk_pack *given, fk_trial *trial) {
  FK_BYTES(last);
  FK_BYTES(output);
  fk_trial_entry entry;
  read_log(rig, given, trial);
  read_file_of(rig, trial, "last", &last);
  read_file_of(rig, trial, "out", &output);
  const char *input = next_entry(&last, &(size_t){0}, &entry);
  trial->prints = output.size > QUIET_OUTPUT;
  if (input == NULL && trial->edges == 0) {
    fk_refuse(trial, FK_UNBUILT, "did not start");
  }
  if (input == NULL) {
    return;
  }
  FK_AUTO char *kind = describe_failure(fk_bytes_text(&output));
  FK_AUTO char *where = describe_input(rig, given, entry.number);
  if (kind == NULL) {
    fk_refuse(trial, FK_DANGEROUS,
              "was stopped, because it would change a file, run a command or use the network");
    return;
  }
  bool is_limit =
      fk_is_one_of(kind, "timeout out-of-memory") && entry.number >= FK_FIRST_GIVEN + NOISES;
  bool later = entry.number >= FK_FIRST_GIVEN + given->count || is_limit;
  size_t sample = entry.number - FK_FIRST_GIVEN - NOISES;
  if (is_limit && sample + NOISES < given->count && rig->costly.count < MOST_COSTLY) {
    fk_strings_add_once(&rig->costly, rig->repository->samples.items[sample]);
    fk_trial_free(trial);
    *trial = (fk_trial){trial->number, .known = trial->known};
    return;
  }
  if (is_limit && given != &rig->all &&
      entry.number >= FK_FIRST_GIVEN + given->count + trial->known->count) {
    return; /* a short search meets such an input by chance, whatever the draft */
  }
  if (!later || trial->grade >= FK_FAILS_LATER) {
    trial->grade = later                                    ? FK_FAILS_LATER
                   : entry.number < FK_FIRST_GIVEN + NOISES ? FK_UNUSABLE
                                                            : FK_CRASHES;
    snprintf(trial->why, sizeof trial->why, "fails on %s (%s)", where, kind);
  }
  if (later) {
    fk_pack_add(&trial->failing, input, entry.size);
  }
}

/* The trials of one candidate follow each other, and share a file. */
static void give_inputs(fk_rig *rig, const fk_pack *given, const fk_trial *trial,
                        const fk_trial *before) {
  FK_AUTO char *path = fk_format("%s/%zu.in", rig->folder, trial->number);
  if (before != NULL && before->known == trial->known) {
    FK_AUTO char *same = fk_format("%s/%zu.in", rig->folder, before->number);
    if (link(same, path) == 0) {
      return;
    }
  }
  if (fk_write_file(path, &given->bytes, FK_SCRATCH, &rig->error)) {
    fk_append_file(path, &trial->known->bytes, &rig->error);
  }
}

static void run_once(fk_rig *rig, fk_trial *const *trials, size_t count, unsigned search_ms,
                     bool thorough) {
  const fk_pack *given = thorough ? &rig->all : &rig->first;
  const fk_trial *before = NULL;
  FK_BYTES(list);
  FK_COMMAND(drafts);
  fk_bytes_printf(&list, "FUZZKEEP_TRIALS=%zu %u %d", rig->session->settings.jobs, search_ms,
                  thorough);
  for (size_t i = 0; i < count; i++) {
    if (trials[i]->grade == FK_UNTRIED) {
      give_inputs(rig, given, trials[i], before);
      before = trials[i];
      fk_bytes_printf(&list, " %zu", trials[i]->number);
      drafts.timeout_ms += PATIENCE_MS + 5 * search_ms;
    }
  }
  fk_command_add(&drafts, "./drafts", "-seed=1", "-timeout=0", "-rss_limit_mb=0",
                 "-malloc_limit_mb=1024", "-detect_leaks=0", "-verbosity=0", "-reload=0",
                 "-dict=words", "-len_control=0", NULL);
  fk_strings_printf(&drafts.arguments, "-max_len=%d", FK_LARGEST_SAMPLE);
  fk_strings_add_many(&drafts.environment, list.data, "LSAN_OPTIONS", "UBSAN_OPTIONS",
                      "LD_LIBRARY_PATH",
                      "ASAN_OPTIONS=detect_leaks=0:symbolize=0:quarantine_size_mb=8:malloc_context_"
                      "size=0:detect_odr_violation=0",
                      NULL);
  drafts.directory = rig->folder;
  bool ran = before == NULL || fk_command_run(&drafts, FK_IGNORED);
  const char *problem = strstr(fk_bytes_text(&drafts.output), "FUZZKEEP: ");
  if (problem != NULL) {
    fk_fail(&rig->error, "%.*s", (int)strcspn(problem, "\n") - 10, problem + 10);
  }
  for (size_t i = 0; i < count; i++) {
    FK_AUTO char *path = fk_format("%s/%zu.in", rig->folder, trials[i]->number);
    if (trials[i]->grade == FK_UNTRIED) {
      give_grade(rig, given, trials[i]);
    }
    if (!ran && fk_equal(trials[i]->why, "did not start")) {
      fk_refuse(trials[i], FK_UNBUILT, "did not start: %.*s",
                (int)strcspn(drafts.output.data, "\n"), drafts.output.data);
    }
    fk_remove(path);
  }
}

void fk_rig_run(fk_rig *rig, fk_trial *const *trials, size_t count, unsigned search_ms,
                bool thorough) {
  for (size_t costly = SIZE_MAX; costly != rig->costly.count;) {
    costly = rig->costly.count;
    run_once(rig, trials, count, search_ms, thorough);
    if (costly != rig->costly.count) {
      pack_samples(rig);
    }
  }
}
