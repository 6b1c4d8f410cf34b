file(GLOB command_sources CONFIGURE_DEPENDS *.cpp)
keep_chosen_targets(command_sources)

add_executable(lathe ${command_sources})
add_executable(lathe::command ALIAS lathe)
set_target_properties(lathe PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR} EXPORT_NAME command)
target_compile_definitions(lathe PRIVATE LATHE_VERSION="${PROJECT_VERSION}")
target_link_libraries(lathe PRIVATE lathe_core)
# Loading the C++ library, and relocating the command's tables, would take longer than compiling a small module does.
target_link_options(lathe PRIVATE -static-libstdc++ -static-libgcc -no-pie -Wl,--as-needed)
# A debugger looks for these, to learn of the JIT's code.
target_link_options(lathe PRIVATE -Wl,--export-dynamic-symbol=__jit_debug_descriptor
                    -Wl,--export-dynamic-symbol=__jit_debug_register_code)
