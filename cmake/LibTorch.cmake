# add_libtorch(NAME [PREFIX]) defines the target NAME for the LibTorch in PREFIX, or on CMake's search path.
# PyTorch's own TorchConfig.cmake is of no use here: a GPU build of it demands that GPU's whole toolkit.
function(add_libtorch name)
  if(ARGC GREATER 1)
    set(where PATHS "${ARGV1}/lib" "${ARGV1}/include" NO_DEFAULT_PATH)
  endif()
  find_path(${name}_INCLUDE ATen/core/Tensor.h ${where})
  set(libraries "")
  foreach(library torch torch_cpu c10)
    find_library(${name}_${library} ${library} ${where})
    if(NOT ${name}_${library} OR NOT ${name}_INCLUDE)
      return()
    endif()
    list(APPEND libraries "${${name}_${library}}")
  endforeach()

  add_library(${name} INTERFACE)
  target_include_directories(${name} SYSTEM INTERFACE "${${name}_INCLUDE}" "${${name}_INCLUDE}/torch/csrc/api/include")
  # libtorch.so has no symbols that anyone calls; it is what loads the GPU back end.
  target_link_libraries(${name} INTERFACE -Wl,--push-state,--no-as-needed ${libraries} -Wl,--pop-state)

  cmake_path(GET ${name}_torch PARENT_PATH folder)
  if(EXISTS "${folder}/../share/cmake/Torch/TorchConfig.cmake")
    file(STRINGS "${folder}/../share/cmake/Torch/TorchConfig.cmake" old_abi REGEX "_GLIBCXX_USE_CXX11_ABI=0")
    if(old_abi)
      target_compile_definitions(${name} INTERFACE _GLIBCXX_USE_CXX11_ABI=0)
    endif()
  endif()
endfunction()
