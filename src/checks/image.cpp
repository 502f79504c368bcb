#include "catalog/targets.h"
#include "checks/advice.h"
#include "checks/areas.h"

namespace rocmcheck {
namespace {

std::string spell_step(const std::string& step) {
  constexpr size_t kLongest = 300;
  const std::string words =
      join(tokens(replace_all(replace_all(step, "/bin/sh -c #(nop)", ""), "# buildkit", "")), " ");
  return shortened(words, kLongest);
}

std::string spell_layer(const ImageFacts& image, size_t layer) {
  const std::string step = layer < image.layers.size() ? spell_step(image.layers[layer].step) : "";
  return text("layer {} of {}{}", layer + 1, image.layers.size(), step.empty() ? "" : text(" ({})", step));
}

}  // namespace

Outcome check_image_rocm(const Context& context) {
  const Software& software = context.software;
  if (!context.facts.image) return not_applicable();
  if (software.torch && software.torch->flavour != Flavour::rocm) return left_to("torch.build");
  if (software.installs.empty() && !software.torch) {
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
  if (!context.facts.image || !python || !context.software.torch) return not_applicable();
  if (!python->is_off_path) return pass("{} has PyTorch", python->executable);
  return warn("PyTorch is not in the Python that PATH leads to")
      .evidence("It was found at {}", context.software.torch->described_by)
      .evidence("PATH={}", value_or_empty(context.environment, "PATH"))
      .fix({text("Unless the entrypoint activates that environment, add to the Dockerfile: ENV PATH={}/bin:$PATH",
                 python->prefix)});
}

Outcome check_image_targets(const Context& context) {
  const Facts& facts = context.facts;
  if (!facts.image || !facts.image->lists_targets || context.software.components.empty()) return not_applicable();
  if (facts.gpus.empty()) {
    Outcome failed = fail("No target has code in every required component");
    for (const Component& component : context.software.components) {
      for (const Inventory& part : component.parts)
        failed.evidence("{} holds {}", part.path, join(mapped(part.targets, &TargetTotal::target)));
    }
    return failed.fix(install_pytorch(context));
  }
  Outcome listed = pass("The image supports {}",
                        join(mapped(facts.gpus, [](const Gpu& gpu) { return gpu.target.value_or(GfxTarget{}); })));
  std::map<GfxTarget, Strings> relatives;
  for (const TargetInfo& info : known_targets()) {
    const auto sound = soundest_target(facts, {.target = info.name});
    if (sound && sound->target != info.name) relatives[sound->target].push_back(info.name.str());
  }
  for (const auto& [target, names] : relatives)
    listed.evidence("With {}={}, also {}", kOverrideVariable, target.override_value(), join(names));
  return listed;
}

Outcome check_baked_filters(const Context& context) {
  for (const char* variable : {kRocrFilter, kHipFilter, kCudaFilter}) {
    const auto value = value_of(context.environment, variable);
    if (!value) continue;
    const std::string first = trim(split(*value, ',').front());
    const bool hides_all = !parse_number<unsigned>(first) && !lower(first).starts_with("gpu-");
    return outcome(hides_all ? Status::fail : Status::warn, "The image's {} {}", variable,
                   hides_all ? "hides every GPU" : "picks GPUs on every machine that runs it")
        .evidence_lines(variable_evidence(context, variable))
        .fix(change_variables(context, {.unset = {variable}}));
  }
  return pass("No variable hides a GPU");
}

void blame_layers(const ImageFacts& image, Finding& finding) {
  const std::string said = join(finding.evidence, " ") + " ";
  const auto is_named = [&](const std::string& path) {
    return has_text(said, path + " ") || has_text(said, path + ":");
  };
  for (const auto& [name, step] : image.variable_steps) {
    if (has_text(said, name + "=")) finding.evidence.push_back("Set by " + spell_step(step));
  }
  for (const auto& [path, layer] : image.removed) {
    const bool is_torch = finding.id == "torch.build" && library_family(path) == "libtorch_hip";
    if (is_torch) finding.evidence.push_back(text("The ROCm build was replaced in {}", spell_layer(image, layer)));
    if (!is_torch && has_text(said, "needs " + library_family(path)))
      finding.evidence.push_back(text("{} was deleted in {}", path, spell_layer(image, layer)));
  }
  std::map<size_t, Strings> by_layer;
  for (const auto& [path, origin] : image.origins) {
    if (is_named(path))
      by_layer[origin.layer].push_back(
          file_name(path) + (origin.replaced ? text(", which replaced that of layer {},", *origin.replaced + 1) : ""));
  }
  for (const auto& [layer, names] : by_layer)
    finding.evidence.push_back(text("{} came with {}", join(names, " and "), spell_layer(image, layer)));
}

}  // namespace rocmcheck
