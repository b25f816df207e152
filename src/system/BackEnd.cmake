# The back end: all that speaks to the operating system, behind the headers of system/.
if(NOT CMAKE_SYSTEM_NAME STREQUAL "Linux")
  message(FATAL_ERROR "cuload has no back end for ${CMAKE_SYSTEM_NAME}: it runs on Linux.")
endif()
file(GLOB back_end CONFIGURE_DEPENDS "${CMAKE_CURRENT_LIST_DIR}/posix/*.cpp")
target_sources(cuload PRIVATE ${back_end})
