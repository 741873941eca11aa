# A project that checks its own class with Tidemark. It uses an installed Tidemark, or builds one
# from the git repository given as -DTIDEMARK_URL=...
cmake_minimum_required(VERSION 3.25)
project(consumer LANGUAGES CXX)

set(TIDEMARK_TAG main CACHE STRING "The commit to fetch from TIDEMARK_URL")
if(TIDEMARK_URL)
  include(FetchContent)
  FetchContent_Declare(tidemark GIT_REPOSITORY ${TIDEMARK_URL} GIT_TAG ${TIDEMARK_TAG})
  FetchContent_MakeAvailable(tidemark)
else()
  find_package(tidemark 0.1 REQUIRED)
endif()
find_package(GTest REQUIRED)

add_executable(single_broker_test single_broker_test.cc)
target_link_libraries(single_broker_test PRIVATE tidemark::embed GTest::gtest_main)

enable_testing()
add_test(NAME single_broker COMMAND single_broker_test)
