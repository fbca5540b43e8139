#pragma once

#include <string>

#include "analysis/profiles/profile.hpp"

namespace cotenant::launcher {

struct profile_file {
  analysis::profile contents;
  std::string checksum;
};

/// Reads a file that `launcher profile` wrote, and runs nothing. Throws input_error with its name
/// and the cause.
profile_file read_profile(const std::string& path);

/// What a tenant with this profile starts from: its program as it was profiled, and the defaults
/// of all that is simulated.
model::settings profiled_settings(const analysis::profile& program);

}  // namespace cotenant::launcher
