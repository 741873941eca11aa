tidemark_library(audit USES tidemark::storage tidemark::vocabulary)
