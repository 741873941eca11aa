tidemark_library(process USES tidemark::vocabulary nlohmann_json::nlohmann_json)
