# shellcheck shell=bash
# `fuzzkeep run --base`, and SARIF.

commit() {
  git add -A && git reset -q -- build && git -c user.name=t -c user.email=t@example.invalid commit -qm change
}

two_libraries() {
  put a.h '#define LIMIT 3\n'
  put b.h '#define OTHER 3\n'
  put a.c '#include "a.h"\n#include <stdlib.h>\nint a(const char *data, size_t size) {\n  int sum = LIMIT;\n  return sum + (size > 0 && data[0]);\n}\n'
  put b.c '#include "b.h"\nint b(void) { return OTHER; }\n'
  harness ta.c 'sink = a(data, size);' 'int a(const void *, size_t);'
  harness tb.c 'sink = b() + (size > 2);' 'int b(void);'
  put corpus/tb/seed b
  put words.dict '"word"\n'
  put README.md 'Text\n'
  project <<<"add_library(a SHARED a.c)
set_target_properties(a PROPERTIES VERSION 1.2.3 SOVERSION 1)
add_library(b b.c)
add_fuzz_target(ta SOURCES ta.c LIBRARIES a DICTIONARY words.dict)
add_fuzz_target(tb SOURCES tb.c LIBRARIES b)
${1:-}"
  git init -q .
  commit
  CFLAGS=-fconserve-stack configure
}

# expect_affected <targets>: and then undoes the change.
expect_affected() {
  fuzz --base HEAD --time 4000x
  expect_verdict PASS
  expect_json "(.targets | map(.name) | join(\" \")) == \"$1\" and (.targets | length) + (.unaffected | length) == 2"
  git checkout -q . && git clean -qfd -e build
}

test_a_change_affects_the_targets_that_it_can_reach() {
  two_libraries
  expect_affected ''
  expect_output 'affects no target'
  refute test -e "$BUILD/_fuzzkeep/libfuzzer"
  echo more >>README.md && expect_affected 'ta tb'
  echo '/* */' >>a.c && expect_affected ta
  echo '/* */' >>b.h && expect_affected tb
  echo '/* */' >>tb.c && expect_affected tb
  put 'corpus/tb/new seed' x && expect_affected tb
  rm corpus/tb/seed && expect_affected tb
  echo '"more"' >>words.dict && expect_affected ta
  echo '# comment' >>CMakeLists.txt && expect_affected 'ta tb'
  put unknown.h '' && expect_affected 'ta tb'
  printf '#ifndef __clang__\n#include "a.h"\n#endif\n' >>b.c && commit
  echo '/* */' >>a.h && expect_affected 'ta tb'
  git checkout -q HEAD~ -- b.c
  echo 'if(CMAKE_C_COMPILER_ID STREQUAL GNU)
    target_link_libraries(b a)
  endif()' >>CMakeLists.txt && commit
  echo '/* */' >>a.c && expect_affected 'ta tb'
  git checkout -q HEAD~ -- CMakeLists.txt
  echo 'file(STRINGS b.h version)' >>CMakeLists.txt && commit
  echo '/* */' >>b.h && expect_affected 'ta tb'
}

test_the_source_of_a_generator_affects_what_it_generates() {
  mkdir docs && cd docs || return
  put generate.c '#include <stdio.h>\nint main(void) { return puts("int table = 1;") < 0; }\n'
  put template.h '\n' && put limit.txt 1
  two_libraries 'add_executable(generate generate.c)
add_custom_command(OUTPUT table.c COMMAND generate >table.c DEPENDS generate)
target_sources(a PRIVATE table.c)
configure_file(template.h include/copied.h COPYONLY)
target_compile_options(b PRIVATE -include include/copied.h)'
  echo '/* */' >>generate.c && expect_affected ta
  local file
  for file in template.h limit.txt; do
    echo '/* */' >>"$file" && expect_affected 'ta tb'
  done
}

