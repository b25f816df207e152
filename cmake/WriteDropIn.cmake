# The part of GenerateBindings.cmake that writes a library's real C names.

# Notes the function that cuload_split_declaration has just read, once over all variants.
function(note_for_drop_in header)
  get_property(is_known GLOBAL PROPERTY drop_in_has_${name})
  if(is_known)
    return()
  endif()
  set_property(GLOBAL PROPERTY drop_in_has_${name} ON)
  # NVIDIA's declaration has the default arguments, and a definition may not repeat them.
  string(REGEX REPLACE " ?=([^,(]|\\([^()]*\\))+" "" parameters "${parameters}")
  set(signature "${LIBRARY}, ${result}, ${name}, (${parameters})${promise}, (${arguments})")
  list(GET cuload_${LIBRARY}_STATUS 0 status)
  if(name MATCHES "${cuload_gives_name}")
    set(line "CULOAD_DROP_IN_WORDS(${signature}, name)")
  elseif(name MATCHES "${cuload_gives_text}")
    set(line "CULOAD_DROP_IN_WORDS(${signature}, text)")
  elseif(result STREQUAL status)
    set(line "CULOAD_DROP_IN_STATUS(${signature})")
  else()
    set(line "CULOAD_DROP_IN(${signature})")
  endif()
  set_property(GLOBAL APPEND_STRING PROPERTY drop_in_names_${header} "#undef ${name}\n")
  set_property(GLOBAL APPEND_STRING PROPERTY drop_in_code "${line}\n")
endfunction()

function(write_drop_in headers)
  set(includes "")
  foreach(header IN LISTS headers)
    foreach(directive IN LISTS cuload_${header}_PREPARE)
      string(APPEND includes "#${directive}\n")
    endforeach()
    # The names are final, so neither an earlier header's macros nor its own may rename them.
    get_property(names GLOBAL PROPERTY drop_in_names_${header})
    set(before "${names}")
    if(cuload_${header}_EXPORTS)
      # The first declaration settles a function's visibility, so the header declares other names.
      string(REGEX REPLACE "#undef ([^\n]+)" "#define \\1 cuload_declared_\\1" before "${names}")
    endif()
    string(APPEND includes "${before}#include <${cuload_${header}_INCLUDE}>\n${names}")
  endforeach()
  set(statuses ${cuload_${LIBRARY}_STATUS})
  list(POP_FRONT statuses type)
  list(TRANSFORM statuses REPLACE "(.+)" "{\\1, \"\\1\"}")
  list(JOIN statuses ", " statuses)
  get_property(code GLOBAL PROPERTY drop_in_code)
  cuload_restore_text(code)
  if(cuload_${LIBRARY}_NAMESPACE)
    set(code "namespace ${cuload_${LIBRARY}_NAMESPACE} {\n${code}}\n")
  endif()
  string(APPEND code "CULOAD_DROP_IN_UNCALLED(${LIBRARY})\n")
  if(LIBRARY STREQUAL "cudart")
    string(APPEND code "#include <cuload/detail/nvcc_entry_points.hpp>\n")
  endif()
  file(WRITE "${OUTPUT}/cuload/detail/${LIBRARY}_drop_in.hpp" "${banner}${quiet}\
#undef ${cuload_per_thread}
#include <cuload/detail/${LIBRARY}_binding.hpp>
#include <cuload/detail/drop_in.hpp>
${includes}namespace cuload::detail {
using ${LIBRARY}_status = ${type};
static constexpr DropIn ${LIBRARY}_drop_in{&${LIBRARY}_binding, ${statuses}};
}  // namespace cuload::detail
${code}")
endfunction()
