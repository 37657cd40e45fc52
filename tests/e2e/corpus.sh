# shellcheck shell=bash
# Coverage, and what goes into a corpus and out of it.

# A library with a branch for each of a, b and c, a bug behind !, and a file that nothing calls.
letters() {
  project <<'EOF'
add_library(letters STATIC letters.c unused.c table.c)
add_fuzz_target(t SOURCES t.c LIBRARIES letters)
EOF
  cat >letters.c <<'EOF'
#include <stdlib.h>
int letters(const unsigned char *text, unsigned long size) {
  int sum = 0; /* <script>alert(1)</script> */
  for (unsigned long i = 0; i < size; i++) {
    if (text[i] == 'a')
      sum += 1;
    else if (text[i] == 'b')
      sum += 2;
    else if (text[i] == 'c')
      sum += 3;
    else if (text[i] == '!')
      abort();
    else if (text[i] == '?')
      sum += text[size];
  }
  return sum;
}
EOF
  put unused.c 'int small(void) { return 1; }\nint large(int n) {\n  n++;\n  n++;\n  return n;\n}\n'
  put table.c 'const int table[2] = {1, 2};\n'
  harness t.c 'sink = letters(data, size);' 'int letters(const unsigned char *, unsigned long);'
  configure
}

# covered_lines: what the last `coverage` found, without the counts.
covered_lines() {
  sed -nE 's/^(DA:[0-9]+|BRDA:[0-9,]+),[1-9][0-9]*$/\1/p' build/_fuzzkeep/coverage.lcov | xargs
}

corpus_contents() {
  find corpus/t -type f ! -path '*/.*' -exec sh -c 'for f; do cat "$f"; echo; done' sh {} + | sort | xargs
}

test_coverage_reports_the_corpus_and_survives_a_crash() {
  letters
  put corpus/t/one a
  put build/_fuzzkeep/cache/t/generated b
  fuzzkeep coverage --min-coverage 30%
  expect_verdict PASS
  expect_output '0.0% 0/6 .* unused.c'
  expect_output 'never reached: large unused.c:2 \(5 lines\) never reached: small'
  expect grep -qx DA:6,1 build/_fuzzkeep/coverage.lcov
  expect grep -qx DA:8,0 build/_fuzzkeep/coverage.lcov
  expect grep -rq '&lt;script&gt;' build/_fuzzkeep/coverage-report
  refute grep -rq '<script>alert' build/_fuzzkeep/coverage-report

  fuzzkeep coverage --min-coverage 90
  expect_verdict FAIL
  expect_output 'below the minimum of 90%'
  fuzzkeep coverage --min-coverage most
  expect_status 2

  put corpus/t/crashes 'c!'
  fuzzkeep coverage --with-cache --exclude 'unused\.c' --lcov out.lcov --html html
  expect_verdict FAIL
  expect_output 'corpus/t/crashes fails'
  refute_output unused.c
  expect_equal "$(sed -n '/letters.c/,/end_of/p' out.lcov | grep -E '^DA:(6|8|10),' | xargs)" \
    'DA:6,1 DA:8,1 DA:10,0'
  expect test -f html/index.html
  expect_equal "$(find . -name '*.profraw' -o -name '*.sancov')" ''
}

test_promote_and_prune_keep_coverage_and_what_people_added() {
  letters
  put corpus/t/mine a
  local text cache=build/_fuzzkeep/cache/t
  for text in a aa b c bc bbbccc 'x!' 'x?' x; do put "$cache/$text" "$text"; done
  fuzzkeep promote --dry-run
  expect_status 0
  expect_equal "$(corpus_contents)" a
  fuzzkeep promote
  expect_status 0
  expect_output 'x\? fails \(heap-buffer-overflow\)'
  expect_equal "$(corpus_contents)" 'a bc x'
  fuzzkeep promote
  expect_output '0 of 9 cached inputs add coverage'

  # Now a person's seed covers b and c, and two regressions add nothing.
  put corpus/t/more abc
  put corpus/t/promoted-by-hand a
  for text in aa bb; do
    put "corpus/t/crash-$text" "$text"
    put "corpus/t/.fuzzkeep/crash-$text.json" '{"format": 1, "kind": "abort", "signature": "one"}'
  done
  fuzzkeep coverage
  local before
  before=$(covered_lines)
  fuzzkeep prune --dry-run --cache-files 0
  expect_equal "$(corpus_contents) $(find $cache -type f | wc -l)" 'a a aa abc bb bc x 9'
  fuzzkeep prune --cache-files 3
  expect_status 0
  expect_output 'crash-bb: different branches'
  expect_equal "$(corpus_contents)" 'a a aa abc bb x'
  expect_equal "$(cd $cache && echo *)" 'a b x! x?'
  fuzzkeep coverage
  expect_equal "$(covered_lines)" "$before"
}

