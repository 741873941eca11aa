add_subdirectory(refinement)
tidemark_library(properties
  USES tidemark::model tidemark::refinement tidemark::shrinkers rapidcheck
  TESTS_USE tidemark::native tidemark::process)
add_subdirectory(explore)
