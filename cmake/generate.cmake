# Builds the generator and runs it on each target's tables. Lists what it writes in GENERATED_FILES.

file(GLOB_RECURSE generator_sources CONFIGURE_DEPENDS tools/generator/*.cpp)
add_executable(lathe_generator ${generator_sources})
target_include_directories(lathe_generator PRIVATE src)

file(GLOB main_tables CONFIGURE_DEPENDS src/target/*/instructions.def)
keep_chosen_targets(main_tables)
foreach(main_table ${main_tables})
  cmake_path(GET main_table PARENT_PATH folder)
  cmake_path(GET folder FILENAME target)
  set(output ${GENERATED}/target/${target})
  file(MAKE_DIRECTORY ${output})

  # instructions.def declares the operand types, so it comes first.
  file(GLOB tables CONFIGURE_DEPENDS ${folder}/*.def)
  list(PREPEND tables ${main_table})
  list(REMOVE_DUPLICATES tables)

  set(table_files ${output}/opcodes.h ${output}/instructions.cpp ${output}/formats.cpp)
  add_custom_command(
    OUTPUT ${table_files}
    COMMAND lathe_generator table ${target} ${output} ${tables}
    DEPENDS lathe_generator ${tables}
    COMMENT "Generating the ${target} instruction table")
  list(APPEND GENERATED_FILES ${table_files})
endforeach()

file(GLOB rule_files RELATIVE ${PROJECT_SOURCE_DIR}/src CONFIGURE_DEPENDS src/target/*/*.rules)
keep_chosen_targets(rule_files)
foreach(rules ${rule_files})
  add_custom_command(
    OUTPUT ${GENERATED}/${rules}.inc
    COMMAND lathe_generator select ${PROJECT_SOURCE_DIR}/src/${rules} ${GENERATED}/${rules}.inc
    DEPENDS lathe_generator src/${rules}
    COMMENT "Compiling ${rules}")
  list(APPEND GENERATED_FILES ${GENERATED}/${rules}.inc)
endforeach()

file(GLOB combining_files RELATIVE ${PROJECT_SOURCE_DIR}/src CONFIGURE_DEPENDS src/opt/combine/*.rules)
file(MAKE_DIRECTORY ${GENERATED}/opt/combine)
foreach(rules ${combining_files})
  add_custom_command(
    OUTPUT ${GENERATED}/${rules}.cpp
    COMMAND lathe_generator combine ${PROJECT_SOURCE_DIR}/src/${rules} ${GENERATED}/${rules}.cpp
    DEPENDS lathe_generator src/${rules}
    COMMENT "Compiling ${rules}")
  list(APPEND GENERATED_FILES ${GENERATED}/${rules}.cpp)
endforeach()
