tidemark_library(storage USES fmt::fmt PkgConfig::isal)