test_import_takes_folders_archives_afl_output_and_go_files() {
  single 'assert(!STARTS("boom"));'
  put seeds/a one
  put seeds/deep/a two
  put seeds/deep/again one
  put seeds/.hidden no
  put zipped/z three
  ok cmake -E tar cf seeds.zip --format=zip zipped seeds
  put afl/default/fuzzer_stats 'start_time : 1'
  put afl/default/queue/id:000000,orig:a four
  put afl/default/queue/.state/redundant no
  put afl/default/crashes/README.txt no
  put afl/default/crashes/id:000000,sig:06 fixed
  put go/5f1 'go test fuzz v1\r\n[]byte("f\\x69ve")\r\n'
  fuzzkeep import t seeds seeds.zip afl go --dry-run
  expect_verdict PASS
  refute test -e corpus
  fuzzkeep import t seeds seeds.zip afl go
  expect_verdict PASS
  expect_output '5 new seeds, 1 new regressions, 4 duplicates'
  expect_equal "$(corpus_contents)" 'five fixed four one three two'
  expect_equal "$(cat "$(regressions)")" fixed

  put go/bad 'go test fuzz v1\nstring("boom and more")\n'
  fuzzkeep import t go
  expect_verdict FAIL
  expect_equal "$(corpus_contents)" 'boom five fixed four one three two'
  expect_equal "$(find build/_fuzzkeep/runs -name .import)" ''
}

test_import_refuses_what_is_over_a_limit_and_takes_nothing() {
  single ''
  put good fine
  put "deep/$(printf 'd/%.0s' {1..17})a" x
  mkdir empty linked inner pipes
  mkfifo pipes/fifo
  ln -s ../good linked/link
  truncate -s 65M large
  ok cmake -E tar cf large.zip --format=zip large
  ok cmake -E tar cf link.zip --format=zip linked
  put XXXgood climbs
  ok cmake -E tar cf climbing.zip --format=zip XXXgood
  sed -i 's|XXXgood|../good|g' climbing.zip
  put damaged.zip 'PK and no more'
  put go-broken 'go test fuzz v1\nstring("open)\n'
  put go-pasted 'go\xc2\xa0test fuzz v1\nstring("a")\n'
  put go-typed 'go test fuzz v1\nint(3)\n'
  local path cause
  while read -r path cause; do
    fuzzkeep import t good "$path" </dev/null
    expect_status 2
    expect_output "$cause"
    refute test -e corpus
  done <<'EOF'
deep nested deeper than the limit of 16
empty holds no input
pipes not a regular file
large limit of 64 MiB
large.zip limit of 64 MiB
link.zip is a link
climbing.zip would be unpacked outside
damaged.zip damaged
go-broken go-broken:2:
go-pasted expected the line
go-typed one string or \[\]byte
EOF
  fuzzkeep import t --raw damaged.zip go-typed
  expect_verdict PASS
  expect cmp go-typed corpus/t/go-typed
}

