#include <fmt/format.h>

#include "ipc/observer_messages.hpp"
#include "launcher/planning/launching/launching.hpp"
#include "launcher/system/environment.hpp"
#include "launcher/system/files.hpp"
#include "model/support/error.hpp"
#include "workloads/catalog.hpp"

namespace cotenant::launcher {

std::filesystem::path observer_library() { return library_folder() / "libcotenant-observer.so"; }

std::optional<std::string> obstacle_to_injection(const model::settings& settings) {
  if (workloads::traits_of(settings).is_external) {
    return "cotenant did not start it";
  }
  if (settings.backend != backend_kind::cuda) {
    return "kernels are seen only on the CUDA back end";
  }
  environment variables = variables_of(settings.env);
  variables.merge(inherited_environment());
  if (!variables[ipc::injection_variable].empty()) {
    return fmt::format("{} already names another tool, such as a profiler",
                       ipc::injection_variable);
  }
  if (!exists(observer_library())) {
    return "the observer was not built, because the CUDA toolkit had no CUPTI";
  }
  return std::nullopt;
}

bool is_observed(const model::settings& settings) {
  return settings.observe == observe_mode::on && !obstacle_to_injection(settings);
}

void inject_observer(environment& variables, const model::settings& settings,
                     const unit_set& mask) {
  variables.erase(ipc::observer_counting_variable);
  if (settings.backend != backend_kind::cuda) {
    return;
  }
  if (const auto obstacle = obstacle_to_injection(settings)) {
    require(mask.empty(),
            fmt::format("{}: a program's mask is applied by the observer, but {}; allowed: "
                        "mps-percent under sharing mps",
                        settings.cu_masks.empty() ? "cus" : "cu-mask", *obstacle));
    return;
  }
  const bool counts = workloads::traits_of(settings).counts_launches;
  if (mask.empty() && !counts && settings.observe != observe_mode::on) {
    return;
  }
  variables[ipc::injection_variable] = observer_library();
  variables[ipc::observer_mask_variable] = unit_set_text(mask);
  variables[ipc::observer_counting_variable] = counts ? "1" : "";
}

}  // namespace cotenant::launcher
