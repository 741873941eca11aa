tidemark_library(report USES tidemark::properties nlohmann_json::nlohmann_json)
set_property(SOURCE words.cc APPEND PROPERTY
  COMPILE_DEFINITIONS TIDEMARK_VERSION="${PROJECT_VERSION}")
