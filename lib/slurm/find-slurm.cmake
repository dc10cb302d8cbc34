# Sets SLURM_INCLUDE_DIR, SLURM_LIBRARY, SLURM_VERSION (22.05.8) and SLURM_SERIES (22.05).

# Searched afresh each time, so that a changed SLURM_ROOT takes effect.
unset(SLURM_INCLUDE_DIR CACHE)
unset(SLURM_LIBRARY CACHE)
if(SLURM_ROOT)
  # Falling back to the system's Slurm would give a plugin that the wanted one silently skips.
  set(slurm_search PATHS ${SLURM_ROOT} NO_DEFAULT_PATH)
endif()
find_path(SLURM_INCLUDE_DIR slurm/spank.h ${slurm_search} PATH_SUFFIXES include)
find_library(SLURM_LIBRARY slurm ${slurm_search}
             PATH_SUFFIXES lib64 lib lib/${CMAKE_LIBRARY_ARCHITECTURE})
if(NOT SLURM_INCLUDE_DIR OR NOT SLURM_LIBRARY)
  message(FATAL_ERROR "Slurm's headers or library were not found (SLURM_ROOT='${SLURM_ROOT}'). "
                      "Install libslurm-dev or slurm-devel, or pass -DSLURM_ROOT=PREFIX.")
endif()

set(slurm_version_header ${SLURM_INCLUDE_DIR}/slurm/slurm_version.h)
if(NOT EXISTS ${slurm_version_header})
  message(FATAL_ERROR "The Slurm in ${SLURM_INCLUDE_DIR} is too old: 22.05 or later is needed.")
endif()
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${slurm_version_header})
file(STRINGS ${slurm_version_header} slurm_number REGEX "^#define SLURM_VERSION_NUMBER")
string(REGEX MATCH "0x[0-9a-fA-F]+" slurm_number "${slurm_number}")
math(EXPR slurm_major "${slurm_number} >> 16")
math(EXPR slurm_minor "(${slurm_number} >> 8) & 255")
math(EXPR slurm_micro "${slurm_number} & 255")
string(REGEX REPLACE "^(.)$" "0\\1" slurm_minor ${slurm_minor})
set(SLURM_SERIES ${slurm_major}.${slurm_minor})
set(SLURM_VERSION ${SLURM_SERIES}.${slurm_micro})
if(SLURM_SERIES VERSION_LESS 22.05)
  message(FATAL_ERROR "Slurm ${SLURM_VERSION} is too old: 22.05 or later is needed.")
endif()
message(STATUS "Building for Slurm ${SLURM_VERSION}, with the headers in ${SLURM_INCLUDE_DIR}")
