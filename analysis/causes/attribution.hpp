#pragma once

#include <optional>
#include <vector>

#include "analysis/causes/evidence/evidence.hpp"

namespace cotenant::analysis {

struct blame_entry {
  std::optional<std::size_t> neighbour;  ///< Null for its own mask, or if unexplained.
  finding_kind kind = finding_kind::unexplained;
  double share = 0;  ///< Share of the lost time.
};

/// What `--explain` found on taking one neighbour away.
struct removal_result {
  std::size_t neighbour = 0;
  double returned = 0;  ///< Share of the lost time that came back.
  bool confirmed = false;
};

/// Where the time went that a tenant loses in company, against running alone on the whole device.
struct blame {
  std::optional<double> lost_ms;  ///< For one query. Null if unknown or only a lower bound.
  double lost_share = 0;          ///< Share of its time in company.
  /// The same for its p99, if it misses its target only in company. A rare delay hardly moves a
  /// mean.
  std::optional<double> lost_share_of_p99;
  std::vector<blame_entry> entries;  ///< The largest first. Empty if it loses nothing beyond noise.
  std::optional<removal_result> tested;

  [[nodiscard]] double share_of(std::size_t neighbour) const;

  /// Whether some of the loss has a known neighbour or cause.
  [[nodiscard]] bool explains_any() const;

  /// The neighbour with the greatest share. Null if no neighbour has any.
  [[nodiscard]] std::optional<std::size_t> worst_neighbour() const;
};

/// The time that a query takes one of a tenant's workers: in a closed loop its share of the window,
/// and at a rate its mean latency. Null if no query completed.
std::optional<double> query_time_ms(const tenant_summary& figures);

/// The time that a query's work takes in company, for a tenant that has a baseline. It follows the
/// score if there is one, since a program may print its lines by the clock.
std::optional<double> time_in_company_ms(const tenant_evidence& load,
                                         const tenant_summary& together);

/// Divides the time that a tenant loses in the counted windows in the proportions of its observed
/// delays.
blame attribute_lost_time(const device_evidence& evidence, const tenant_evidence& load);

}  // namespace cotenant::analysis
