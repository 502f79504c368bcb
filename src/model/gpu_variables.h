#pragma once

#include <string>

// Which environment variables have to do with the GPU.
namespace rocmcheck {

// It is meant for ROCm, PyTorch or a program on top of them, rightly spelt or not.
bool is_gpu_setting(const std::string& name);
// It decides which libraries are loaded.
bool steers_loader(const std::string& name);
bool picks_gpus(const std::string& name);

// Windows has no HSA runtime to read it.
bool is_only_for_hsa(const std::string& name);

}  // namespace rocmcheck
