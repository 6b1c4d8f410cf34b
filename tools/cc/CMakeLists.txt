# lathe-cc and lathe-c++ are the command under other names. A cache that knows a compiler by its file therefore sees
# every change to the back end.

file(GLOB compiler_sources CONFIGURE_DEPENDS *.cpp)
target_sources(lathe PRIVATE ${compiler_sources})
target_include_directories(lathe PRIVATE ..)

foreach(name lathe-cc lathe-c++)
  file(CREATE_LINK lathe ${PROJECT_BINARY_DIR}/${name} SYMBOLIC)
  if(LATHE_INSTALL)
    install(FILES ${PROJECT_BINARY_DIR}/${name} DESTINATION ${CMAKE_INSTALL_BINDIR})
  endif()
endforeach()
