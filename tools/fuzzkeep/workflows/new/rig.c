#include "workflows/new/rig.h"
#include "core/dictionary.h"
#include "core/words.h"
#include "instrument/flags.h"
#include "instrument/refused.h"
#include "output/console.h"
#include "run/signals.h"
#include "support/read.h"
#include "survey/protocol.h"
#include "workflows/coverage/calls.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
  NOISE_SIZE = 1500,
  FIRST_SAMPLES = 40,
  LARGEST_BINARY = 256 * 1024 * 1024,
  PATIENCE_MS = 15000 /* for each trial, beyond its search */
};

static const char *const driver[] = {"survey/driver", "survey/bait", "survey/confine",
                                     "survey/edges", "intercept/module_hooks"};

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
  for (int kind = 0; kind < FK_NOISES; kind++) {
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

bool fk_rig_open(fk_rig *rig) {
  FK_COMMAND(clang);
  rig->folder = fk_format("%s/trials", rig->session->run.folder);
  pack_samples(rig);
  begin_command(rig, rig->libraries, &clang);
  fk_command_add(&clang, "-O2", "-w", "-fPIC", "-D_GNU_SOURCE", "-DFK_IN_EXECUTABLE", "-c", NULL);
  fk_strings_printf(&clang.arguments, "-I%s/lib", rig->session->project.root);
  for (size_t i = 0; i < FK_COUNT(driver); i++) {
    fk_strings_printf(&clang.arguments, "%s/lib/%s.c", rig->session->project.root, driver[i]);
  }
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

bool fk_rig_works(const fk_rig *rig) {
  return fk_interrupts() == 0 && rig->error.text[0] == '\0';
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

bool fk_rig_compile(fk_rig *rig, const fk_library *library, json_t *graph, const char *source,
                    const char *object, const fk_strings *flags, fk_bytes *output) {
  FK_COMMAND(clang);
  fk_library_command(library, &library->private_folders, &clang);
  fk_strings_add_all(&clang.arguments, &library->instrumenting);
  fk_strings_add_all(&clang.arguments, flags);
  fk_command_add(&clang, "-O0", "-fvisibility=default", "-ferror-limit=0", "-fno-caret-diagnostics",
                 "-ftemplate-backtrace-limit=2", "-fshow-overloads=best", "-c", source, "-o",
                 object, NULL);
  return run_tool(rig, &clang, output) &&
         fk_calls_add(graph, rig->objdump, object, FK_WITHOUT_LINES, &rig->error);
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
        fk_read_file(file, LARGEST_BINARY, &binary, FK_IGNORED)) {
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
  for (size_t i = 0; i < FK_COUNT(driver); i++) {
    fk_strings_printf(&clang.arguments, "%s/%s.o", rig->folder, fk_base_name(driver[i]));
  }
  for (size_t i = 0; i < words->count; i++) {
    bool is_for_linker = i > 0 && fk_equal(words->items[i - 1], "-Xlinker");
    if (is_for_linker || (!fk_sort_checks(words->items[i], &clang.arguments, NULL) &&
                          !fk_harms_driver(words->items[i]))) {
      fk_command_add(&clang, words->items[i], NULL);
    }
  }
  fk_add_libfuzzer_libraries(words, &clang.arguments);
  fk_command_add(&clang, "-fsanitize=address,fuzzer", "-rdynamic",
                 "-Wl,--wrap=__sanitizer_cov_8bit_counters_init,--wrap=__sanitizer_cov_pcs_init",
                 "-Wl,--warn-unresolved-symbols,--no-fatal-warnings,--no-demangle,--strip-debug",
                 "-o", NULL);
  fk_strings_printf(&clang.arguments, "%s/drafts", rig->folder);
  fk_strings_add(&clang.environment, "LC_ALL=C");
  fk_strings_adopt(&clang.environment, fk_clang_edits(rig->tree->build));
  bool ok = run_tool(rig, &clang, output);
  if (!ok && fk_note_refused_flags(rig->tree->build, fk_bytes_text(output))) {
    return fk_rig_link(rig, words, missing, output);
  }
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

/* Also if it is hidden there. Another copy of that library would be no help. */
static bool is_in_any(const fk_rig *rig, const fk_strings *names, const char *symbol) {
  bool found = false;
  for (const fk_library *each = rig->libraries; each < rig->libraries + rig->library_count;
       each++) {
    found = found || (fk_strings_has(names, each->name) && fk_set_has(each->graph, symbol));
  }
  return found;
}

const fk_library *fk_find_definer(const fk_rig *rig, json_t *missing, const fk_strings *linked) {
  for (const fk_library *each = rig->libraries; each < rig->libraries + rig->library_count;
       each++) {
    const char *symbol = NULL;
    json_t *unused = NULL;
    json_object_foreach(missing, symbol, unused) {
      if (fk_library_defines(each, symbol) && !is_in_any(rig, linked, symbol)) {
        return each;
      }
    }
  }
  return NULL;
}

json_t *fk_reached_by(const json_t *graph, const fk_trial *trial) {
  FK_AUTO char *name = fk_format("fk_draft_%zu", trial->number);
  json_t *reached = json_object();
  fk_calls_reach(graph, name, reached);
  fk_calls_reach(graph, "fk_draft_initialize", reached);
  return reached;
}

size_t fk_own_size(const json_t *node) {
  const char *name = fk_json_get_text(node, "name");
  return name[0] == '\0' || fk_starts_with(name, "_ZSt") || fk_starts_with(name, "_ZNSt") ||
                 fk_starts_with(name, "_ZNKSt")
             ? 0
             : fk_json_get_count(node, "size");
}

size_t fk_size_beyond(const json_t *graph, const char *symbol, const json_t *reached) {
  json_auto_t *own = json_object();
  const char *key = NULL;
  json_t *unused = NULL;
  size_t size = 0;
  fk_calls_reach(graph, symbol, own);
  json_object_foreach(own, key, unused) {
    size += fk_set_has(reached, key) ? 0 : fk_own_size(json_object_get(graph, key));
  }
  return size;
}

void fk_rig_screen(const json_t *graph, const json_t *missing, fk_trial *trial) {
  FK_AUTO char *name = fk_format("fk_draft_%zu", trial->number);
  const char *object = fk_json_get_text(json_object_get(graph, name), "object");
  json_auto_t *needed = json_object(); /* a shared library can use what it does not export */
  json_auto_t *reached = fk_reached_by(graph, trial);
  const char *symbol = NULL;
  json_t *unused = NULL;
  json_object_foreach(reached, symbol, unused) {
    const json_t *node = json_object_get(graph, symbol);
    trial->code_size += fk_own_size(node);
    if (node == NULL) {
      fk_set_add(needed, symbol);
    } else if (fk_equal(fk_json_get_text(node, "object"), object)) {
      json_object_update(needed, json_object_get(node, "uses"));
    }
  }
  json_object_foreach(needed, symbol, unused) {
    if (fk_set_has(missing, symbol)) {
      fk_refuse(trial, FK_UNBUILT, "does not link: %s is not defined", symbol);
    }
  }
  if (fk_danger_of(reached) != NULL) {
    fk_refuse(trial, FK_DANGEROUS, "was not tried, because it can %s", fk_danger_of(reached));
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

static void run_trials(fk_rig *rig, fk_trial *const *trials, size_t count, unsigned search_ms,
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
      drafts.timeout_ms += PATIENCE_MS + 6 * search_ms;
    }
  }
  fk_command_add(&drafts, "./drafts", "-seed=1", "-timeout=0", "-rss_limit_mb=0",
                 "-malloc_limit_mb=1024", "-detect_leaks=0", "-verbosity=0", "-reload=0",
                 "-dict=words", "-len_control=0", "-print_funcs=0", NULL);
  fk_strings_printf(&drafts.arguments, "-max_len=%d", FK_LARGEST_SAMPLE);
  fk_strings_add_many(&drafts.environment, list.data, "LSAN_OPTIONS", "UBSAN_OPTIONS",
                      "LD_LIBRARY_PATH",
                      "ASAN_OPTIONS=detect_leaks=0:symbolize=0:quarantine_size_mb=8:malloc_context_"
                      "size=0:detect_odr_violation=0",
                      NULL);
  drafts.directory = rig->folder;
  bool ran = before == NULL || fk_command_run(&drafts, FK_IGNORED);
  FK_AUTO char *complaint =
      ran ? NULL : fk_copy_n(drafts.output.data, strcspn(drafts.output.data, "\n"));
  const char *problem = strstr(fk_bytes_text(&drafts.output), "FUZZKEEP: ");
  if (problem != NULL) {
    fk_fail(&rig->error, "%.*s", (int)strcspn(problem, "\n") - 10, problem + 10);
  }
  for (size_t i = 0; i < count; i++) {
    FK_AUTO char *path = fk_format("%s/%zu.in", rig->folder, trials[i]->number);
    if (trials[i]->grade == FK_UNTRIED) {
      fk_grade_trial(rig, given, complaint, trials[i]);
    }
    fk_remove(path);
  }
}

void fk_rig_run(fk_rig *rig, fk_trial *const *trials, size_t count, unsigned search_ms,
                bool thorough) {
  if (thorough && rig->costly.count > 0) { /* another draft may have been to blame */
    fk_strings_free(&rig->costly);
    pack_samples(rig);
  }
  for (;;) {
    size_t costly = rig->costly.count;
    run_trials(rig, trials, count, search_ms, thorough);
    if (rig->costly.count == costly) {
      return;
    }
    pack_samples(rig);
  }
}
