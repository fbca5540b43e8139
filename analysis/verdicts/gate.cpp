#include "analysis/verdicts/gate.hpp"

#include <algorithm>

#include <boost/math/special_functions/beta.hpp>

#include "analysis/lists.hpp"
#include "analysis/runs/joining/merge.hpp"
#include "workloads/catalog.hpp"

namespace cotenant::analysis {
namespace {

struct watched_figure {
  std::string_view key;
  /// A tail varies so much between trials that a small loss can seldom be ruled out.
  bool is_tail = false;
};

/// Built-in work in a closed loop is run for its throughput alone.
std::vector<watched_figure> watched_figures(const model::settings& settings) {
  if (!settings.paced() && !settings.has_latency_target() &&
      !workloads::traits_of(settings).takes_command) {
    return {};
  }
  std::vector<watched_figure> all{{"p50_ms"},
                                  {"p99_ms", true},
                                  {"first_token_p50_ms"},
                                  {"first_token_p99_ms", true},
                                  {"token_gap_p50_ms"},
                                  {"token_gap_p99_ms", true}};
  // At a rate, the tokens are those that are asked for.
  if (!settings.paced()) {
    all.push_back({"tokens_per_s"});
  }
  return all;
}

/// How much worse a ratio is than 1.
double loss_at(const comparison& compared, double ratio) {
  return compared.higher_is_faster ? 1 - ratio : ratio - 1;
}

void hold(const comparison& compared, bool is_tail, double tolerated_loss,
          std::vector<gate_miss>& misses) {
  constexpr double striking_loss = 1;
  if (compared.excludes_loss(tolerated_loss)) {
    return;
  }
  const double loss = loss_at(compared, compared.ratio.value_or(1));
  const auto& range = compared.ratio_ci95;
  const double least_loss =
      range ? std::min(loss_at(compared, range->low), loss_at(compared, range->high)) : 0;
  const bool is_proven = compared.falls_behind ||
                         (loss >= tolerated_loss && least_loss > (is_tail ? tolerated_loss : 0));
  if (is_proven || !is_tail || loss > std::max(striking_loss, tolerated_loss)) {
    misses.push_back({gate_fault::figure, is_proven, compared.request.candidate, compared});
  }
}

/// Whether the candidate's share of errors is greater by more than chance.
bool has_more_errors(const tenant_summary& before, const tenant_summary& after) {
  constexpr double chance = 0.01;
  const auto requests = [](const tenant_summary& each) {
    return static_cast<double>(each.latency.count() + each.error_count());
  };
  return after.error_count() > 0 &&
         boost::math::ibeta(static_cast<double>(after.error_count()),
                            static_cast<double>(before.error_count()) + 1,
                            requests(after) / (requests(before) + requests(after))) < chance;
}

std::vector<gate_miss> figure_misses(std::span<const comparison> comparisons,
                                     std::span<const point_summary> points, double tolerated_loss) {
  std::vector<gate_miss> misses;
  for (const comparison& main : comparisons) {
    hold(main, /*is_tail=*/false, tolerated_loss, misses);
    const figure_subject before{points[main.request.baseline], main.tenant};
    const figure_subject after{points[main.request.candidate], main.tenant};
    if (main.request.metric || !before.point.measured() || !after.point.measured()) {
      continue;
    }
    const auto by = [&](std::string_view key) {
      comparison_request request = main.request;
      request.metric = key;
      return compare_tenant(request, before, after, comparisons.size());
    };
    if (has_more_errors(before.summary(), after.summary())) {
      misses.push_back({gate_fault::figure, true, main.request.candidate, by("errors")});
    }
    for (const auto& [key, is_tail] : watched_figures(after.settings())) {
      if (const comparison other = by(key); other.metric != main.metric && other.ratio) {
        hold(other, is_tail, tolerated_loss, misses);
      }
    }
  }
  return misses;
}

}  // namespace

gate_outcome gate_of(const model::results& results, std::span<const comparison> comparisons,
                     std::span<const point_summary> points, double tolerated_loss) {
  std::vector<gate_miss> misses = figure_misses(comparisons, points, tolerated_loss);
  for (gate_miss& each : misses) {
    each.is_proven |= !points[each.point].measured();
  }
  // A part may have been dealt none of the comparisons.
  if (comparisons.empty() && (results.paired || !results.runs.front().part)) {
    misses.push_back({gate_fault::nothing_compared, true});
  }
  if (results.paired) {
    for (const std::size_t index : unmatched_points(results)) {
      misses.push_back({gate_fault::no_match, true, index});
    }
  }
  for (const std::size_t index : set_of(results.comparisons, &comparison_request::candidate)) {
    if (const auto met = points[index].targets_met();
        met != true && (results.paired || !results.runs.front().expects_misses)) {
      misses.push_back({gate_fault::target, met.has_value(), index});
    }
  }
  std::ranges::stable_partition(misses, &gate_miss::is_proven);
  return {tolerated_loss, std::move(misses)};
}

}  // namespace cotenant::analysis
