#pragma once

#include "model/settings/settings.hpp"

namespace cotenant::workloads::command {

enum class cpu_rule : std::uint8_t { all, split, listed };

struct cpu_request {
  cpu_rule rule = cpu_rule::all;
  unit_set listed;
};

/// The settings that the workloads with a command share. Each declares those that it has.
struct program_settings {
  std::vector<std::string> command;
  std::vector<std::string> params;
  reuse_mode reuse{};
  std::optional<std::string> folder;
  cpu_request cpus;
  std::optional<std::string> ready;
  std::optional<std::string> score;
  score_direction score_better{};
};

}  // namespace cotenant::workloads::command