test_changed_lines_are_reported_and_get_half_of_the_search() {
  two_libraries
  git branch -q start
  sed -i 's|^  return sum|  /* a comment */\n  if (size > 0 \&\& data[0] == 65)\n    sum++;\n  if (sum == 99)\n    sum--;\n&|' a.c
  commit
  put corpus/ta/near A && put corpus/ta/far B
  sed -i 's/    sum++;/    sum += 2;/' a.c
  fuzz --base start --time 20000x
  expect_verdict PASS
  expect_json "[.changed[] | [.file, .line, .reached]] == ([[6, true], [7, true], [8, true], [9, false]] | map([\"$PWD/a.c\"] + .))"
  expect_output '3 of 4 changed lines of code are reached.* not reached: a.c:9 '

  rm -r "$BUILD/_fuzzkeep/cache"
  commit
  sed -i 's/sum += 2/sum += 3/' a.c
  fuzz --base HEAD --time 20000x --jobs 1
  expect_json '[.changed[].line] == [7] and .targets[0].executions == 20000'
  expect_output 'ta: [0-9,]{5,} executions started from the [12] inputs? with changed lines'
}

test_a_finding_is_new_or_old_and_lands_on_its_line() {
  mkdir 'sub folder' && git init -q . && cd 'sub folder' || return
  single 'if (STARTS("old")) abort();
    /* here */'
  echo build >.gitignore
  commit
  sed -i 's|/\* here \*/|if (STARTS("new")) sink = data[size];|' t.c
  put corpus/t/one old && put corpus/t/two 'new [a](b)'
  fuzz --base HEAD --time 3000x --keep-going --sarif report.sarif
  expect_verdict FAIL
  expect_json '[.targets[0].findings[] | [.kind, .new]] | unique == [["abort", false], ["heap-buffer-overflow", true]]'
  expect_json '.changed | map(.reached) == [true]'
  expect_output 'old: t: abort .* fails on the base too.* new: t: heap-buffer-overflow'
  expect_json ".runs[0] | .invocations[0].executionSuccessful and (.results[] | select(.ruleId == \"heap-buffer-overflow\") |
    .locations[0].physicalLocation | .artifactLocation.uri == \"sub%20folder/t.c\" and .region.startLine == $(grep -n '"new"' t.c | cut -d: -f1))" report.sarif
  ok "$FK_ROOT/tests/support/check_sarif.py" report.sarif
  expect_equal "$(git worktree list | wc -l)" 1

  echo broken >>t.c
  fuzz --base HEAD --sarif report.sarif
  expect_verdict BLOCKED
  expect_json '.runs[0] | .results == [] and (.invocations[0].executionSuccessful | not)' report.sarif
  ok "$FK_ROOT/tests/support/check_sarif.py" report.sarif
}

test_an_unknown_revision_and_a_shallow_clone_are_refused() {
  single 'sink = size > 1;'
  fuzz --base HEAD
  expect_status 2
  expect_output 'needs a git repository'
  echo build >.gitignore
  git init -q . && commit
  fuzz --base nothing
  expect_status 2
  expect_output "'nothing' is no commit"
  expect_json '.verdict == "BLOCKED"'
  echo '/* */' >>t.c && commit
  git clone -q --depth 1 "file://$PWD" ../shallow
  cd ../shallow || return
  configure
  fuzz --base HEAD~
  expect_status 2
  expect_output 'shallow clone.* git fetch --unshallow'
}

test_the_base_is_built_without_the_working_tree_though_a_setting_links_to_it() {
  put inc/limit.h '#define LIMIT 0\n'
  ln -s "$PWD" ../link
  harness t.c 'if (size > 0) sink = data[size - 1 + LIMIT];' '#include "limit.h"'
  # shellcheck disable=SC2016 # for CMake
  project <<<'add_fuzz_target(t SOURCES t.c INCLUDE_DIRECTORIES ${INC})'
  git init -q . && commit
  configure "-DINC=$SCRATCH/link/inc"
  put inc/limit.h '#define LIMIT 1\n'
  fuzz --base HEAD --time 5000x
  expect_json '.targets[0].findings[0].new'
}
