tidemark_library(vocabulary USES fmt::fmt)
