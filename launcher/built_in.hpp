#pragma once

#include <string_view>
#include <vector>

// What the build puts into the launcher.
namespace cotenant::launcher {

std::string_view release_number();

/// Empty if it was not built from a git checkout.
std::string_view source_commit();

std::string_view built_backends();

struct ready_study {
  std::string_view name;
  std::string_view text;
};

std::vector<ready_study> ready_studies();

}  // namespace cotenant::launcher
