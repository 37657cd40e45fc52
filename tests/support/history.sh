# shellcheck shell=bash
# A small library in a git repository, for suites about unfixed bugs.

# commit <message>
commit() {
  [[ -d .git ]] || { git init -q -b main . && printf 'build\nreport.*\n' >.git/info/exclude; }
  git add -A && git -c user.name=t -c user.email=t@example.invalid commit -q --allow-empty -m "$1"
}

# scanner <statement...>: scan.c, whose function scan() has these lines.
scanner() {
  {
    printf '#include <%s.h>\n' assert stdlib string
    printf 'volatile int seen;\nvoid scan(const char *d, size_t n) {\n'
    printf '  %s\n' "$@"
    printf '}\n'
  } >scan.c
}

# scanner_project: the target t, which passes its input to that function.
scanner_project() {
  harness t.c 'scan((const char *)data, size);' 'void scan(const char *, size_t);'
  project <<<"add_library(scan scan.c)
add_fuzz_target(t SOURCES t.c LIBRARIES scan)"
}

# found <input>: saves it as a regression, and sets $test to its case.
found() {
  put "$SCRATCH/input" "$1"
  fuzzkeep import t "$SCRATCH/input" --minimize-time 0
  expect_verdict FAIL
  test=t/$(basename "$(find corpus/t -maxdepth 1 -name "*-$(sha1sum <"$SCRATCH/input" | cut -c-40)")")
  expect test -f "corpus/$test"
}
