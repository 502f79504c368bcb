#include "model/record.h"

namespace rocmcheck {
namespace {

void give_access(const OwnAccess& access, Inspection& inspection) {
  auto* native = std::get_if<LinuxPlatform>(&inspection.platform);
  if (native == nullptr) return;
  native->driver.kfd = access.kfd;
  native->system.container = access.container;
  for (Gpu& gpu : inspection.gpus) {
    if (!gpu.node) continue;
    if (const auto* own = first_with(access.render_nodes, &DeviceFile::path, gpu.node->render.path))
      gpu.node->render = *own;
  }
}

}  // namespace

Record Record::of_application(size_t index) const {
  const Application& application = inspection.applications.at(index);
  Record view{request, started, complete, {inspection.complete, inspection.platform, inspection.gpus, {application}}};
  if (application.access) give_access(*application.access, view.inspection);
  view.request.app = application.origin.path;
  view.request.all_apps = false;
  // These are the main application's alone.
  view.request.job.reset();
  view.request.soak_seconds.reset();
  if (const auto* own = first_with(runs_of_others, &ApplicationRuns::application, index)) {
    view.runs = own->runs;
  } else {
    view.request.level = Level::passive;
  }
  return view;
}

}  // namespace rocmcheck
