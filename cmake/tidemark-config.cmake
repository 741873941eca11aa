# Read by find_package(tidemark).
include(CMakeFindDependencyMacro)
find_dependency(PkgConfig)
find_dependency(Threads)
find_dependency(fmt)
find_dependency(rapidcheck)
find_dependency(nlohmann_json)
pkg_check_modules(z3 REQUIRED QUIET IMPORTED_TARGET z3)
pkg_check_modules(isal REQUIRED QUIET IMPORTED_TARGET libisal)
pkg_check_modules(xxhash REQUIRED QUIET IMPORTED_TARGET libxxhash)

include(${CMAKE_CURRENT_LIST_DIR}/tidemark-targets.cmake)
