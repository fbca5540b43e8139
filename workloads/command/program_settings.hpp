#pragma once

#include <string>
#include <vector>

#include "workloads/workload_spec.hpp"

namespace cotenant::workloads::program {

struct program_settings {
  std::vector<std::string> command;
  std::vector<std::string> params;
  reuse_mode reuse{};
};

}  // namespace cotenant::workloads::program
