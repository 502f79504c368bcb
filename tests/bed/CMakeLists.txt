# kfd_ioctl.h includes <drm/drm.h>, which Debian installs as libdrm/drm.h.
find_path(DRM_INCLUDE amdgpu_drm.h PATH_SUFFIXES libdrm REQUIRED)
file(CREATE_LINK ${DRM_INCLUDE} ${CMAKE_CURRENT_BINARY_DIR}/drm SYMBOLIC)

add_library(simulated_paths OBJECT kernel/paths.cpp kernel/script.cpp)
set_target_properties(simulated_paths PROPERTIES POSITION_INDEPENDENT_CODE ON)
set_property(SOURCE kernel/paths.cpp PROPERTY COMPILE_DEFINITIONS PROJECT_FOLDER="${PROJECT_SOURCE_DIR}")
target_compile_options(simulated_paths PUBLIC -U_FORTIFY_SOURCE -fvisibility=hidden -fvisibility-inlines-hidden)
# A shared libstdc++ would load before conda's, which ROCm 6.3 needs.
target_link_options(simulated_paths INTERFACE -static-libstdc++ -static-libgcc -Wl,--exclude-libs,ALL)

add_library(simulated_kernel SHARED kernel/devices.cpp kernel/drm.cpp kernel/files.cpp kernel/kernel_names.cpp
            kernel/kfd.cpp kernel/products.cpp kernel/queues.cpp)
target_include_directories(simulated_kernel SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(simulated_kernel PRIVATE simulated_paths Threads::Threads ${CMAKE_DL_LIBS})

add_library(loader_audit SHARED kernel/loader_audit.cpp)
target_link_libraries(loader_audit PRIVATE simulated_paths)

add_library(hip_bridge SHARED windows/bridge_linux.cpp)
target_link_options(hip_bridge PRIVATE -static-libstdc++ -static-libgcc -Wl,--exclude-libs,ALL)
target_link_libraries(hip_bridge PRIVATE ${CMAKE_DL_LIBS})

add_executable(list_image list_image.cpp)
target_link_libraries(list_image PRIVATE rocmcheck_core)

add_libtorch(libtorch_conda ${test_bed}/torch-conda)
foreach(build libtorch libtorch_conda)
  if(TARGET ${build})
    add_library(standin_${build} SHARED standin/attention.cpp standin/device.cpp standin/faults.cpp
                standin/gpu_only.cpp standin/operators.cpp standin/variants.cpp)
    target_link_libraries(standin_${build} PRIVATE ${build} ${CMAKE_DL_LIBS})
    target_precompile_headers(standin_${build} PRIVATE <ATen/core/Tensor.h> <ATen/core/dispatch/Dispatcher.h>)
  endif()
endforeach()

if(TARGET libtorch_conda)
  # The executor must also build and run on a recent LibTorch.
  add_executable(libtorch_conda_executor ../../src/workloads/executors/libtorch_executor.cpp ../../src/base/frame.cpp
                 ../../src/os/posix/channel.cpp)
  target_include_directories(libtorch_conda_executor PRIVATE ../../src)
  target_link_libraries(libtorch_conda_executor PRIVATE libtorch_conda nlohmann_json::nlohmann_json)
  target_link_options(libtorch_conda_executor PRIVATE -Wl,--allow-shlib-undefined)
endif()
