#pragma once

#include <string>
#include <string_view>
#include <vector>

// What the build puts into the launcher.
namespace cotenant::launcher {

std::string_view release_number();
/// "0.1.0+1a2b3c4d5e", with the commit if it was built from a git checkout.
std::string version_text();

std::string_view built_backends();

struct ready_study {
  std::string_view name;
  std::string_view text;
};

std::vector<ready_study> ready_studies();

/// The text of export/supervisor.bash.
std::string_view supervisor_functions();

}  // namespace cotenant::launcher
