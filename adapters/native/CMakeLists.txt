tidemark_library(native USES tidemark::vocabulary tidemark::impl TESTS_USE tidemark::process)
