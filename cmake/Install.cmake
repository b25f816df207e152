include(CMakePackageConfigHelpers)

set(package_folder "${CMAKE_INSTALL_LIBDIR}/cmake/cuload")
write_basic_package_version_file(culoadConfigVersion.cmake COMPATIBILITY AnyNewerVersion)

install(TARGETS cuload EXPORT culoadTargets)
install(EXPORT culoadTargets NAMESPACE cuload:: DESTINATION "${package_folder}")
install(DIRECTORY include/cuload TYPE INCLUDE)
install(FILES
  cmake/BindingHeaders.cmake
  cmake/CuloadLink.cmake
  cmake/GenerateBindings.cmake
  cmake/ReadDeclarations.cmake
  cmake/culoadConfig.cmake
  "${PROJECT_BINARY_DIR}/culoadConfigVersion.cmake"
  DESTINATION "${package_folder}")
install(FILES LICENSE TYPE DOC)
if(CULOAD_BUILD_RUN_CHECK)
  install(TARGETS run_check)
endif()
