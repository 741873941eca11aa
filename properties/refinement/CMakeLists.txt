tidemark_library(refinement USES tidemark::spec tidemark::model TESTS_USE tidemark::properties)
