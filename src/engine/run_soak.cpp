#include "engine/run_soak.h"

#include <future>

#include "base/parallel.h"
#include "checks/cards.h"
#include "engine/reset_watch.h"
#include "engine/soak_guard.h"
#include "probes/pci.h"
#include "workloads/soak/soaker.h"

namespace rocmcheck {
namespace {

Load load_after(Load load) {
  return load == Load::copies ? Load::float16 : static_cast<Load>(static_cast<int>(load) + 1);
}

class SoakRun {
 public:
  SoakRun(const Setup& setup, const WorkingDevices& working, const Progress& progress)
      : setup_(setup),
        devices_(working.devices),
        progress_(progress),
        total_seconds_(setup.request.soak_seconds.value()),
        log_(mapped(devices_, [](const Device& device) { return SoakedDevice{device.gpu, device.name}; })),
        guard_(log_) {
    // Results can be compared bit for bit only if each call takes the same kernel, and that adds in a fixed order.
    Command python = working.python_under({.set = {{"PYTORCH_TUNABLEOP_ENABLED", "0"},
                                                   {"ROCBLAS_DEFAULT_ATOMICS_MODE", "0"},
                                                   {"CUBLAS_WORKSPACE_CONFIG", ":4096:8"}}});
    python.stop = log_.stop_token();
    for (const Device& device : devices_)
      soakers_.push_back(std::make_unique<Soaker>(python, device.name, Seconds(setup.request.timeout)));
  }

  Soak run() {
    progress_.on_stage("Starting the soak");
    // A GPU that sleeps has no temperature.
    on_each_device([&](size_t device) { soakers_[device]->wake(setup_.request.seed); });
    for (size_t device = 0; device < devices_.size(); ++device) put_under_guard(device);
    log_.begin();
    guard_.look();

    auto work = std::async(std::launch::async, [&] {
      on_each_device([&](size_t device) { prepare(device); });
      agree_on_sizes();
      on_each_device([&](size_t device) { soak(device); });
    });
    while (work.wait_for(std::chrono::milliseconds(250)) == std::future_status::timeout) {
      guard_.look();
      progress_.on_tick(log_.progress_line(total_seconds_));
    }
    work.get();
    guard_.look();
    Soak soak = log_.snapshot();
    const std::vector<PciDevice> cards = probe_pci_gpus(*live_host());
    for (size_t device = 0; device < devices_.size(); ++device) {
      const PciDevice* card =
          gpu_of(device) != nullptr ? first_with(cards, &PciDevice::address, gpu_of(device)->pci) : nullptr;
      if (card != nullptr) soak.devices[device].card_after = *card;
    }
    return soak;
  }

 private:
  const Gpu* gpu_of(size_t device) const {
    const auto& index = devices_[device].gpu;
    return index ? &setup_.gpu(*index) : nullptr;
  }

  void put_under_guard(size_t device) {
    const Gpu* gpu = gpu_of(device);
    const bool has_temperature = guard_.watch(device, gpu != nullptr && gpu->device ? &*gpu->device : nullptr);
    if (has_temperature || gpu == nullptr || contains(setup_.request.gpus, gpu->index)) return;
    log_.spare(device);
    soakers_[device].reset();
  }

  // A device takes no further part after a mishap, or once it has been told to stop.
  template <class Work>
  void on_each_device(Work work) {
    in_parallel(soakers_.size(), soakers_.size(), [&](size_t device) {
      try {
        if (soakers_[device] && !log_.stop_token().stop_requested()) work(device);
      } catch (ExecutorFailed& failed) {
        reset_watch_.explain(failed.mishap);
        if (failed.mishap.kind != MishapKind::interrupted) log_.fail(device, {.mishap = failed.mishap});
        soakers_[device].reset();
      }
    });
  }

  // Gives whether the device may go on.
  bool record(size_t device, const SoakSlice& slice) {
    log_.add(device, slice.tally);
    if (slice.is_unrepeatable) log_.add_unrepeatable(device, slice.tally.load);
    if (!slice.fault) return true;
    log_.fail(device, {.load = slice.tally.load, .fault = slice.fault});
    progress_.on_wrong(devices_[device].name, "The soak found a wrong result");
    soakers_[device].reset();
    return false;
  }

  void prepare(size_t device) {
    for (Load load = Load::float16; is_steady_product(load); load = load_after(load)) {
      if (!record(device, soakers_[device]->choose_size(load))) return;
    }
    // An integrated GPU's memory is the host's.
    const bool shares_memory = gpu_of(device) != nullptr && gpu_of(device)->integrated;
    soakers_[device]->claim_memory(shares_memory ? 0.25 : 0.7);
  }

  // Equal GPUs get the same products, so that their speeds can be compared.
  void agree_on_sizes() {
    for (size_t one = 0; one < soakers_.size(); ++one) {
      for (size_t other = 0; other < soakers_.size(); ++other) {
        if (!soakers_[one] || !soakers_[other] || gpu_of(one) == nullptr || !are_equal(*gpu_of(one), *gpu_of(other)))
          continue;
        for (auto& [load, size] : soakers_[one]->sizes) {
          if (soakers_[other]->has(load)) size = std::max(size, soakers_[other]->sizes.at(load));
        }
      }
    }
  }

  // Whether the others pass what one device failed tells a bad card from bad software.
  void repeat_load_of(const SoakError& error, size_t device) {
    constexpr double kSeconds = 2;
    if (!error.fault) return;
    while (soakers_[device]->has(error.load) && record(device, soakers_[device]->work(error.load))) {
      if (log_.seconds() > error.seconds + kSeconds) return;
    }
  }

  // What is due by the clock, or the next that the device has.
  Load load_due_on(const Soaker& soaker) const {
    Load load = load_due(log_.seconds(), total_seconds_);
    while (!soaker.has(load)) load = load_after(load);
    return load;
  }

  void soak(size_t device) {
    Soaker& soaker = *soakers_[device];
    std::vector<Load> unseen;
    for (const auto& name : names_of<Load>()) unseen.push_back(parse_enum<Load>(name).value());
    // However short the time, each load has its turn.
    while (log_.seconds() < total_seconds_ || !unseen.empty()) {
      if (log_.stop_token().stop_requested()) return;
      if (const auto error = log_.first_error()) {
        repeat_load_of(*error, device);
        return;
      }
      const Load load = log_.seconds() < total_seconds_ || unseen.empty() ? load_due_on(soaker) : unseen.front();
      std::erase(unseen, load);
      if (soaker.has(load) && !record(device, soaker.work(load))) return;
    }
    if (record(device, soaker.read_back_memory())) log_.finish(device);
  }

  const Setup& setup_;
  const std::vector<Device>& devices_;
  const Progress& progress_;
  double total_seconds_;
  SoakLog log_;
  SoakGuard guard_;
  ResetWatch reset_watch_;
  std::vector<std::unique_ptr<Soaker>> soakers_;
};

}  // namespace

Soak run_soak(const Setup& setup, const WorkingDevices& working, const Progress& progress) {
  return SoakRun(setup, working, progress).run();
}

}  // namespace rocmcheck
