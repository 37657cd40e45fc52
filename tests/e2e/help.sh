# shellcheck shell=bash
# The program's help and version.

test_every_verb_has_help_whose_options_and_example_parse() {
  local file verb option value example
  for file in "$FK_ROOT"/tools/fuzzkeep/cli/verbs/*.c; do
    verb=$(basename "$file" .c)
    ok "$FK_PROGRAM" --help
    expect_output "^  $verb +[A-Z]"
    ok "$FK_PROGRAM" help "$verb"
    cp "$OUT" help
    expect grep -q "^Usage: fuzzkeep $verb " help
    # Arguments are parsed before --help is acted on.
    while read -r option value; do
      ok "$FK_PROGRAM" "$verb" "$option" ${value:+1} --help
      expect cmp -s "$OUT" help
    done < <(sed -nE 's/^  (--[a-z-]+)( [A-Z]+)?  .*/\1\2/p' help)
    example=$(sed -n '/^Example/,$s/^  fuzzkeep //p' help)
    expect_equal "${example%% *}" "$verb"
    ok xargs "$FK_PROGRAM" "$verb" --help <<<"${example#"$verb"}"
    run "$FK_PROGRAM" "$verb" --no-such-option
    expect_status 2
    expect_output "fuzzkeep $verb --help"
  done
}

test_the_version_is_the_projects() {
  ok "$FK_PROGRAM" --version
  expect_output '^fuzzkeep [0-9]+\.[0-9]+\.[0-9]+$'
  expect grep -qF "\"$(cut -d' ' -f2 "$OUT")\"" "$FK_ROOT/tools/fuzzkeep/version.h"
}

test_a_program_and_a_module_of_different_versions_say_so() {
  mkdir -p other/tools/fuzzkeep
  cp -r "$FK_ROOT"/{CMakeLists.txt,cmake,lib} other
  put other/tools/fuzzkeep/version.h '#define FK_VERSION "0.20.0"\n'
  FK_ROOT=$PWD/other project <<<'add_fuzz_target(t SOURCES t.c)'
  harness t.c ''
  configure
  fuzzkeep run
  expect_status 2
  expect_output "this program is FuzzKeep [0-9.]+, but the project's CMake module is 0\.20\.0; "

  # The module refuses a program that does not look.
  ok cmake "-DBUILD=$PWD/$BUILD" -DREADY=ready -P other/cmake/scripts/InstrumentedBuild.cmake
  expect grep -q "^problem this program is older than .* 0\.20\.0; " ready
}
