#pragma once

#include <fmt/format.h>

#include "model/settings/declare.hpp"

namespace cotenant::workloads {

/// Throws input_error if built-in work is to have more queries in flight than it can.
inline void check_built_in_inflight(int inflight) {
  constexpr int most = 256;
  require(inflight <= most,
          fmt::format("inflight: '{}' is out of range for built-in work; allowed: 1 to {}",
                      inflight, most));
}

/// Declares `inflight` for one of the workloads that have it, each of which keeps it in its own
/// block.
template <class Block>
setting_spec declare_inflight(int Block::* member,
                              std::function<bool(const model::settings&)> applies) {
  return declare(member, codec::integer{1, 1024},
                 {.name = "inflight",
                  .default_text = "1",
                  .help = "Queries in flight per worker, or in a chain of stages. In built-in work "
                          "each has its own buffers, and there are at most 256.",
                  .needs = "workload add, matmul or stages, or a server in a closed loop",
                  .applies = std::move(applies),
                  .axis = {.resource = resource_kind::helps, .down_rank = 50}});
}

}  // namespace cotenant::workloads
