add_subdirectory(storage)
tidemark_library(impl USES tidemark::storage)
