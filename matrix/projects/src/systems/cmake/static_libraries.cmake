# Included after each project() for a target that has no dynamic loader.
#
# CMake builds a static library in place of a shared one on a platform that has none. A project that
# builds one library both ways then has two files of one name, so the later gets another suffix.

set_property(GLOBAL PROPERTY TARGET_SUPPORTS_SHARED_LIBS FALSE)
if(POLICY CMP0164)
  cmake_policy(SET CMP0164 OLD)
endif()

if(COMMAND trimaran_separate_archives OR CMAKE_VERSION VERSION_LESS 3.19)
  return()
endif()

function(trimaran_separate_archives directory)
  get_property(targets DIRECTORY "${directory}" PROPERTY BUILDSYSTEM_TARGETS)
  foreach(target IN LISTS targets)
    get_target_property(type ${target} TYPE)
    if(type STREQUAL "STATIC_LIBRARY")
      get_target_property(name ${target} OUTPUT_NAME)
      if(NOT name)
        set(name ${target})
      endif()
      get_property(is_taken GLOBAL PROPERTY "trimaran_archive_${name}" SET)
      if(is_taken)
        set_target_properties(${target} PROPERTIES SUFFIX ".${target}.a")
      endif()
      set_property(GLOBAL PROPERTY "trimaran_archive_${name}" TRUE)
    endif()
  endforeach()
  get_property(subdirectories DIRECTORY "${directory}" PROPERTY SUBDIRECTORIES)
  foreach(subdirectory IN LISTS subdirectories)
    trimaran_separate_archives("${subdirectory}")
  endforeach()
endfunction()

cmake_language(DEFER DIRECTORY "${CMAKE_SOURCE_DIR}"
  CALL trimaran_separate_archives "${CMAKE_SOURCE_DIR}")
