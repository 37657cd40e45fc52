# shellcheck shell=bash
# Typed properties and the fuzzkeep program.

# property <body> [code after it]: the source of the target `t`.
property() {
  {
    printf '#include <%s.h>\n' fuzzkeep/fuzzkeep stdlib string
    printf 'FK_PROPERTY(p, t) {\n%s\n}\n%s\n' "$1" "${2:-}"
  } >t.c
}

property_project() {
  project <<<'add_fuzz_target(t SOURCES t.c)'
  property "$@"
  configure
  build
}

record_of() {
  echo "corpus/t/.fuzzkeep/${1##*/}.json"
}

corpus_state() {
  find corpus -type f -exec sha1sum {} + | sort
}

# saved <name> <printf %b input> <JSON values>
saved() {
  put "corpus/t/$1" "$2"
  echo "{\"format\": 1, \"kind\": \"assertion\", \"encoding\": 1, \"values\": [$3]}" >"$(record_of "$1")"
}

test_a_finding_has_values_goes_stale_and_migrates() {
  local x='int64_t x = fk_int(t, "x", 0, UINT32_MAX);' word='const char *word = fk_string(t, "word", 32);'
  local check='FK_CHECK(t, x != 0x5eed1234 || strncmp(word, "sesame", 6) != 0);'
  property_project "$x $word fk_int(t, \"noise\", -1000, 1000); $check"
  fuzz --seed 1 --time 10m
  expect_verdict FAIL
  expect_output ' x = 1592594996 word = "sesame" noise = 0 '
  expect_regressions 1
  local old new
  old=$(regressions)
  cp "$old" old-input
  expect_json '.encoding == 1 and .values == ["x = 1592594996", "word = \"sesame\"", "noise = 0"]' "$(record_of "$old")"

  property "fk_bool(t, \"first\"); fk_int(t, \"noise\", -5, 5); $word $x $check"
  fuzz --time 100x
  expect_verdict FAIL
  expect_json '[.targets[0].findings[].kind] == ["stale"]'
  expect_output 'fuzzkeep migrate t'
  fuzzkeep show "t/${old##*/}"
  expect_output 'recorded: +x = 1592594996 .* values: +first = false .* now: +stale: '

  local before
  before=$(corpus_state)
  fuzzkeep migrate --dry-run
  expect_status 0
  expect_output 'would become crash-.*, which fails .* 1 to migrate'
  expect_equal "$(corpus_state)" "$before"
  fuzzkeep migrate
  expect_status 0
  expect_regressions 1
  new=$(regressions)
  refute test -e "$(record_of "$old")"
  expect_json '.kind == "assertion" and .values == ["first = false", "noise = 0", "word = \"sesame\"", "x = 1592594996"]' "$(record_of "$new")"
  expect_json ".retired | .reason == \"migrated\" and .replacement == \"${new##*/}\" and .input_hex == \"$(od -An -v -tx1 old-input | tr -d ' \n')\"" \
    "corpus/t/.fuzzkeep/retired/${old##*/}.json"
  cases -L fuzz-regression
  expect_case "t/${new##*/}" Failed
  expect_output 'ERROR: assertion: x != 0x5eed1234'

  # The states in which a kill can leave the corpus, from the last step back to the first.
  local after step retired=corpus/t/.fuzzkeep/retired/${old##*/}.json
  after=$(corpus_state)
  jq 'del(.retired)' "$retired" >old-record
  for step in 1 2 3 4; do
    cp old-input "$old"
    ((step < 2)) || cp old-record "$(record_of "$old")"
    ((step < 3)) || rm "$retired"
    ((step < 4)) || rm "$(record_of "$new")"
    fuzzkeep migrate
    expect_status 0
    expect_equal "$(corpus_state)" "$after"
  done
}

test_migrate_keeps_apart_what_collides_and_leaves_what_does_not_fit() {
  property_project 'int64_t b = fk_int(t, "b", 0, 9); fk_int(t, "a", 0, 9); FK_ASSUME(t, b != 7);'
  mkdir -p corpus/t/.fuzzkeep
  saved "crash-$(printf '\1\2' | sha1sum | cut -c-40)" '\01\02' '"a = 1", "b = 2"'
  saved "crash-$(printf '\2\1' | sha1sum | cut -c-40)" '\02\01' '"a = 2", "b = 1"'
  saved crash-current '\03\03' '"a = 3", "b = 3"'
  saved crash-high '\0143\01' '"a = 99", "b = 1"'
  saved crash-gone '\01\01\01' '"a = 1", "b = 1", "c = 1"'
  saved crash-rejected '\01\07' '"a = 1", "b = 7"'
  saved crash-cut '\01\04' '"a = 1"], "values_cut": true, "frames": ['
  put corpus/t/crash-untyped '\01\05'
  echo '{"format": 1, "kind": "assertion"}' >"$(record_of crash-untyped)"
  local left
  left=$(corpus_state | grep -E 'crash-(high|gone|rejected|cut|untyped|current)')
  fuzzkeep migrate t
  expect_status 3
  expect_output "crash-high is left as it is: .* the draw 'a', .* not 99"
  expect_output 'crash-gone is left as it is: .* does not draw: c = 1'
  expect_output 'crash-rejected is left as it is: .* FK_ASSUME\(b != 7\)'
  expect_output '2 migrated, 1 up to date, 5 left'
  expect_output 'crash-cut is left as it is: its record holds only some'
  expect_output 'crash-untyped is left as it is: its record holds none'
  expect_output 'is now crash-[0-9a-f]+, which passes'
  expect_equal "$(corpus_state | grep -E 'crash-(high|gone|rejected|cut|untyped|current)')" "$left"
  expect_equal "$(jq -c 'select(.migrated_from).values' corpus/t/.fuzzkeep/*.json | sort | xargs)" \
    '[b = 1,a = 2] [b = 2,a = 1]'
  cases -L fuzz-regression -E 'high|gone|rejected|cut|untyped'
  expect_status 0
}

test_code_seeds_start_the_fuzzer_and_random_failures_import() {
  # No search gets past the hash without the seed, and the seed itself passes.
  local gate='uint64_t key = fk_uint(t, "key", 0, UINT64_MAX);
    const char *text = fk_string(t, "text", 8);
    volatile uint64_t hash = key * 0x9e3779b97f4a7c15u;
    if (hash != 0x123456789abcdefu * 0x9e3779b97f4a7c15u) return;'
  local seed='FK_SEED(p, opens, s) { fk_seed_uint(s, "key", 0x123456789abcdef); fk_seed_string(s, "text", "ok"); }'
  property_project "$gate FK_CHECK(t, text[0] != '!');" "$seed"
  fuzz --seed 1 --time 2000000x
  expect_verdict FAIL
  expect_output 'key = 81985529216486895 text = "!" '

  rm -r corpus
  property "$gate FK_CHECK(t, text[strlen(text) + 1] + key != 0);" "$seed"
  fuzz --time 100x
  expect_verdict FAIL
  expect_output 'the seed @code/opens fails under sanitizers'
  expect_json '.kind == "heap-buffer-overflow" and .values[1] == "text = \"\""' "$(record_of "$(regressions)")"

  rm -r corpus
  property 'FK_ASSUME(t, fk_int(t, "x", 0, 9) > 9);'
  fuzz --time 2000x
  expect_verdict INCONCLUSIVE
  expect_output 'rejected every input'

  property 'FK_CHECK(t, fk_int(t, "x", 1, 1000000) % 7 != 0);' "$seed"
  fuzz --time 100x
  expect_verdict FAIL
  expect_output "the seed 'opens' has no value for the draw 'x'"
  expect_regressions 0

  FUZZ_SEED=7 cases -R @random
  run bash -c "$(sed -n 's/^keep: //p' "$OUT")"
  expect_verdict FAIL
  expect_json '.values == ["x = 7"]' "$(record_of "$(regressions)")"
}

test_a_new_draw_in_a_list_item_does_not_take_the_recorded_value() {
  local list='size_t n; int64_t *xs = fk_list(t, "xs", 0, 5, &n, sizeof *xs, item, NULL);'
  local check='FK_CHECK(t, n == 0 || xs[0] != 4);' x='*(int64_t *)out = fk_int(t, "x", 0, 9);'
  local item='void item(fk_test *t, void *out, void *context)'
  property_project "$item; $list $check" "$item { $x }"
  put input '\01\04'
  fuzzkeep import t input
  expect_output ' xs = \[4\] '
  expect_json '.signature | endswith(" in p_property")' "$(record_of "$(regressions)")"
  property "$item; $list $check" "$item { fk_int(t, \"y\", 0, 9); $x }"
  fuzzkeep migrate
  expect_status 0
  expect_json '.values == ["xs = [{y = 0, x = 4}]"]' "$(record_of "$(regressions)")"
}

test_builds_that_draw_in_another_order_are_named() {
  # What f(fk_int(...), fk_int(...)) does under gcc and clang, for any pair of compilers.
  local a='int64_t a = fk_int(t, "a", 0, 9);' b='int64_t b = fk_int(t, "b", 0, 9);'
  local check='FK_CHECK(t, a != 3 || b != 5);' before
  property_project "#ifdef FUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION
    $a $b
    #else
    $b $a
    #endif
    $check"
  put input '\03\05'
  fuzzkeep import t input
  expect_output 'normal build draws b = 3 where the instrumented one draws a = 3'
  before=$(corpus_state)
  fuzzkeep migrate
  expect_status 3
  expect_output 'left as it is: the normal build draws b = 3 .* a statement of its own'
  expect_equal "$(corpus_state)" "$before"
  property "$b $a $check"
  fuzzkeep migrate
  expect_status 0
  expect_json '.values == ["b = 5", "a = 3"]' "$(record_of "$(regressions)")"
}

test_a_summary_has_the_message_of_a_check() {
  property_project 'int x = (int)fk_int(t, "x", 0, 1000000); FK_CHECK_MSG(t, x < 100, "got %d", x);'
  put input '\01'
  fuzzkeep import t input
  expect_output 'FAIL t: assertion: x < 100: got 100 .*\(8 bytes\) '
  expect_json '.signature | contains("got") | not' "$(record_of "$(regressions)")"
}
