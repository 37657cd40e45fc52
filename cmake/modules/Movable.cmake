# For flavors whose harnesses leave the build tree, with their shared libraries in lib/ beside them.

# Unlike RUNPATH, the older RPATH also serves the libraries that a library needs.
set(movable_link -Wl,--disable-new-dtags)
# An engine on its own would read the counters of a library that dlclose() has unloaded.
set(movable_library_link -Wl,-z,nodelete)

function(_fuzzkeep_make_movable target)
  get_property(own TARGET ${target} PROPERTY BUILD_RPATH)
  set_property(TARGET ${target} PROPERTY BUILD_RPATH "$ORIGIN/lib" "$ORIGIN" ${own})
  set_target_properties(${target} PROPERTIES SKIP_BUILD_RPATH OFF BUILD_WITH_INSTALL_RPATH OFF)
  if(target IN_LIST harnesses) # for lib/harness/bundled.c
    _fuzzkeep_plugins(plugins ${target})
    target_link_options(${target} PRIVATE -Wl,--undefined=fk_bundle_start,--wrap=main)
    if(plugins)
      target_link_options(${target} PRIVATE -Wl,--wrap=dlopen)
    endif()
  endif()
endfunction()
