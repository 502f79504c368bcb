#include "probes/runtime/runtime_probes.h"

#include <cstdlib>

#include "base/json_codec.h"
#include "os/channel.h"
#include "os/process.h"
#include "probes/runtime/in_child.h"

namespace rocmcheck {
namespace {

struct Question {
  Suite suite = Suite::hsa;
  RocmLibraries libraries;
  HipDevices devices;
  ROCMCHECK_FIELDS(suite, libraries, devices)
};

std::string step_in_flight;

Json answer(const Question& question) {
  const auto& [suite, libraries, devices] = question;
  if (suite == Suite::hsa) return encode(list_hsa(libraries));
  if (suite == Suite::smi) return encode(list_smi(libraries));
  if (suite == Suite::hip) return encode(list_hip(libraries));
  if (suite == Suite::hip_copies) return encode(test_copies(libraries, devices.own));
  if (suite == Suite::hip_memory) return encode(test_memory_info(libraries, devices.own));
  if (suite == Suite::hip_peer_copies) return encode(test_peer_copies(libraries, devices.own, devices.peers));
  if (suite == Suite::ggml) return encode(test_ggml(libraries, devices.own));
  if (suite == Suite::blas) return encode(test_blas(libraries, devices.own));
  return encode(test_kernel(libraries, devices.own));
}

Json answer_or_mishap(const Frame& request) {
  Mishap mishap;
  try {
    return answer(decode<Question>(parse_json(request.header)));
  } catch (const CallFailed& failed) {
    mishap = {failed.kind, step_in_flight, failed.detail};
  } catch (const BadInput& bad) {
    mishap = {MishapKind::error, step_in_flight, bad.what()};
  }
  return {{"mishap", encode(mishap)}};
}

}  // namespace

void announce_step(const std::string& step) {
  step_in_flight = step;
  send_to_parent(dump_json(step));
}

void serve_probe() {
  const auto request = receive_from_parent();
  const bool answered = request && send_to_parent(dump_json(answer_or_mishap(*request)));
  std::fflush(nullptr);
  std::_Exit(answered ? 0 : 2);
}

RuntimeProbes::RuntimeProbes(Stack stack, Command launch, Seconds limit)
    : stack_(std::move(stack)), launch_(std::move(launch)), limit_(limit) {
  launch_.arguments = {relaunch_path(), std::string(kProbeCommand)};
  // Keeps rocm-smi from leaving mutexes in /dev/shm.
  launch_.environment["RSMI_MUTEX_THREAD_ONLY"] = "1";
  if (is_dll(stack_.hip)) {
    // The child is not the application, and so has to be led to the DLLs that this would find.
    Strings folders;
    for (const Library& library : stack_.libraries) {
      if (!library.path.empty()) add_once(folders, with_backslashes(parent_of(library.path)));
    }
    folders.push_back(value_or_empty(launch_.environment, "PATH"));
    launch_.environment["PATH"] = join(folders, ";");
    return;
  }
  if (stack_.ggml) launch_.environment = with_own_path(*stack_.ggml, launch_.environment);
  if (!stack_.extra_search_path.empty()) {
    std::string& path = launch_.environment["LD_LIBRARY_PATH"];
    path += (path.empty() ? "" : ":") + stack_.extra_search_path;
  }
}

template <class Answer>
Answer RuntimeProbes::ask(Suite suite, const HipDevices& devices, std::string* printed) const {
  constexpr const char* kFirstStep = "starting";
  std::string step = kFirstStep;
  Answer reply;
  const auto child = Child::start(launch_);
  if (!child) {
    reply.mishap = Mishap{MishapKind::not_started, step, child.error().message};
    return reply;
  }
  const RocmLibraries libraries{
      stack_.comgr, stack_.hsa, stack_.hip, stack_.hiprtc, stack_.smi, stack_.rocblas, stack_.ggml.value_or(Ggml{})};
  (*child)->send(dump_json(encode(Question{suite, libraries, devices})), {}, limit_);
  std::optional<Answer> answered;
  while (const auto frame = (*child)->receive(limit_)) {
    const auto message = parsing("the probe", [&] { return parse_json(frame->header); });
    if (message && message->is_string()) {
      step = message->template get<std::string>();
      continue;
    }
    if (const auto decoded = parsing("the probe", [&] { return decode<Answer>(or_reject(message)); }))
      answered = *decoded;
    break;
  }
  // Waiting lets the driver release the GPU, which would otherwise look busy to the next run.
  const Ending ending = (*child)->end();
  if (printed != nullptr) *printed = ending.output;
  Mishap mishap = Mishap::from_ending(ending, step, limit_);
  if (answered) {
    if (answered->mishap) answered->mishap->output = mishap.output;
    return *answered;
  }
  if (step == kFirstStep && mishap.is_fault()) mishap.kind = MishapKind::not_started;
  reply.mishap = mishap;
  return reply;
}

Listing RuntimeProbes::hsa() const {
  auto listing = ask<Listing>(Suite::hsa, {});
  listing.library = stack_.hsa;
  return listing;
}

Listing RuntimeProbes::smi() const {
  auto listing = ask<Listing>(Suite::smi, {});
  listing.library = stack_.smi;
  return listing;
}

Listing RuntimeProbes::hip() const {
  auto listing = ask<Listing>(Suite::hip, {});
  listing.library = stack_.hip;
  return listing;
}

HipTest RuntimeProbes::test(Suite suite, const HipDevices& devices) const {
  auto test = ask<HipTest>(suite, devices);
  // A compiler or a CPU back end that aborts or stalls says nothing about the GPU.
  if (test.mishap && test.mishap->step == kCompileStep && test.mishap->kind != MishapKind::interrupted) {
    test.not_compiled = std::exchange(test.mishap, std::nullopt);
  }
  if (test.mishap && test.mishap->step == kGgmlReferenceStep && test.mishap->is_fault())
    test.mishap->kind = MishapKind::unavailable;
  return test;
}

std::string RuntimeProbes::output_of(Suite suite, const HipDevices& devices) const {
  std::string printed;
  // Only the mishap is read of the answer, and every kind has one.
  ask<HipTest>(suite, devices, &printed);
  return printed;
}

}  // namespace rocmcheck
