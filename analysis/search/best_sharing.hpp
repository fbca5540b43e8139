#pragma once

#include <optional>
#include <string>
#include <vector>

#include "analysis/search/search.hpp"

namespace cotenant::analysis {

/// A search for how replicas, or several tenants, should share a device.
struct sharing_question {
  std::vector<model::scenario>
      starts;  ///< One for each combination of the values that the user listed.
  device_info device;
  bool has_site_share = false;    ///< Workers have to be MPS clients.
  std::optional<int> site_units;  ///< What an inherited CU mask leaves of the device.
};

/// Tries the ways of sharing from the plainest on, each only as far as it takes to protect the
/// tenants that have a rate or a target:
///
///     time slices -> side by side, with and without priorities -> units -> shares -> more replicas
///
/// Null if the first start cannot be measured.
std::optional<search_result> best_sharing(search& engine, const sharing_question& question);

}  // namespace cotenant::analysis
