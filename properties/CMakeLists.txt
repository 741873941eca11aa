tidemark_library(properties USES tidemark::model tidemark::shrinkers rapidcheck)
add_subdirectory(explore)