test_import_gives_a_property_the_values_of_a_go_file() {
  project <<<'add_fuzz_target(t SOURCES t.c)'
  cat >t.c <<'EOF'
#include <fuzzkeep/fuzzkeep.h>
FK_PROPERTY(p, t) {
  fk_int(t, "level", -9, 9);
  fk_string(t, "text", 8);
  fk_bool(t, "flag");
  fk_any_double(t, "ratio");
}
EOF
  configure
  put values 'go test fuzz v1\nint(-7)\nstring("h\\ti")\nbool(true)\nfloat64(+Inf)\n'
  fuzzkeep import t --regression values
  expect_verdict PASS
  expect_json '.values == ["level = -7", "text = \"h\\x09i\"", "flag = true", "ratio = inf"]' \
    corpus/t/.fuzzkeep/crash-*.json
  put wrong 'go test fuzz v1\nint(70)\n'
  fuzzkeep import t wrong
  expect_status 2
  expect_output 'wrong: .*level'
}

test_prune_keeps_seeds_that_another_target_reaches_by_name_or_link() {
  local seed seeds
  seed=corpus/t/promoted-$(printf x | sha1sum | cut -c1-40)
  put "$seed" x
  ln -s corpus/t linked
  harness t.c ''
  for seeds in "$seed" linked; do
    project <<<"add_fuzz_target(t SOURCES t.c)
      add_fuzz_target(u SOURCES t.c SEEDS $seeds)"
    configure
    fuzzkeep prune t
    expect_status 0
    expect test -f "$seed"
  done
}

# many <folder> <text>...: 600 inputs that take the same branches, and one for each text.
many() {
  local text
  mkdir -p "$1"
  for text in {100..699} "${@:2}"; do printf %s "$text" >"$1/$text"; done
}

test_many_inputs_are_screened_and_none_that_matters_is_lost() {
  letters
  local cache=build/_fuzzkeep/cache/t jobs
  for jobs in 1 3; do
    rm -rf corpus $cache
    many $cache 1111a 1111b 11111b 'c?' '1c?' 11111c '1111!'
    fuzzkeep promote --jobs $jobs
    expect_status 0
    expect_equal "$(corpus_contents)" '11111c 1111a 1111b'
    fuzzkeep prune --jobs $jobs --cache-files 0
    expect_output 'removed 0 of 3 promoted seeds and 604 of 607'
    expect_equal "$(cd $cache && echo *)" '1111! 1c? c?'
  done
}

test_screening_is_not_misled_by_state_or_by_a_shared_file() {
  # A branch that any input takes after another, but only a long one alone.
  single 'static int calls; for (size_t i = 0; i < 1 + size / 6; i++) if (calls++ > 0) sink = 1;
    for (size_t i = 0; i < size; i++) sink += 2;'
  many build/_fuzzkeep/cache/t longest
  fuzzkeep promote --jobs 2
  expect_equal "$(corpus_contents)" longest

  rm -r corpus
  harness t.c 'char back[8] = ""; FILE *file = fopen("same", "w"); fwrite(data, 1, size, file); fclose(file);
    usleep(100); file = fopen("same", "r"); sink = (int)fread(back, 1, 7, file); fclose(file);
    assert(memcmp(back, data, size) == 0);'
  fuzzkeep prune --jobs 2 --cache-files 0
  expect_output ' 601 of 601 cached'
}

test_a_seed_is_run_alone_before_it_is_added_or_removed() {
  single 'static int calls; char *volatile block = malloc(4); int first = !calls++;
    block[3 + (first & (size == 5))] = 0; free(block);
    for (int i = 0; i < 2; i++) { if (first && size == 4) sink = 1; first = 0; }
    bad = size == 6; if (size == 6) sink = 2; if (size == 7) sink = 3;' '' \
    'static int bad; __attribute__((destructor)) static void end(void) { if (bad) abort(); }'
  many seeds four fails
  local hash file
  mkdir -p corpus/t
  sha1sum seeds/* | while read -r hash file; do mv "$file" "corpus/t/promoted-$hash"; done
  fuzzkeep prune --jobs 2
  expect_equal "$(corpus_contents | sed 's/^100 //')" 'fails four'

  put build/_fuzzkeep/cache/t/a 'atexit'
  put build/_fuzzkeep/cache/t/b 'tidy up'
  fuzzkeep promote
  expect_equal "$(corpus_contents | sed 's/^100 //')" 'fails four tidy up'
}
