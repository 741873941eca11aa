add_subdirectory(audit)
add_subdirectory(theorems)
