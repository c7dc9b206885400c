include("${CMAKE_CURRENT_LIST_DIR}/shoal-targets.cmake")

# Shoal has no components, and a request for one must not pass in silence.
foreach(component IN LISTS shoal_FIND_COMPONENTS)
  if(shoal_FIND_REQUIRED_${component})
    set(shoal_FOUND FALSE)
    set(shoal_NOT_FOUND_MESSAGE "Shoal has no component '${component}'.")
  endif()
endforeach()
