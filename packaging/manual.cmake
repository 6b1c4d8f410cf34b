# Writes the man page. Its subcommands and flags come from the command's own --help, so they cannot fall behind.
#
#   cmake -DLATHE=COMMAND -DVERSION=VERSION -DOUTPUT=FILE -P manual.cmake
#
# The text has semicolons and brackets, so it is never treated as a list.

cmake_minimum_required(VERSION 3.25)

# Sets `help`, escaped for roff.
function(read_help subcommand)
  execute_process(COMMAND ${LATHE} ${subcommand} --help OUTPUT_VARIABLE text COMMAND_ERROR_IS_FATAL ANY)
  string(REPLACE "\\" "\\e" text "${text}")
  string(REPLACE "-" "\\-" text "${text}")
  string(REGEX REPLACE "`([^`\n]+)`" "\\\\fB\\1\\\\fR" text "${text}")
  set(help "${text}" PARENT_SCOPE)
endfunction()

# Appends the flags of `help` to COMMANDS. Those that `known` describes in the same words are only named.
function(describe_flags help known)
  set(repeated "")
  while(help MATCHES "(\n  (\\\\-[^ \n]+( [^ \n]+)?)[ \n] +([^\n]+))(.*)")
    set(help "${CMAKE_MATCH_5}")
    string(FIND "${known}" "${CMAKE_MATCH_1}" position)
    if(position EQUAL -1)
      string(APPEND COMMANDS ".TP\n.B ${CMAKE_MATCH_2}\n\\&${CMAKE_MATCH_4}\n")
    else()
      string(REGEX MATCH "^[^= 0]+" name "${CMAKE_MATCH_2}")
      string(APPEND repeated ", \\%\\fB${name}\\fR")
    endif()
  endwhile()
  if(repeated)
    string(SUBSTRING "${repeated}" 2 -1 repeated)
    string(APPEND COMMANDS ".PP\nAs above: ${repeated}.\n")
  endif()
  set(COMMANDS "${COMMANDS}" PARENT_SCOPE)
endfunction()

read_help("")
set(main_help "${help}")
set(usage "${help}")
set(known "")
while(usage MATCHES "^(Usage:| +) +lathe ([a-z+]*) ?([^\n]*[^ \n])  +([^\n]+)\n(.*)")
  set(name "${CMAKE_MATCH_2}")
  set(usage "${CMAKE_MATCH_5}")
  string(STRIP "lathe ${name}" command)
  string(APPEND SYNOPSIS ".B ${command}\n${CMAKE_MATCH_3}\n.br\n")
  string(APPEND COMMANDS ".SS ${command}\n")
  if(name STREQUAL "cc" OR name STREQUAL "c++")  # Their --help is clang's.
    string(APPEND COMMANDS "See COMPILING C AND C++.\n")
    continue()
  endif()
  string(APPEND COMMANDS "To ${CMAKE_MATCH_4}.\n")
  read_help("${name}")
  describe_flags("${help}" "${known}")
  set(known "${main_help}")
endwhile()
configure_file(${CMAKE_CURRENT_LIST_DIR}/lathe.1.in ${OUTPUT} @ONLY)
file(TOUCH ${OUTPUT})
