tidemark_library(shrinkers USES tidemark::vocabulary rapidcheck)
