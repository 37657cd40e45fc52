# shellcheck shell=bash disable=SC2119
# The installed package, made by CPack.
# shellcheck source=tests/support/loop.sh
source "$FK_ROOT/tests/support/loop.sh"

test_an_installed_prefix_and_its_package_run_the_loop_with_the_checkout_gone() {
  local checkout=$SCRATCH/checkout
  copy_checkout "$checkout"
  ok cmake -S "$checkout" -B "$checkout/build" -G Ninja -DBUILD_TESTING=OFF # the copy has no tests/
  ok cmake -S "$checkout" -B "$checkout/other" -G Ninja -DFUZZKEEP_BUILD_TESTS=OFF
  ok cmake --build "$checkout/build" --target package
  ok cmake --install "$checkout/build" --prefix "$SCRATCH/installed"
  mv "$SCRATCH/installed" "$SCRATCH/moved prefix"
  mkdir "$SCRATCH/unpacked"
  ok tar xzf "$checkout"/build/fuzzkeep-*.tar.gz -C "$SCRATCH/unpacked" --strip-components=1
  rm -rf "$checkout"

  local prefix
  for prefix in 'moved prefix' unpacked; do
    mkdir "$SCRATCH/user of $prefix" && cd "$SCRATCH/user of $prefix" || return
    magic_project 'find_package(FuzzKeep 0.1 REQUIRED)'
    FK_PROGRAM='' configure "-DCMAKE_PREFIX_PATH=$SCRATCH/$prefix"
    whole_loop
    expect_equal "$(find "$BUILD/_fuzzkeep" -maxdepth 1 -name 'program-*')" ''
    run "$SCRATCH/$prefix/bin/fuzzkeep" -B "$BUILD" run --time 5000x
    expect_verdict PASS
    expect test -f "$SCRATCH/$prefix/share/doc/fuzzkeep/recipes/FuzzKeepPresets.json"
  done
}
