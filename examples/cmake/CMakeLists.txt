cmake_minimum_required(VERSION 3.20)
project(refract_example C)

find_program(REFRACT refract REQUIRED)

# add_shader_program(NAME SHADER...) links shaders named NAME.STAGE, and writes NAME.STAGE.hlsl and
# NAME.reflect.json to hlsl/ in the build tree. It is redone when an included file changes.
function(add_shader_program name)
  set(out "${CMAKE_CURRENT_BINARY_DIR}/hlsl")
  foreach(shader IN LISTS ARGN)
    get_filename_component(file "${shader}" NAME)
    list(APPEND outputs "${out}/${file}.hlsl")
  endforeach()
  add_custom_command(
    OUTPUT ${outputs} "${out}/${name}.reflect.json"
    COMMAND "${REFRACT}" ${ARGN} -o "${out}/" "--reflect=${out}/${name}.reflect.json" -MF "${out}/${name}.d"
    DEPENDS ${ARGN}
    DEPFILE "${out}/${name}.d"
    COMMENT "Translating ${name}"
    VERBATIM)
  add_custom_target(${name} ALL DEPENDS ${outputs})
endfunction()

set(shaders "${CMAKE_CURRENT_SOURCE_DIR}/../shaders")
add_shader_program(water "${shaders}/water.vert" "${shaders}/water.frag")
add_shader_program(clouds "${shaders}/clouds.frag")

# A program that translates at run time links the library.
find_package(PkgConfig REQUIRED)
pkg_check_modules(librefract REQUIRED IMPORTED_TARGET refract)
add_executable(game_loop ../game_loop/game_loop.c)
target_link_libraries(game_loop PRIVATE PkgConfig::librefract)
