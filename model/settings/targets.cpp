#include "model/settings/targets.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "model/support/error.hpp"
#include "model/support/text.hpp"

namespace cotenant::inline model {
namespace {

/// Null for a target that names a figure. Throws input_error with the cause.
std::optional<latency_target> percentile_in(const figure_target& target) {
  const std::vector<std::string> parts = split(target.figure, ':');
  if (parts.size() == 1) {
    return std::nullopt;
  }
  const auto kind = enum_named<latency_kind>(canonical_name(parts[0]));
  if (!kind) {
    throw input_error("names no latency before its colon");
  }
  const std::string_view rank = trimmed(parts[1]);
  require(parts.size() == 2 && rank.size() > 1 && (rank[0] == 'p' || rank[0] == 'P'),
          "has no percentile, such as p95, after its colon");
  const double percent = parse_number(rank.substr(1));
  require(percent >= 1 && percent <= 99.999, "has a percentile outside p1 to p99.999");
  const nanoseconds limit = parse_duration(trimmed(target.limit));
  require(limit.count() > 0, "has a limit of no time");
  return latency_target{fmt::format("{}:p{}", name_of(*kind), percent), *kind, percent, limit};
}

}  // namespace

figure_target codec::target::parse(std::string_view text) {
  const std::vector<std::string> sides = split(text, '=');
  require(sides.size() == 2 && !sides[0].empty() && !sides[1].empty() &&
              sides[0].find_first_of("<>") == std::string::npos,
          "is not a figure, = and a limit");
  const figure_target given{sides[0], sides[1]};
  const auto percentile = percentile_in(given);
  return percentile ? figure_target{percentile->name, duration_text(percentile->limit)} : given;
}

std::vector<latency_target> tenant_settings::latency_targets() const {
  std::vector<latency_target> all;
  const auto add_p99 = [&](const char* name, latency_kind kind, std::optional<nanoseconds> limit) {
    if (limit) {
      all.push_back({.name = name, .kind = kind, .limit = *limit});
    }
  };
  add_p99("slo-p99", latency_kind::whole, slo_p99);
  add_p99("slo-first-token", latency_kind::first_token, slo_first_token);
  add_p99("slo-token-gap", latency_kind::token_gap, slo_token_gap);
  for (const figure_target& each : slo) {
    if (const auto percentile = percentile_in(each)) {
      all.push_back(*percentile);
    }
  }
  return all;
}

std::vector<figure_target> tenant_settings::figure_targets() const {
  std::vector<figure_target> others = slo;
  std::erase_if(others, [](const figure_target& each) { return percentile_in(each).has_value(); });
  return others;
}

std::optional<nanoseconds> tenant_settings::limit_for(latency_kind kind) const {
  std::optional<nanoseconds> lowest;
  for (const latency_target& each : latency_targets()) {
    if (each.kind == kind) {
      lowest = std::min(each.limit, lowest.value_or(each.limit));
    }
  }
  return lowest;
}

}  // namespace cotenant::inline model
