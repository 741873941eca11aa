tidemark_library(model USES tidemark::vocabulary)
