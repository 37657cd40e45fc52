# A harness's plugins: the libraries of this tree that it does not link, and may open as it runs.
# The instrumented build makes them too, or the harness would load those of the normal build.
#
# A MODULE or SHARED library is a plugin:
# - if the harness names it in add_dependencies(), or as $<TARGET_FILE:...> in a definition or in
#   ENVIRONMENT;
# - if a library that the harness links names it so, also through custom targets; a SHARED one only
#   if the code loads libraries;
# - if the default build makes it, nothing links it, and the code loads libraries.
# The code loads libraries if the harness or one of its libraries links dl, or has a source that
# calls dlopen() or its like.

# Sets `out` to the targets that `target` names in add_dependencies(), or by a generator expression
# for their files.
function(_fuzzkeep_attached_to out target)
  get_property(attached TARGET ${target} PROPERTY MANUALLY_ADDED_DEPENDENCIES)
  foreach(key COMPILE_DEFINITIONS INTERFACE_COMPILE_DEFINITIONS COMPILE_OPTIONS
              INTERFACE_COMPILE_OPTIONS _FUZZKEEP_ENVIRONMENT)
    get_property(value TARGET ${target} PROPERTY ${key})
    string(REGEX MATCHALL "<TARGET_[A-Z_]*FILE[A-Z_]*:[^<>;]+" named "${value}")
    list(TRANSFORM named REPLACE "^<[A-Z_]+:" "")
    list(APPEND attached ${named})
  endforeach()
  set(${out} "${attached}" PARENT_SCOPE)
endfunction()

# Sets `out` to the targets that `harness` is attached to through libraries and custom targets.
# Another executable is a tool of the build, and what it needs is its own affair.
function(_fuzzkeep_attached out harness linked)
  set(pending ${linked})
  set(seen "")
  while(NOT "${pending}" STREQUAL "")
    list(POP_FRONT pending target)
    if(TARGET "${target}" AND NOT target IN_LIST seen)
      get_target_property(type ${target} TYPE)
      get_property(aliased TARGET ${target} PROPERTY ALIASED_TARGET)
      list(APPEND seen ${target})
      if(target STREQUAL harness OR NOT type STREQUAL "EXECUTABLE")
        _fuzzkeep_attached_to(more ${target})
        list(APPEND pending ${aliased} ${more})
      endif()
    endif()
  endwhile()
  set(${out} "${seen}" PARENT_SCOPE)
endfunction()

# Sets `out` to whether `targets`, which have `sources`, call a function that loads a library.
function(_fuzzkeep_loads_libraries out targets sources)
  set(loaders "dlm?open|lt_dlopenext|g_module_open|apr_dso_load|SDL_LoadObject")
  set(${out} TRUE PARENT_SCOPE)
  foreach(target IN LISTS targets)
    get_property(libraries TARGET ${target} PROPERTY LINK_LIBRARIES)
    if(libraries MATCHES "(^|;)(-l)?dl(;|$)") # the call may stand in a header
      return()
    endif()
  endforeach()
  foreach(source IN LISTS sources)
    if(EXISTS "${source}" AND NOT IS_DIRECTORY "${source}")
      file(READ "${source}" text)
      if(text MATCHES "(${loaders}) *[(]|QPluginLoader|QLibrary|boost/dll")
        return()
      endif()
    endif()
  endforeach()
  set(${out} FALSE PARENT_SCOPE)
endfunction()

# Sets `out` to whether the default build makes `target`.
function(_fuzzkeep_is_built_by_default out target)
  get_property(excluded TARGET ${target} PROPERTY EXCLUDE_FROM_ALL)
  get_property(folder TARGET ${target} PROPERTY SOURCE_DIR)
  while(folder AND NOT excluded)
    get_directory_property(excluded DIRECTORY "${folder}" EXCLUDE_FROM_ALL)
    get_directory_property(parent DIRECTORY "${folder}" PARENT_DIRECTORY)
    if(parent STREQUAL folder)
      break()
    endif()
    set(folder "${parent}")
  endwhile()
  set(${out} TRUE PARENT_SCOPE)
  if(excluded)
    set(${out} FALSE PARENT_SCOPE)
  endif()
endfunction()

# Sets `out` to the libraries that the default build makes and that nothing links.
function(_fuzzkeep_loose_libraries out libraries)
  _fuzzkeep_compiled_targets(targets locked)
  set(items "")
  foreach(target IN LISTS targets)
    get_property(more TARGET ${target} PROPERTY LINK_LIBRARIES)
    list(APPEND items ${more})
  endforeach()
  _fuzzkeep_linked(linked others ${items})
  set(loose "")
  foreach(library IN LISTS libraries)
    _fuzzkeep_is_built_by_default(built ${library})
    if(built AND NOT library IN_LIST linked)
      list(APPEND loose ${library})
    endif()
  endforeach()
  set(${out} "${loose}" PARENT_SCOPE)
endfunction()

