#include "launcher/system/environment.hpp"

#include <algorithm>

#include <unistd.h>

#include "model/support/names.hpp"
#include "model/support/text.hpp"

namespace cotenant::launcher {
namespace {

bool is_program(const std::filesystem::path& path) {
  std::error_code ignored;
  return std::filesystem::is_regular_file(path, ignored) && access(path.c_str(), X_OK) == 0;
}

std::filesystem::path own_folder() {
  return std::filesystem::read_symlink("/proc/self/exe").parent_path();
}

}  // namespace

environment inherited_environment() {
  environment variables;
  for (const char* const* entry = environ; *entry != nullptr; ++entry) {
    const std::string text = *entry;
    if (const auto equals = text.find('='); equals != std::string::npos) {
      variables.emplace(text.substr(0, equals), text.substr(equals + 1));
    }
  }
  return variables;
}

environment gpu_variables(const environment& all) {
  // The prefixes are narrow, because CUDA_ alone would also match paths and users' own variables.
  constexpr auto prefixes =
      names("CUDA_VISIBLE_DEVICES", "CUDA_DEVICE_", "CUDA_LAUNCH_BLOCKING", "CUDA_MODULE_",
            "CUDA_MPS_ACTIVE_", "CUDA_MPS_CLIENT_", "CUDA_MPS_ENABLE_", "CUDA_MPS_PINNED_",
            "CUDA_MPS_SM_", "CUDA_SCALE_LAUNCH_QUEUES", "CUDA_AUTO_BOOST", "CUDA_FORCE_",
            "CUDA_DISABLE_", "HIP_VISIBLE_DEVICES", "HIP_LAUNCH_BLOCKING", "HIP_FORCE_",
            "HIP_HOST_COHERENT", "ROCR_VISIBLE_DEVICES", "ROC_GLOBAL_CU_MASK", "ROC_ACTIVE_WAIT_",
            "HSA_CU_MASK", "HSA_ENABLE_", "HSA_XNACK", "HSA_OVERRIDE_GFX_VERSION",
            "GPU_MAX_HW_QUEUES", "GPU_ENABLE_WGP_MODE", "GPU_FORCE_BLIT_", "GPU_DEVICE_ORDINAL",
            "AMD_SERIALIZE_", "AMD_DIRECT_DISPATCH", "DEBUG_HIP_", host_queues_variable);
  environment kept = all;
  std::erase_if(kept, [&](const auto& entry) {
    return std::ranges::none_of(
        prefixes, [&](std::string_view prefix) { return entry.first.starts_with(prefix); });
  });
  return kept;
}

std::optional<std::filesystem::path> find_program(const std::string& name,
                                                  const environment& variables) {
  if (name.find('/') != std::string::npos) {
    return is_program(name) ? std::optional{name} : std::nullopt;
  }
  const auto path = variables.find("PATH");
  for (const auto& folder :
       split(path != variables.end() ? path->second : "/usr/local/bin:/usr/bin:/bin", ':')) {
    if (auto candidate = std::filesystem::path{folder} / name; is_program(candidate)) {
      return candidate;
    }
  }
  return std::nullopt;
}

std::filesystem::path library_folder() {
  return (exists(own_folder() / "lib") ? own_folder() : own_folder().parent_path()) / "lib";
}

std::optional<std::filesystem::path> find_helper(const std::string& name) {
  const auto home = own_folder();
  // In a build tree, and in an installed one.
  for (const auto& folder : {home / "libexec", home.parent_path() / "libexec" / "cotenant"}) {
    if (is_program(folder / name)) {
      return folder / name;
    }
  }
  return std::nullopt;
}

}  // namespace cotenant::launcher
