tidemark_library(native USES tidemark::vocabulary tidemark::impl)
