#include "cli/cli.h"
#include "output/console.h"
#include "workflows/session/build.h"

#include <string.h>

static const char fuzzer_source[] = "int LLVMFuzzerTestOneInput(const unsigned char *data, "
                                    "unsigned long size) { return 0; }\n";

enum {
  SHOWN_OUTPUT = 1500
};

static bool report(bool well, const char *what, const char *text) {
  fk_say("%-8s%-12s%s", well ? "ok" : "BROKEN", what, text);
  return well;
}

static bool check_command(fk_command *command, const char *what, const char *success,
                          const char *remedy) {
  fk_error error;
  bool well = fk_command_run(command, &error);
  if (!well) {
    fk_say_quoted(&command->output, SHOWN_OUTPUT);
    fk_fail(&error, "%s; %s", error.text, remedy);
  }
  return report(well, what, well ? success : error.text);
}

/* Links and runs a real fuzzer, which is the only proof that the runtimes work here. */
static bool check_runtimes(const fk_session *session, const fk_instrumented *tools,
                           const char *major) {
  FK_AUTO char *source = fk_format("%s/fuzzer.c", session->run.folder);
  FK_AUTO char *fuzzer = fk_format("%s/fuzzer", session->run.folder);
  FK_AUTO char *remedy = fk_format("install the packages libclang-rt-%s-dev and g++", major);
  FK_BYTES(text);
  FK_COMMAND(link);
  FK_COMMAND(fuzz);
  fk_error error;
  fk_bytes_add_text(&text, fuzzer_source);
  if (!fk_write_file(source, &text, FK_SCRATCH, &error)) {
    return report(false, "build tree", error.text);
  }
  fk_command_add(&link, tools->clang, "-fsanitize=fuzzer,address,undefined", source, "-o", fuzzer,
                 NULL);
  fk_command_add(&fuzz, fuzzer, "-runs=10", NULL);
  fk_strings_add(&fuzz.environment, "ASAN_OPTIONS=detect_leaks=1");
  fuzz.directory = session->run.folder;
  bool well = check_command(&link, "runtimes", "libFuzzer, ASan and UBSan link", remedy) &&
              check_command(&fuzz, "sanitizers", "a small fuzzer runs and checks for leaks",
                            "they need ptrace, no limit on address space, and before clang 18 "
                            "vm.mmap_rnd_bits of at most 28");
  fk_remove(fuzzer);
  return well;
}

/* Nobody has to have a sanitizer that no target lists. */
static unsigned wanted_sanitizers(const fk_session *session) {
  unsigned wanted = session->settings.sanitizers;
  for (size_t i = 0; session->settings.sanitizers == 0 && i < session->project.targets.count; i++) {
    FK_TARGET(target);
    fk_project_load_target(&session->project, session->project.targets.items[i], &target,
                           FK_IGNORED);
    for (size_t k = 0; k < target.sanitizers.count; k++) {
      wanted |= 1U << fk_sanitizer_named(target.sanitizers.items[k]);
    }
  }
  return wanted;
}

static bool check_sanitizer(const fk_session *session, const fk_instrumented *tools,
                            const char *name, const char *major) {
  FK_AUTO char *source = fk_format("%s/fuzzer.c", session->run.folder);
  FK_AUTO char *fuzzer = fk_format("%s/fuzzer", session->run.folder);
  FK_AUTO char *flag = fk_format("-fsanitize=fuzzer,%s", name);
  FK_AUTO char *remedy = fk_format("install the package libclang-rt-%s-dev", major);
  FK_COMMAND(link);
  FK_COMMAND(fuzz);
  fk_command_add(&link, tools->clang, flag, source, "-o", fuzzer, NULL);
  fk_command_add(&fuzz, fuzzer, "-runs=10", NULL);
  fuzz.directory = session->run.folder;
  bool well = check_command(&link, name, "its runtime links", remedy) &&
              check_command(&fuzz, name, "a small fuzzer runs with it", FK_START_REMEDY);
  fk_remove(fuzzer);
  return well;
}

static bool check_other_sanitizers(const fk_session *session, const fk_instrumented *tools,
                                   const char *major) {
  unsigned wanted = wanted_sanitizers(session);
  bool well = true;
  for (size_t i = FK_MEMORY; i < FK_SANITIZERS; i++) {
    if ((wanted >> i & 1) != 0) {
      well = check_sanitizer(session, tools, fk_sanitizer_names[i], major) && well;
    } else {
      fk_say("%-8s%-12s%s", "unused", fk_sanitizer_names[i],
             "no target lists this sanitizer; --sanitizers checks it");
    }
  }
  FK_COMMAND(valgrind);
  fk_command_add(&valgrind, "valgrind", "--version", NULL);
  if ((wanted >> FK_MEMORY & 1) != 0) {
    bool found = fk_command_run(&valgrind, FK_IGNORED);
    fk_say("%-8s%-12s%s", found ? "ok" : "missing", "valgrind",
           found ? "it checks C++ and prebuilt libraries in place of MSan"
                 : "C++ and prebuilt libraries need it; install the package valgrind");
  }
  return well;
}

static bool check_symbolizer(const fk_instrumented *tools, const char *major) {
  FK_AUTO char *remedy = fk_format("install the package llvm-%s", major);
  FK_COMMAND(version);
  fk_command_add(&version, tools->symbolizer[0] != '\0' ? tools->symbolizer : "llvm-symbolizer",
                 "--version", NULL);
  return check_command(&version, "symbolizer", tools->symbolizer, remedy);
}

static bool examine(fk_session *session) {
  FK_AUTO char *manifest = fk_format("%s/tools", session->run.folder);
  FK_INSTRUMENTED(tools);
  fk_error error;
  bool afl = fk_equal(session->project.engine, fk_aflplusplus.flavor);
  bool well = fk_session_instrument(session, afl ? fk_aflplusplus.flavor : FK_ADDRESS_FLAVOR, "",
                                    manifest, &tools, &error);
  if (!well || tools.problem[0] != '\0') {
    well = report(false, "compiler", well ? tools.problem : error.text);
  } else {
    const char *version = tools.compiler + strcspn(tools.compiler, "0123456789");
    FK_AUTO char *major = fk_copy_n(version, strcspn(version, "."));
    FK_AUTO char *compiler = fk_format("%s, %s", tools.compiler, tools.clang);
    report(true, "compiler", compiler);
    well = check_runtimes(session, &tools, major);
    well = check_other_sanitizers(session, &tools, major) && well;
    well = check_symbolizer(&tools, major) && well;
  }
  return well;
}

static int run(const fk_invocation *invocation) {
  fk_session session;
  bool well = fk_session_begin(&session, NULL, &invocation->settings) && examine(&session);
  return fk_session_close(&session, well);
}

const fk_verb fk_verb_doctor = {.name = "doctor",
                                .position = 200,
                                .operands = "",
                                .summary = "Check the compiler, the runtimes and the symbolizer",
                                .example = "doctor",
                                .options = {fk_sanitizer_option},
                                .run = run};
