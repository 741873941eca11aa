add_subdirectory(refinement)
tidemark_library(properties
  USES tidemark::model tidemark::refinement tidemark::shrinkers rapidcheck)
add_subdirectory(explore)
