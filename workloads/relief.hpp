#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "model/settings/setting_spec.hpp"
#include "workloads/advice.hpp"

namespace cotenant::workloads {

/// What a finding can name as the limit on a workload.
enum class bottleneck : std::uint8_t {
  link,
  device_memory,
  arithmetic,
  calls,
  input_rewriting,
  pageable_copies,
  queue_stalls,
  serial_stages,
  null_stream,
  dependency_chain,
  blocked_copies,
  starvation,
  host_part,
  idle_ranks,
  slow_rank,
  spinning_wait,
  unknown,
};

/// A change of settings that puts a finding to the test.
struct remedy {
  setting_changes changes;
  /// The finding holds if QPS changes by this factor or more, in its direction. The default is just
  /// beyond the drift between runs.
  double expected_ratio = 1.05;

  /// The finding holds instead if QPS stays between that factor and its inverse.
  bool expects_no_change = false;

  setting_changes changes_to_others;   ///< For every other tenant.
  std::optional<std::size_t> without;  ///< A tenant that is left out.
};

/// The gain expected from halving the load on a bottleneck. It is under 2, because another
/// bottleneck soon takes over.
constexpr double gain_from_half_the_load = 1.25;

/// What a workload's own settings can do about a bottleneck. Either part may be empty.
struct relief {
  std::vector<workloads::advice> advice;
  std::vector<remedy> remedies;  ///< The first that the machine can run is used.
};

/// Advice to change one setting. The same change tests it.
inline relief by_setting(advice_kind kind, const std::string& name, const std::string& value) {
  return {.advice = {proposing(kind, name, value)}, .remedies = {{.changes = {{name, value}}}}};
}

}  // namespace cotenant::workloads
