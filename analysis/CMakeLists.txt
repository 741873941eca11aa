add_subdirectory(audit)