# Sets `out` to the sources of `targets`, as absolute paths.
function(_fuzzkeep_sources_of out targets)
  set(paths "")
  foreach(target IN LISTS targets)
    get_property(folder TARGET ${target} PROPERTY SOURCE_DIR)
    get_property(sources TARGET ${target} PROPERTY SOURCES)
    foreach(source IN LISTS sources)
      _fuzzkeep_absolute(path "${source}" "${folder}")
      list(APPEND paths "${path}")
    endforeach()
  endforeach()
  set(${out} "${paths}" PARENT_SCOPE)
endfunction()

# Sets `out` to whether `library` has no code but what is in `sources`, as the shared form of a static
# library has.
function(_fuzzkeep_is_twin out library sources)
  _fuzzkeep_linked(parts others ${library})
  _fuzzkeep_sources_of(own "${parts}")
  list(FILTER own INCLUDE REGEX "[.](c|cc|cpp|cxx)$")
  set(other_code ${own})
  list(REMOVE_ITEM other_code ${sources} "")
  set(${out} FALSE PARENT_SCOPE)
  if(own AND NOT other_code)
    set(${out} TRUE PARENT_SCOPE)
  endif()
endfunction()

function(_fuzzkeep_find_plugins out harness)
  _fuzzkeep_targets_of_type(libraries "(SHARED|MODULE)_LIBRARY")
  set(${out} "" PARENT_SCOPE)
  if(libraries STREQUAL "")
    return()
  endif()
  _fuzzkeep_linked(linked others ${harness})
  _fuzzkeep_attached_to(own ${harness})
  _fuzzkeep_attached(attached ${harness} "${linked}")
  get_property(known GLOBAL PROPERTY _FUZZKEEP_LOOSE SET)
  if(NOT known)
    _fuzzkeep_loose_libraries(loose "${libraries}")
    set_property(GLOBAL PROPERTY _FUZZKEEP_LOOSE "${loose}")
  endif()
  _fuzzkeep_recall(loose)
  set(plugins "")
  unset(loads)
  foreach(library IN LISTS libraries)
    get_target_property(type ${library} TYPE)
    get_target_property(wanted ${library} FUZZKEEP_INSTRUMENT)
    if(library IN_LIST own OR (library IN_LIST attached AND type STREQUAL "MODULE_LIBRARY"))
      list(APPEND plugins ${library})
    elseif((library IN_LIST attached OR library IN_LIST loose) AND NOT library IN_LIST linked
           AND (wanted OR wanted STREQUAL "wanted-NOTFOUND"))
      if(NOT DEFINED loads)
        _fuzzkeep_sources_of(sources "${linked}")
        _fuzzkeep_loads_libraries(loads "${linked}" "${sources}")
      endif()
      _fuzzkeep_is_twin(twin ${library} "${sources}")
      if(loads AND NOT twin)
        list(APPEND plugins ${library})
      endif()
    endif()
  endforeach()
  set(${out} "${plugins}" PARENT_SCOPE)
endfunction()

# Sets `out` to the plugins of `harness`: those that it is attached to in any way, and, if its code
# loads libraries at all, those that are attached to nothing.
function(_fuzzkeep_plugins out harness)
  get_property(known TARGET ${harness} PROPERTY _FUZZKEEP_PLUGINS SET)
  if(NOT known)
    _fuzzkeep_find_plugins(plugins ${harness})
    set_property(TARGET ${harness} PROPERTY _FUZZKEEP_PLUGINS "${plugins}")
  endif()
  get_property(plugins TARGET ${harness} PROPERTY _FUZZKEEP_PLUGINS)
  set(${out} "${plugins}" PARENT_SCOPE)
endfunction()

function(_fuzzkeep_build_plugins_first harnesses)
  foreach(harness IN LISTS harnesses)
    _fuzzkeep_plugins(plugins ${harness})
    foreach(plugin IN LISTS plugins)
      _fuzzkeep_linked(linked others ${plugin})
      _fuzzkeep_attached(needed ${plugin} "${linked}")
      if(NOT harness IN_LIST needed) # which would make a circle
        add_dependencies(${harness} ${plugin})
      endif()
    endforeach()
  endforeach()
endfunction()

# Links `harness` with the list of its plugins, and with lib/intercept/plugins.c, which reads it.
function(_fuzzkeep_prefer_own_plugins harness)
  _fuzzkeep_plugins(plugins ${harness})
  if(plugins STREQUAL "")
    return()
  endif()
  set(code ".section .note.GNU-stack,\"\",%progbits\n.section .rodata\n")
  string(APPEND code ".globl fk_plugin_files\nfk_plugin_files:\n")
  foreach(plugin IN LISTS plugins)
    string(APPEND code ".asciz \"$<TARGET_FILE:${plugin}>\"\n")
  endforeach()
  set(file "${CMAKE_BINARY_DIR}/_fuzzkeep/plugins/${harness}.s")
  file(GENERATE OUTPUT "${file}" CONTENT "${code}.byte 0\n")
  set_property(TARGET ${harness} APPEND PROPERTY LINK_DEPENDS "${file}")
  set_property(
    TARGET ${harness} APPEND
    PROPERTY LINK_OPTIONS "${file}" -Wl,--undefined=fk_open_plugin
             -Wl,--defsym=dlopen=fk_open_plugin -Wl,--export-dynamic-symbol=dlopen)
endfunction()
