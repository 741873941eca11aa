tidemark_library(proof_report USES tidemark::report tidemark::theorems)
