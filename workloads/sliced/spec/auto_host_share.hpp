#pragma once

#include <cstdint>
#include <functional>
#include <optional>

namespace cotenant::workloads {

/// What `host-share auto` comes to, in percent. A query has `parts` that cannot be divided.
/// `measure` gives the QPS with a share, or null if that share is refused; it is called about eight
/// times.
int best_host_share(std::int64_t parts,
                    const std::function<std::optional<double>(int percent)>& measure);

}  // namespace cotenant::workloads
