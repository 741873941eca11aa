add_subdirectory(native)
add_subdirectory(process)
add_subdirectory(kafka)
