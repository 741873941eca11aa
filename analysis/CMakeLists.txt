add_subdirectory(audit)
add_subdirectory(theorems)

tidemark_library(analysis
  USES tidemark::properties tidemark::explore tidemark::theorems Threads::Threads SLOW_TESTS)
