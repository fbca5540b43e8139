#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "analysis/causes/facts.hpp"
#include "analysis/statistics/statistics.hpp"
#include "model/results/results.hpp"
#include "workloads/relief.hpp"

namespace cotenant::analysis {

enum class finding_kind : std::uint8_t {
  queue_sharing,
  context_switching,
  link_saturated,
  compute_saturated,
  memory_saturated,
  host_bound,
  pageable_memory,
  no_overlap,
  dependency_bound,
  queue_oversubscribed,
  rate_limited,
  no_effect,
  throttled,
  foreign_process,
  time_sliced,
  copy_blocked,
  starved,
  peer_bound,
  unexplained,
};
constexpr auto names_of(finding_kind) {
  return names("queue-sharing", "context-switching", "link-saturated", "compute-saturated",
               "memory-saturated", "host-bound", "pageable-memory", "no-overlap",
               "dependency-bound", "queue-oversubscribed", "rate-limited", "no-effect", "throttled",
               "foreign-process", "time-sliced", "copy-blocked", "starved", "peer-bound",
               "unexplained");
}

/// With a resource this full, removing any other cause would gain next to nothing.
constexpr double full_share = 0.9;

/// A resource that is less full than this is not called saturated.
constexpr double least_saturated_share = 0.6;

/// What an experiment showed.
struct experiment_result {
  std::string change;           ///< "--hw-queues 8".
  bool by_p99 = false;          ///< Otherwise it goes by the speed.
  std::optional<double> ratio;  ///< The speed-up. Null if no query completed without the change.
  std::optional<interval> ratio_ci95;
  double treated_qps = 0;
  bool expected_no_change = false;
  bool confirmed = false;
};

/// Why `--explain` has no result for a finding.
struct untested_reason {
  std::string error;
  std::optional<std::string> failed_change;  ///< Null if no experiment could be planned.
};

struct finding {
  finding_kind kind = finding_kind::unexplained;
  /// How much of the time, or of a ceiling, this accounts for. Null for what is only worth knowing.
  std::optional<double> share;
  facts::any facts;
  std::vector<workloads::advice> advice;
  std::size_t tenant = 0;  ///< The tenant that it is about, and that the remedies change.
  std::vector<workloads::remedy> remedies;  ///< The first that the machine can run is used.
  std::optional<experiment_result> tested;
  std::optional<untested_reason> untested;
  bool caused_by_neighbours = false;

  /// Whether it is about the device, whichever tenant it is filed under.
  [[nodiscard]] bool concerns_all_tenants() const {
    return kind == finding_kind::throttled || kind == finding_kind::foreign_process;
  }
};

/// The finding, with a cure's remedies after its own. The cure's advice serves if it has none.
inline finding cured_by(const workloads::relief& cure, finding found) {
  found.remedies.insert(found.remedies.end(), cure.remedies.begin(), cure.remedies.end());
  if (found.advice.empty()) {
    found.advice = cure.advice;
  }
  return found;
}

/// The first finding that explains this tenant's figures, or null.
inline const finding* main_finding(const std::vector<finding>& findings, std::size_t tenant) {
  const auto found = std::ranges::find_if(findings, [&](const finding& each) {
    return each.tenant == tenant && (each.share || each.kind == finding_kind::unexplained);
  });
  return found == findings.end() ? nullptr : &*found;
}

}  // namespace cotenant::analysis
