#pragma once

#include "model/settings/declare.hpp"

namespace cotenant::workloads {

/// Declares `inflight` for one of the workloads that have it, each of which keeps it in its own
/// block.
template <class Block>
setting_spec declare_inflight(int Block::* member,
                              std::function<bool(const model::settings&)> applies) {
  return declare(member, codec::integer{1, 1024},
                 {.name = "inflight",
                  .default_text = "1",
                  .help = "Queries in flight per worker. In built-in work each has its own buffers "
                          "and streams, and there are at most 256.",
                  .column = 27,
                  .needs = "a built-in workload, or a server in a closed loop",
                  .applies = std::move(applies),
                  .resource = resource_kind::helps,
                  .down_rank = 50});
}

}  // namespace cotenant::workloads
