# shellcheck shell=bash
# Follows docs/tutorial.md as a reader does, so that the page cannot go stale.
#
# A `console` block holds commands, after "$ ", and lines that each must print; "..." is any text.
# Any other fenced block is a file, which the line before it names last, as "`name`:". The block is
# appended if that line says "to the end of". Indented blocks are not run.
# shellcheck source=tests/support/loop.sh
source "$FK_ROOT/tests/support/loop.sh"

# expect_shown <line of the page>: some whole line of the output matches it.
expect_shown() {
  local pattern
  # shellcheck disable=SC2016 # the dollar is a character to escape
  pattern=$(sed -E 's/[][\\.*^$+?(){}|]/\\&/g; s/(\\\.){3}/.*/g' <<<"$1")
  grep -aqxE -- "$pattern" "$OUT" || fail "the page shows a line that was not printed: $1"
}

# follow_command <command> [line that it prints...]: it fails if, and only if, the page shows so.
follow_command() {
  local command=$1 line
  shift
  if [[ $command == 'cmake -S '* ]]; then
    command+=" ${FK_PROGRAM:+-DFUZZKEEP_PROGRAM=${FK_PROGRAM@Q}}"
    command+=" ${FK_CLANG:+-DFUZZKEEP_CLANG=${FK_CLANG@Q}}"
  fi
  run eval "$command" </dev/null
  if [[ $* =~ 'VERDICT: FAIL'|'***Failed' ]]; then
    expect_failure
  else
    expect_status 0
  fi
  refute_output 'warning:|CMake (Warning|Deprecation)'
  for line in "$@"; do
    expect_shown "$line"
  done
}

# follow_console <line...>
follow_console() {
  local line step=()
  for line in "$@" '$ '; do
    if [[ $line == '$ '* ]]; then
      ((${#step[@]} == 0)) || follow_command "${step[@]}"
      step=()
    fi
    step+=("${line#'$ '}")
  done
}

# follow_file <the line before the block> <line...>
follow_file() {
  # shellcheck disable=SC2016 # the backquotes are Markdown's
  local intro=$1 named='`([^`]+)`:$'
  shift
  [[ $intro =~ $named ]] || fail "no file is named in: $intro"
  local file=${BASH_REMATCH[1]}
  [[ $intro == *'to the end of'* ]] || : >"$file"
  printf '%s\n' "${@//<fuzzkeep>/"\"$SCRATCH/fuzzkeep\""}" >>"$file"
}

follow_page() {
  local lines line intro='' language='' block=()
  mapfile -t lines <"$1"
  for line in "${lines[@]}"; do
    if [[ -z $language && $line == '```'* ]]; then
      language=${line:3} block=()
    elif [[ -z $language ]]; then
      intro=${line:-$intro}
    elif [[ $line != '```' ]]; then
      block+=("$line")
    elif [[ $language == console ]]; then
      follow_console "${block[@]}"
      language=''
    else
      follow_file "$intro" "${block[@]}"
      language=''
    fi
  done
}

test_the_tutorial_goes_from_no_harness_to_a_committed_regression() {
  export GIT_CONFIG_GLOBAL=/dev/null GIT_CONFIG_NOSYSTEM=1
  export GIT_{AUTHOR,COMMITTER}_NAME=Reader GIT_{AUTHOR,COMMITTER}_EMAIL=reader@example.invalid
  copy_checkout "$SCRATCH/fuzzkeep"
  ok git -C "$SCRATCH/fuzzkeep" init -b main
  ok git -C "$SCRATCH/fuzzkeep" add -A
  ok git -C "$SCRATCH/fuzzkeep" commit -m FuzzKeep

  follow_page "$FK_ROOT/docs/tutorial.md"
  expect_equal "$(git status --porcelain)" ''
  expect_regressions 1 unescape

  # The page's last claim: ctest fails if the bug comes back.
  ok git restore --source=HEAD~ unescape.c
  ok cmake --build "$BUILD"
  cases
  expect_case "unescape/$(basename "$(regressions unescape)")" Failed
}
