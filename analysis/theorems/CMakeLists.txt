tidemark_library(theorems USES tidemark::prover tidemark::properties)
