# These build all that is installed, and the tests of the sanitized run.
if(TIDEMARK_INSTALL)
  add_custom_target(tidemark_installed)
endif()
if(TIDEMARK_TESTS)
  add_custom_target(tidemark_suites)
endif()

# tidemark_library(NAME [USES target...] [TESTS_USE target...] [EXCEPT file...] [SLOW_TESTS])
#
# Makes the library tidemark_NAME from the current folder's *.cc, and tidemark_NAME_test from its
# *_test.cc. The folder's headers are reachable as "tidemark/<folder>/..." only by targets that
# link the library, so an include against the architecture's arrows does not compile.
#
# The sanitized run leaves out the tests of a library with SLOW_TESTS, and any test with "Slow" in
# its name.
function(tidemark_library name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "SLOW_TESTS" "" "USES;TESTS_USE;EXCEPT")
  file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.cc)
  list(REMOVE_ITEM sources ${arg_EXCEPT} "")
  set(tests ${sources})
  list(FILTER tests INCLUDE REGEX "_test\\.cc$")
  list(FILTER sources EXCLUDE REGEX "_test\\.cc$")

  file(RELATIVE_PATH folder ${PROJECT_SOURCE_DIR} ${CMAKE_CURRENT_SOURCE_DIR})
  set(include_root ${PROJECT_BINARY_DIR}/include/${name})
  cmake_path(GET folder PARENT_PATH parent)
  file(MAKE_DIRECTORY ${include_root}/tidemark/${parent})
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR} ${include_root}/tidemark/${folder} SYMBOLIC)

  add_library(tidemark_${name} STATIC ${sources})
  add_library(tidemark::${name} ALIAS tidemark_${name})
  set_target_properties(tidemark_${name} PROPERTIES EXPORT_NAME ${name})
  target_include_directories(tidemark_${name} PUBLIC $<BUILD_INTERFACE:${include_root}>)
  target_compile_features(tidemark_${name} PUBLIC cxx_std_20)
  target_link_libraries(tidemark_${name} PUBLIC ${arg_USES})

  if(TIDEMARK_INSTALL AND NOT folder MATCHES "^cli")
    file(GLOB headers CONFIGURE_DEPENDS *.h)
    list(FILTER headers EXCLUDE REGEX "/test_[^/]*$")
    install(FILES ${headers} DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/tidemark/${folder})
    install(TARGETS tidemark_${name} EXPORT tidemark
      INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
    add_dependencies(tidemark_installed tidemark_${name})
  endif()

  if(TIDEMARK_TESTS AND tests)
    add_executable(tidemark_${name}_test ${tests})
    # Test bodies are not hot, and optimising GoogleTest's macros triples their build time.
    target_compile_options(tidemark_${name}_test PRIVATE -O0)
    target_link_libraries(tidemark_${name}_test
      PRIVATE tidemark_${name} ${arg_TESTS_USE} GTest::gtest_main)
    set(label slow)
    if(NOT arg_SLOW_TESTS)
      set(label suite)
      add_dependencies(tidemark_suites tidemark_${name}_test)
    endif()
    # Tests name their data relative to the checkout.
    gtest_discover_tests(tidemark_${name}_test
      TEST_PREFIX ${name}. WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
      DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60 NO_PRETTY_VALUES PROPERTIES LABELS ${label})
  endif()
endfunction()
