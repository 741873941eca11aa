tidemark_library(explore USES tidemark::properties PkgConfig::xxhash)
