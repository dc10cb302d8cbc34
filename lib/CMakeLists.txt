file(GLOB PP_CORE_SOURCES CONFIGURE_DEPENDS */*.c)
list(FILTER PP_CORE_SOURCES EXCLUDE REGEX "/lib/api/[^/]+$")
set(PP_CORE_SOURCES ${PP_CORE_SOURCES} PARENT_SCOPE)

configure_file(base/version.h.in base/version.h @ONLY)

# What the library's sources need, apart from libslurm: the plugin takes that from its host.
add_library(pp_dependencies INTERFACE)
target_include_directories(pp_dependencies INTERFACE . ${CMAKE_CURRENT_BINARY_DIR})
target_include_directories(pp_dependencies SYSTEM INTERFACE ${SLURM_INCLUDE_DIR})
target_link_libraries(pp_dependencies INTERFACE
  PkgConfig::HWLOC PkgConfig::JSONC PkgConfig::INIH Threads::Threads m ${CMAKE_DL_LIBS})

# An archive, so that the plugin, the command and the shared library each take only what they use.
add_library(pp_core STATIC ${PP_CORE_SOURCES})
target_link_libraries(pp_core PUBLIC pp_dependencies)
