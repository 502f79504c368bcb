#include "checks/areas.h"
#include "checks/driver_advice.h"
#include "checks/faults.h"
#include "checks/sightings.h"
#include "checks/windows_advice.h"
#include "model/gpu.h"
#include "model/software.h"
#include "predict/gpu_choice.h"
#include "predict/identify.h"
#include "predict/ollama.h"

namespace rocmcheck {
namespace {

Strings list_of(const Listing& listing) {
  Strings evidence = {listing.library};
  for (const ReportedGpu& gpu : listing.gpus) {
    evidence.push_back(
        text("{}: {}{}", gpu.pci.value_or(PciAddress{}), gpu.name, gpu.isa ? text(" as {}", *gpu.isa) : ""));
  }
  return evidence;
}

Outcome when_files_show_no_cause(const Context& context, Outcome failed, const Mishap* mishap) {
  if (const auto explained = with_known_cause(context, failed, mishap)) return *explained;
  failed.evidence_lines(logged_evidence(context, mishap)).evidence_lines(driver_evidence(context));
  if (const Advice advice = advice_from_messages(context, mishap); !advice.empty()) return failed.fix(advice);
  if (context.wsl != nullptr) return failed.fix(try_another_driver(context));
  if (context.windows != nullptr)
    return failed.fix(try_another_driver(context)).fix({"Failing that:"}).fix(repair_cpp_runtime());
  return failed.fix({"The files show no cause, so this ROCm and the driver probably do not suit each other."})
      .fix(try_another_driver(context))
      .fix({"The kernel log may say more.", {"sudo dmesg | grep -iE 'amdgpu|kfd'"}});
}

Outcome judge_listing(const Context& context, const std::string& name, const std::string& library,
                      const std::optional<Listing>& listing, const std::vector<GpuIndex>& expected) {
  if (library.empty()) return skip("{} is not installed", name);
  if (!listing) return not_run(context);
  if (const auto& mishap = listing->mishap) {
    if (mishap->came_from_outside()) return inconclusive(context, *mishap);
    const Outcome failed =
        fail("{} {} to start", name, mishap->kind == MishapKind::error ? "fails" : verb_for(*mishap) + " as it tries")
            .evidence("{}", library)
            .evidence_lines(mishap_evidence(*mishap));
    return when_files_show_no_cause(context, failed, &*mishap);
  }
  const auto listed = identify_gpus(context, listing->gpus, expected);
  const auto lost =
      filtered(context.chosen, [&](GpuIndex gpu) { return contains(expected, gpu) && !contains(listed, gpu); });
  if (lost.empty() && !listed.empty())
    return pass("{}{} lists {}", name, listing->version.empty() ? "" : " " + listing->version,
                count_of(listed.size(), "GPU"))
        .evidence_lines(list_of(*listing));
  const Outcome failed =
      fail("{} does not list {}", name,
           lost.empty() ? "any GPU" : join(mapped(lost, [&](GpuIndex gpu) { return context.gpu(gpu).str(); })))
          .evidence_lines(list_of(*listing))
          .blocks(listed.empty());
  return when_files_show_no_cause(context, failed, nullptr);
}

std::string source_of_gpus(const Context& context) {
  return context.windows != nullptr ? "the Device Manager" : "sysfs";
}

void add_disagreements(const Context& context, const std::string& name, const Listing& listing,
                       const std::vector<GpuIndex>& expected, Strings& found) {
  const auto listed = identify_gpus(context, listing.gpus, expected);
  for (size_t i = 0; i < listed.size(); ++i) {
    const ReportedGpu& reported = listing.gpus[i];
    const GpuIndex index = listed[i].value_or(GpuIndex(-1));
    const auto target = context.remedied.target_of(index);
    if (!contains(expected, index)) {
      found.push_back(text("{} lists {} at {}, which {} and the variables do not lead to", name, reported.name,
                           reported.pci.value_or(PciAddress{}), source_of_gpus(context)));
    } else if (reported.isa && target && reported.isa->processor != target->str() && context.windows != nullptr) {
      found.push_back(
          text("{} takes GPU {} for {}; by its PCI id it is {}", name, index, reported.isa->processor, *target));
    } else if (reported.isa && target && reported.isa->processor != target->str()) {
      found.push_back(text("{} takes GPU {} for {}; by sysfs and the override it is {}", name, index,
                           reported.isa->processor, *target));
    }
  }
}

void add_smi_disagreements(const Context& context, const Listing& smi, Strings& found) {
  for (const GpuIndex index : context.chosen) {
    const Gpu& gpu = context.gpu(index);
    const ReportedGpu* reported = first_where(
        smi.gpus, [&](const ReportedGpu& one) { return one.pci && gpu.pci && one.pci->slot() == gpu.pci->slot(); });
    if (reported == nullptr) {
      found.push_back(text("SMI does not list {}", gpu));
    } else if (!gpu.partition && gpu.device && gpu.device->vram_bytes && reported->memory_bytes &&
               reported->memory_bytes != gpu.device->vram_bytes) {
      found.push_back(text("SMI gives GPU {} {}; sysfs gives it {}", index, byte_size(*reported->memory_bytes),
                           byte_size(*gpu.device->vram_bytes)));
    }
  }
}

void add_torch_disagreements(const Listing& torch, const Listing& hip, Strings& found) {
  // With too few, torch.device fails.
  if (torch.gpus.size() > hip.gpus.size())
    found.push_back(text("PyTorch lists {}, and HIP {}", count_of(torch.gpus.size(), "GPU"), hip.gpus.size()));
  for (size_t i = 0; i < std::min(torch.gpus.size(), hip.gpus.size()); ++i) {
    const auto& by_torch = torch.gpus[i].isa;
    const auto& by_hip = hip.gpus[i].isa;
    if (by_torch && by_hip && by_torch->processor != by_hip->processor)
      found.push_back(text("PyTorch takes cuda:{} for {}, and HIP for {}", i, *by_torch, *by_hip));
  }
}

Outcome judge_test(const Context& context, const CheckId& id, const std::string& subject) {
  if (context.software.stack.hip.empty()) return skip("HIP is not installed");
  if (!context.number_of(context.gpu().index)) return skip("HIP does not list this GPU");
  if (is_left_to_others(context, context.gpu().index)) return left_to("gpu.busy"_check).blocks(true);
  const auto results = results_of(context, id);
  if (results.empty() || results.front().result->as<HipTest>() == nullptr) return not_run(context, results);
  const HipTest& test = *results.front().result->as<HipTest>();
  if (const auto& mishap = test.not_compiled) {
    if (mishap->kind == MishapKind::unavailable) return skip("This ROCm has no hiprtc to compile the probe kernel");
    return warn("The probe kernel could not be compiled, so it was not run")
        .evidence_lines(mishap_evidence(*mishap))
        .fix({"PyTorch's own kernels do not depend on this, but MIOpen compiles in the same way. If convolutions fail "
              "too, reinstall ROCm."});
  }
  if (test.mishap && !test.mishap->is_fault()) return inconclusive(context, *test.mishap);
  if (test.mishap) {
    return with_advice(context, fail("{} {}", subject, verb_for(*test.mishap))
                                    .evidence_lines(mishap_evidence(*test.mishap))
                                    .evidence_lines(logged_evidence(context, &*test.mishap)));
  }
  if (proof_of(context, id) == Proof::undecided) return skip("No other GPU could take part");
  if (proof_of(context, id) == Proof::passed && test.free_bytes)
    return pass("HIP reports {} of free memory", byte_size(*test.free_bytes));
  if (proof_of(context, id) == Proof::passed)
    return pass("{} is right: {}", subject, join(mapped(test.results, &HostCheck::name)));
  const bool never_ran =
      std::ranges::all_of(test.results, [](const HostCheck& check) { return check.unwritten == check.total; });
  Outcome failed = fail("{} {}, and no error is reported", subject, never_ran ? "does nothing" : "gives wrong results");
  for (const HostCheck& check : test.results) {
    if (check.wrong > 0)
      failed.evidence("{}: {} of {} values are wrong, of which {} were never written", check.name, check.wrong,
                      check.total, check.unwritten);
  }
  return with_advice(context, failed.evidence_lines(logged_evidence(context, nullptr)));
}

}  // namespace

Outcome check_hsa(const Context& context) {
  return judge_listing(context, "The HSA runtime", context.software.stack.hsa, context.run.hsa, context.remedied.hsa);
}

Outcome check_hip(const Context& context) {
  // A GPU that HSA has lost is reported there.
  const auto& hsa = context.run.hsa;
  const auto in_hsa =
      hsa ? identify_gpus(context, hsa->gpus, context.remedied.hsa) : std::vector<std::optional<GpuIndex>>{};
  const auto expected = filtered(context.remedied.hip, [&](GpuIndex gpu) { return !hsa || contains(in_hsa, gpu); });
  return judge_listing(context, "HIP", context.software.stack.hip, context.run.hip, expected);
}

Outcome check_smi(const Context& context) {
  if (context.wsl != nullptr) return skip("The SMI libraries do not work under WSL");
  if (context.software.stack.smi.empty())
    return skip("Neither rocm-smi-lib nor amd-smi is installed; computing needs neither");
  const auto& listing = context.run.smi;
  if (!listing) return not_run(context);
  const char* name = file_name(listing->library).starts_with("libamd_smi") ? "amd-smi" : "rocm-smi-lib";
  if (!listing->mishap)
    return pass("{} lists {}", name, count_of(listing->gpus.size(), "GPU")).evidence_lines(list_of(*listing));
  if (listing->mishap->came_from_outside()) return inconclusive(context, *listing->mishap);
  return warn("{} {}", name, verb_for(*listing->mishap))
      .evidence("{}", listing->library)
      .evidence_lines(mishap_evidence(*listing->mishap))
      .fix({"Computing does not depend on it. For monitoring, use an rocm-smi or amd-smi that is as new as the "
            "driver."});
}

Outcome check_agreement(const Context& context) {
  const Run& measured = context.run;
  if (context.software.stack.hip.empty()) return not_applicable();
  if (!measured.hip) return not_run(context);
  const auto is_usable = [](const std::optional<Listing>& listing) { return listing && !listing->mishap; };
  Strings found;
  Strings compared = {context.windows != nullptr ? "Windows" : "sysfs", "HIP"};
  add_disagreements(context, "HIP", *measured.hip, context.remedied.hip, found);
  if (measured.hsa && is_usable(measured.hsa)) {
    compared.emplace_back("HSA");
    add_disagreements(context, "HSA", *measured.hsa, context.remedied.hsa, found);
  }
  if (measured.smi && is_usable(measured.smi)) {
    compared.emplace_back("SMI");
    add_smi_disagreements(context, *measured.smi, found);
  }
  if (measured.torch && is_usable(measured.torch)) {
    compared.emplace_back("PyTorch");
    add_torch_disagreements(*measured.torch, *measured.hip, found);
  }
  if (found.empty()) return pass("{} agree on the GPUs", join(compared));
  return warn("The layers of the stack disagree on the GPUs")
      .evidence_lines(found)
      .fix({"This usually means libraries of different ROCm releases, or a variable that a wrapper script sets. Check "
            "which each layer loads."});
}

Outcome check_hip_copies(const Context& context) {
  return judge_test(context, "runtime.copies"_check, "Copying to the GPU and back");
}

Outcome check_hip_memory(const Context& context) {
  return judge_test(context, "runtime.memory"_check, "Asking for free memory");
}

Outcome check_blas(const Context& context) {
  if (context.software.stack.rocblas.empty()) return not_applicable();
  return judge_test(context, "runtime.blas"_check, "rocBLAS's matrix product");
}

Outcome check_ggml_products(const Context& context) {
  const auto& ggml = context.software.stack.ggml;
  if (!ggml || !ggml_computes_with_rocm(context)) return not_applicable();
  if (ggml->base.empty()) return skip("It has no libggml-base to load, as in a static build");
  Outcome judged = judge_test(context, "app.products"_check, "ggml's matrix product");
  if (judged.finding.status == Status::pass)
    return pass("ggml's products of plain and quantised weights match its CPU back end");
  return judged;
}

Outcome check_hip_peer_copies(const Context& context) {
  if (context.chosen.size() < 2) return not_applicable();
  return judge_test(context, "runtime.peer_copies"_check, "Copying to the other GPUs");
}

Outcome check_probe_kernel(const Context& context) {
  return judge_test(context, "runtime.kernel"_check, "The probe kernel");
}

}  // namespace rocmcheck
