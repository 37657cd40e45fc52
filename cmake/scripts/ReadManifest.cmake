# Reads the manifests that lib/target/manifest.h describes.

# Sets <prefix>_<key> for each key, to a list of its values.
function(_fuzzkeep_read_manifest prefix path)
  file(READ "${path}" text)
  string(REPLACE ";" "\\;" text "${text}")
  foreach(key IN LISTS ARGN)
    string(REGEX MATCHALL "\n${key} [^\n]+" lines "${text}")
    string(REPLACE "\n${key} " "" lines "${lines}")
    set(${prefix}_${key} "${lines}" PARENT_SCOPE)
  endforeach()
endfunction()

# Makes the variables target_* of a suite those of its property `name`, as fk_target_load() does.
macro(_fuzzkeep_choose_property name)
  string(REGEX REPLACE ".*[.]" "" target_property "${name}")
  set(target_name "${name}")
  string(APPEND target_corpus "${target_property}")
  list(APPEND target_environment "FUZZKEEP_PROPERTY=${target_property}")
endmacro()
