#pragma once

// Placing a fleet that is running already, so that few replicas move.

#include "analysis/search/placement/packer.hpp"

namespace cotenant::analysis {

struct numbered_plan {
  int number = 0;
  gpu_plan plan;
};

/// GPUs that pass. A share stays, pinned, on its earlier GPU if that can still carry it. Every
/// other share has a GPU to itself.
std::vector<slot> starting_gpus(const fleet& asked, const fleet_sizes& sizes, mix_knowledge& known,
                                const std::vector<numbered_plan>& earlier);

/// Gives a GPU without a number that of the earlier GPU which it resembles most, or else the lowest
/// free one. Then it sorts them.
void number_gpus(std::vector<slot>& gpus, const std::vector<numbered_plan>& earlier);

/// The replicas that stop on one GPU and start on another.
int moved_replicas(const std::vector<numbered_plan>& earlier,
                   const std::vector<numbered_plan>& now);

}  // namespace cotenant::analysis
