tidemark_library(answers USES tidemark::report tidemark::analysis)
