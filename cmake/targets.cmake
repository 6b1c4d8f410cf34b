# Chooses the targets to build, and writes targets.h, which includes each one's target.h and defines LATHE_TARGET_name.

set(LATHE_TARGETS "" CACHE STRING "The folders of src/target to build, separated by semicolons; empty for all")

file(GLOB target_headers RELATIVE ${PROJECT_SOURCE_DIR}/src CONFIGURE_DEPENDS src/target/*/target.h)

# Takes the files of the other targets out of a list.
function(keep_chosen_targets list_name)
  if(NOT LATHE_TARGETS)
    return()
  endif()
  list(JOIN LATHE_TARGETS "|" chosen)
  set(others ${${list_name}})
  list(FILTER others INCLUDE REGEX "(^|/)target/[^/]+/[^/]+$")
  list(FILTER others EXCLUDE REGEX "(^|/)target/(${chosen})/[^/]+$")
  list(REMOVE_ITEM ${list_name} ${others})
  if(NOT arm IN_LIST LATHE_TARGETS)  # The lifter decodes with that target's table.
    list(FILTER ${list_name} EXCLUDE REGEX "/(src|tests)/lift/|/tools/lathe/(lift|translate)[^/]*$")
  endif()
  set(${list_name} ${${list_name}} PARENT_SCOPE)
endfunction()

keep_chosen_targets(target_headers)
set(lines "")
foreach(header ${target_headers})
  string(REGEX REPLACE "target/(.*)/target.h" "\\1" name ${header})
  string(APPEND lines "#include \"${header}\"\n#define LATHE_TARGET_${name}\n")
endforeach()
file(CONFIGURE OUTPUT ${GENERATED}/targets.h CONTENT "${lines}")
