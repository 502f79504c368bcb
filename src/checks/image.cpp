#include "base/paths.h"
#include "catalog/targets.h"
#include "checks/advice.h"
#include "checks/areas.h"
#include "checks/install_advice.h"
#include "model/platform.h"
#include "model/software.h"
#include "predict/coverage.h"

namespace rocmcheck {

namespace {

std::string user_of(const ContainerStart& start) { return start.user.empty() ? "root" : "the user " + start.user; }

Outcome describe_obstacle(const Context& context, const ContainerStart& start, const Obstacle& obstacle) {
  const std::string& path = obstacle.path;
  const std::string rights =
      text("{} has the mode {:o}, and belongs to user {}", obstacle.at, obstacle.mode, obstacle.owner);
  switch (obstacle.kind) {
    case ObstacleKind::unknown_user:
      return fail("The container cannot start, since its user {} does not exist", path)
          .evidence("/etc/passwd lacks that name")
          .fix({"Make it before the USER line.", {ShellCommand("useradd --create-home {}", {path})}});
    case ObstacleKind::unknown_group:
      return fail("The container cannot start, since its group {} does not exist", path)
          .evidence("/etc/group lacks that name")
          .fix({"Make it before the USER line.", {ShellCommand("groupadd {}", {path})}});
    case ObstacleKind::dangling:
      return fail("{} is a link to nothing", path)
          .evidence("It leads to {}, which is not in the image", obstacle.at)
          .fix({"Copy that too, from the stage that made the link, or start both stages from one image.",
                {ShellCommand("COPY --from=STAGE {} {}", Strings(2, parent_of(parent_of(obstacle.at))))}});
    case ObstacleKind::closed:
      return fail("{} is out of reach for {}", path, user_of(start))
          .evidence("{}", rights)
          .fix({"Install it in a place such as /opt, or open the way before the USER line.",
                {ShellCommand("chmod a+rX {}", {obstacle.at})}});
    case ObstacleKind::not_executable:
      return fail("{} may not be run by {}", path, user_of(start))
          .evidence("{}", rights)
          .fix({"Allow that, before any USER line.", {ShellCommand("chmod a+rx {}", {obstacle.at})}});
    case ObstacleKind::carriage_return:
      return fail("{} cannot start, since it has Windows' line endings", path)
          .evidence("Its first line ends with a carriage return, which Linux takes as part of the interpreter's name")
          .fix({"Convert it.", {ShellCommand("sed -i 's/\\r$//' {}", {path})}});
    case ObstacleKind::missing:
      break;
  }
  return fail("The container needs {}, which is not in the image", path)
      .evidence_lines(variable_evidence(context, "PATH"))
      .fix({"Install it, or change ENTRYPOINT, CMD or PATH to lead to one that is there."});
}

}  // namespace

Outcome check_image_start(const Context& context) {
  const auto& start = context.image->start;
  if (!start) return not_applicable();
  if (start->obstacle) return describe_obstacle(context, *start, *start->obstacle).blocks(false);
  if (!start->unfollowed.empty()) {
    return warn("The container's start could be followed only in part")
        .evidence_lines(mapped(start->unfollowed, &SourceLine::str))
        .fix({"The image was judged without those lines. Set what matters with ENV or a plain export, or waive this."});
  }
  if (start->program.empty()) return pass("The container starts as {}", user_of(*start));
  return pass("The container starts {} as {}", start->program, user_of(*start));
}

Outcome check_image_rocm(const Context& context) {
  const Software& software = context.software;
  if (software.torch && software.torch->flavour != Flavour::rocm) return left_to("torch.build"_check);
  if (software.stack.ggml && !software.stack.ggml->uses_rocm()) return not_applicable();
  if (software.installs.empty() && !software.torch && !software.stack.ggml) {
    return fail("The image has no ROCm")
        .evidence("No libhsa-runtime64.so or libamdhip64.so lies anywhere in it")
        .fix({"Install a ROCm build of PyTorch, or start from a ROCm base image."});
  }
  if (!software.components.empty())
    return pass("The image has ROCm{}", software.torch ? " and PyTorch" : ", and is judged without PyTorch");
  return warn("The image has ROCm's runtime and no GPU code, so no target could be judged")
      .evidence_lines(mapped(software.installs, &RocmInstall::str))
      .fix({"Gate the image that adds PyTorch or the application."});
}

Outcome check_image_python(const Context& context) {
  const auto& python = context.software.python;
  if (!python || !context.software.torch) return not_applicable();
  const ContainerStart start = context.image->start.value_or(ContainerStart{});
  const bool is_passed_by =
      start.runs_python_code && start.program != python->executable && context.request.python.empty();
  if (!python->is_off_path && !is_passed_by) return pass("{} has PyTorch", python->executable);
  Outcome found = warn("PyTorch is not in the Python that PATH leads to");
  if (is_passed_by) found = fail("The container runs {}, which has no PyTorch", start.program).blocks(false);
  found.evidence("It was found at {}", context.software.torch->described_by)
      .about_file(context.software.torch->described_by)
      .evidence_lines(variable_evidence(context, "PATH"));
  if (!python->is_off_path) return found.fix({text("Make ENTRYPOINT or CMD run {}.", python->executable)});
  if (file_name(python->prefix) == ".local")
    return found.fix({"It is installed for another user than the container's. Install it without --user."});
  return found.fix({"Put that environment first, and start its Python by its bare name.",
                    {ShellCommand("ENV PATH={}:$PATH", {python->prefix + "/bin"})}});
}

Outcome check_image_targets(const Context& context) {
  if (!context.image->lists_targets || context.components.empty()) return not_applicable();
  if (context.gpus.empty()) {
    Outcome failed = fail("No target has code in every required component");
    for (const Component& component : context.components) {
      for (const Inventory& part : component.parts)
        failed.evidence("{} holds {}", part.path, join(mapped(part.targets, &TargetTotal::target)))
            .about_file(part.path);
    }
    return failed.fix(install_pytorch(context));
  }
  Outcome listed = pass("The image supports {}",
                        join(mapped(context.gpus, [](const Gpu& gpu) { return gpu.target.value_or(GfxTarget{}); })));
  std::map<GfxTarget, Strings> relatives;
  for (const TargetInfo& info : known_targets()) {
    const auto sound = soundest_target(context, {.target = info.name});
    if (sound && sound->target != info.name) relatives[sound->target].push_back(info.name.str());
  }
  for (const auto& [target, names] : relatives)
    listed.evidence("With {}={}, also {}", kOverrideVariable, target.override_value(), join(names));
  return listed;
}

}  // namespace rocmcheck
