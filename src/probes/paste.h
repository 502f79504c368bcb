#pragma once

#include "model/log_line.h"
#include "model/software.h"
#include "model/target.h"

// Reads a machine out of what people paste: rocminfo, collect_env, pip list, dmesg, and the logs of applications.
namespace rocmcheck {

struct PastedGpu {
  std::string name;
  std::optional<GfxTarget> real;      // By its name or its PCI id.
  std::optional<GfxTarget> reported;  // By the runtime, and so under any override.

  bool operator==(const PastedGpu&) const = default;
};

struct PastedMachine {
  std::vector<PastedGpu> gpus;
  std::string kernel;
  std::string dkms;
  bool is_wsl = false;
  bool names_windows = false;  // By a path with a drive, a DLL or one of its errors.
  bool names_nvidia_gpu = false;
  bool lists_only_cpus = false;  // In rocminfo.
  std::optional<Version> rocm;
  std::optional<Flavour> torch_flavour;
  std::vector<Package> packages;
  Environment variables;
  std::vector<LogLine> log;

  const Package* torch() const { return first_with(packages, &Package::name, "torch"); }
  bool is_windows() const { return names_windows && !is_wsl && kernel.empty(); }
  // Whether there is enough to tell one machine from another.
  bool is_described() const { return !gpus.empty() || !kernel.empty() || torch() != nullptr; }
};

// It keeps little, however much it is given.
class PasteReader {
 public:
  void add_line(const std::string& line);
  PastedMachine machine() const;

 private:
  void read_agent(const std::string& key, const std::string& value);
  void read_versions(const std::string& key, const std::string& value);
  void read_gpu(const std::string& lowered);
  void read_system(const std::string& line);
  void read_conda_build(const std::string& build);
  void read_package(const Strings& words);
  void read_variables(const std::string& line, const Strings& words);
  void add_package(const std::string& name, const std::string& version);

  PastedMachine machine_;
  std::vector<PastedGpu> agents_;  // Of rocminfo.
  bool is_in_gpu_agent_ = false;
  bool has_whole_agent_list_ = false;
  std::vector<PastedGpu> logged_;    // With a target.
  std::vector<PastedGpu> products_;  // With only a name or a PCI id.
  size_t product_searches_ = 0;
};

}  // namespace rocmcheck
