trilace_require(CLI11)
trilace_require(fmt)

add_executable(trilace command_line.cpp completion.cpp main.cpp man_page.cpp progress_bar.cpp
                       reference.cpp standard_output.cpp syntax.cpp)
trilace_configure_target(trilace)
# The manifest makes UTF-8 the code page. Only Microsoft's linker takes one as it is.
if(MSVC)
  target_sources(trilace PRIVATE trilace.manifest)
elseif(WIN32)
  enable_language(RC)
  target_sources(trilace PRIVATE trilace.rc)
endif()
target_compile_definitions(trilace PRIVATE TRILACE_VERSION="${PROJECT_VERSION}"
                                           TRILACE_HAS_THREADS=$<BOOL:${TRILACE_HAS_THREADS}>)
target_link_libraries(trilace PRIVATE trilace::pipeline CLI11::CLI11 fmt::fmt)
file(RELATIVE_PATH bin_to_lib ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
set_target_properties(trilace PROPERTIES INSTALL_RPATH ${TRILACE_ORIGIN}/${bin_to_lib})
# Nothing here is hot, and full optimisation of the header-only libraries is slow.
target_compile_options(trilace PRIVATE $<$<CONFIG:Release>:-O1>)

# The command writes its own man page and completion, so a cross build without an emulator has none.
if(NOT TRILACE_INSTALL OR (CMAKE_CROSSCOMPILING AND NOT CMAKE_CROSSCOMPILING_EMULATOR))
  return()
endif()
function(trilace_generate kind folder name)
  set(file ${CMAKE_CURRENT_BINARY_DIR}/generated.${kind})
  add_custom_command(TARGET trilace POST_BUILD COMMAND trilace --generate ${kind} > ${file}
                     BYPRODUCTS ${file} VERBATIM)
  install(FILES ${file} DESTINATION ${folder} RENAME ${name})
endfunction()
trilace_generate(man ${CMAKE_INSTALL_MANDIR}/man1 trilace.1)
trilace_generate(bash ${CMAKE_INSTALL_DATADIR}/bash-completion/completions trilace)
trilace_generate(zsh ${CMAKE_INSTALL_DATADIR}/zsh/site-functions _trilace)
trilace_generate(fish ${CMAKE_INSTALL_DATADIR}/fish/vendor_completions.d trilace.fish)
