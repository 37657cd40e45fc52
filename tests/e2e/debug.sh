# shellcheck shell=bash
# `fuzzkeep debug`, and shell completion.

# debugger <commands> <argument>...: runs `fuzzkeep debug`, and types the commands.
debugger() {
  fuzzkeep debug "${@:2}" <<<"$1"
  expect_status 0
}

failing_project() {
  single 'if (STARTS("read")) sink = peek(data, size);
    if (STARTS("loop")) for (;;) sink = 7;
    if (STARTS("leak")) for (int i = 0; i < 9; i++) kept = malloc(77);
#ifndef FUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION
    if (STARTS("plain") && getenv("A") && access("marker", F_OK) == 0) abort();
#endif' 'ENVIRONMENT "A=b c" WORKING_DIRECTORY ../folder TIMEOUT 500ms COMPILE_OPTIONS -g' \
    '__attribute__((noinline)) static int peek(const uint8_t *bytes, size_t index) {
  return bytes[index];
}'
  put folder/marker ''
  local name
  for name in read loop leak plain fine; do put "corpus/t/crash-$name's" "$name"; done
}

test_gdb_stops_at_the_failing_line_in_the_build_that_shows_it() {
  failing_project
  cases -R crash-read
  local command
  command=$(sed -n 's/^  debug: //p' "$OUT")
  ok bash -c "$command" <<<'frame'
  expect_output '\(gdb\) #[0-9]+ .*peek .* return bytes\[index\]'
  debugger $'frame\ninfo inferiors' "t/crash-plain's"
  expect_output "\\(gdb\\) #[0-9]+ .*LLVMFuzzerTestOneInput .*abort\\(\\).* $PWD/$BUILD/t_fuzz_harness"
  debugger frame "t/crash-loop's"
  expect_output '\(gdb\) #0 .* for \(;;\)'
  debugger frame "t/crash-leak's"
  expect_output '\(gdb\) #0 .* malloc\(77\)'
  debugger frame "t/crash-fine's"
  expect_output 'passes now.*\(gdb\) #0 +LLVMFuzzerTestOneInput'

  for command in t t/nothing t/@batch other/seed; do
    fuzzkeep debug "$command"
    expect_status 2
  done
  fuzzkeep debug t/@empty --debugger ./nothing
  expect_status 3
  expect_output 'install the package gdb or lldb'
}

test_a_finding_prints_the_command_and_it_works_without_clang() {
  single 'if (STARTS("bad")) abort();' 'COMPILE_OPTIONS -g'
  put found bad
  fuzzkeep import t found
  local command
  command=$(sed -n 's/^  debug:  //p' "$OUT")
  configure -DFUZZKEEP_CLANG=/nonexistent
  ok bash -c "$command" </dev/null
  expect_output 'Only the normal build.*SIGABRT.*LLVMFuzzerTestOneInput'
}

test_lldb_stops_at_the_failing_line() {
  failing_project
  debugger 'frame info' "t/crash-read's" --debugger lldb
  expect_output 'frame info frame #[0-9]+: .*peek.* at t.c:'
  debugger 'frame info' "t/crash-plain's" --debugger lldb
  expect_output 'frame info frame #[1-9]: .*LLVMFuzzerTestOneInput.* at t.c:'
  debugger 'frame info' "t/crash-leak's" --debugger lldb
  expect_output 'frame info frame #0: .*LLVMFuzzerTestOneInput.* at t.c:'
}

# expect_completions <words> <completions>: in bash.
expect_completions() {
  # shellcheck disable=SC2016 # for that shell
  ok bash -c 'eval "$("$1" complete bash)"; COMP_WORDS=("$@") COMP_CWORD=$(($# - 1)); _fuzzkeep; echo "${COMPREPLY[*]}"' \
    bash "${@:1:$#-1}"
  expect_equal "$(cat "$OUT")" "${*: -1}"
}

test_shells_complete_verbs_options_targets_and_cases() {
  project <<<'add_fuzz_target(text SOURCES t.c)
add_fuzz_target(tree SOURCES t.c)'
  harness t.c ''
  put 'corpus/tree/a (b)' x
  configure
  local program=$BUILD/bin/fuzzkeep
  expect_completions "$program" d 'debug doctor'
  expect_completions "$program" run --sa '--sanitizers --sarif'
  expect_completions "$program" run --time 1s text t 'text tree'
  expect_completions "$program" run --json '' ''
  expect_completions "$program" run --sanitizers address,m "address\,memory"
  expect_completions "$program" import text '' ''
  expect_completions "$program" debug tr 'tree/a\ \(b\)'
  expect_completions "$FK_PROGRAM" -B "$BUILD" explain te text
  expect_completions "$FK_PROGRAM" explain --build = "$BUILD" te text
  expect_completions "$FK_PROGRAM" explain te ''
  HOME=$SCRATCH ok fish -c "$program complete fish | source; complete -C '$program explain tr'"
  expect_output '^tree$'
  # shellcheck disable=SC2016 # for that shell
  ok zsh -fc 'compdef() { :; }; compadd() { print -l ${(P)2}; }; eval "$($1 complete zsh)"; words=($1 explain tr) CURRENT=3; _fuzzkeep' zsh "$program"
  expect_output '^tree$'
}
