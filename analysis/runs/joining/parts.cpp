#include "analysis/runs/joining/parts.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include <boost/math/statistics/univariate_statistics.hpp>

#include "analysis/lists.hpp"
#include "analysis/runs/joining/run_identity.hpp"

namespace cotenant::analysis {
namespace {

// Healthy machines of one kind differ by a few percent.
constexpr double least_oddness = 0.05;

// They differ much more where the link is the limit, so a rank must also lie this many times the
// others' spread away from them.
constexpr double least_spreads = 3;

struct rank_figure {
  odd_figure where;
  std::size_t run;
  estimate value;
};

/// For each point and tenant of the study, the figures of the ranks that have an interval for it.
std::vector<std::vector<rank_figure>> figures_by_point(const divided_study& study,
                                                       std::span<const point_summary> points) {
  std::map<std::pair<std::size_t, std::size_t>, std::vector<rank_figure>> by_point;
  for (std::size_t index = 0; index < points.size(); ++index) {
    const model::point& source = *points[index].source;
    if (!source.place_in_study || std::ranges::count(study.runs, source.run) == 0) {
      continue;
    }
    for (std::size_t tenant = 0; tenant < source.scenario.tenants.size(); ++tenant) {
      const bool by_p99 = source.scenario.tenants[tenant].settings.fixed_rate().has_value();
      const tenant_summary& stats = points[index].tenants[tenant];
      const bool is_lower_bound = by_p99 && stats.p99_is_lower_bound();
      if (const auto value = by_p99 ? stats.p99_samples.estimate() : stats.qps;
          value && value->samples > 1 && value->mean > 0 && !is_lower_bound) {
        by_point[{*source.place_in_study, tenant}].push_back(
            {{.point = index, .tenant = tenant, .by_p99 = by_p99}, source.run, *value});
      }
    }
  }
  std::erase_if(by_point, [](const auto& entry) { return entry.second.size() < 2; });
  return mapped(by_point, [](const auto& entry) { return entry.second; });
}

std::optional<odd_figure> oddness_of(const rank_figure& own, const std::vector<rank_figure>& all,
                                     std::size_t comparisons) {
  using boost::math::statistics::median;
  std::vector<double> means;
  std::vector<estimate> fellows;
  for (const rank_figure& each : all) {
    if (&each != &own) {
      means.push_back(each.value.mean);
      fellows.push_back(each.value);
    }
  }
  const double usual = median(means);
  for (double& each : means) {
    each = std::abs(each - usual);
  }
  odd_figure found = own.where;
  found.ratio = own.value.mean / usual;
  const double factor = noise_between_alike(own.value, fellows, comparisons);
  found.ratio_ci95 = {found.ratio / factor, found.ratio * factor};
  // Of only two ranks neither is typical, so the worse one is named.
  const bool better = (found.ratio > 1) != found.by_p99;
  const bool stands_apart = std::abs(found.ratio - 1) > least_oddness &&
                            std::abs(own.value.mean - usual) > least_spreads * median(means) &&
                            (found.ratio_ci95.low > 1 || found.ratio_ci95.high < 1);
  return stands_apart && (all.size() > 2 || !better) ? std::optional{found} : std::nullopt;
}

void find_odd_ranks(divided_study& study, const model::results& results,
                    std::span<const point_summary> points) {
  std::map<std::size_t, odd_rank> odd;
  const auto by_point = figures_by_point(study, points);
  study.figures_compared = !by_point.empty();
  for (const auto& ranks : by_point) {
    for (const rank_figure& each : ranks) {
      if (const auto found = oddness_of(each, ranks, by_point.size() * study.runs.size())) {
        odd[each.run].figures.push_back(*found);
      }
    }
  }

  std::map<std::map<std::string, std::string>, std::vector<std::size_t>> by_kind;
  for (const std::size_t run : study.runs) {
    by_kind[kind_of_setup(results.runs[run])].push_back(run);
  }
  const auto& usual =
      *std::ranges::max_element(by_kind, {}, [](const auto& entry) { return entry.second.size(); });
  for (const std::size_t run : study.runs) {
    if (const setup_sheet kind = kind_of_setup(results.runs[run]); kind != usual.first) {
      odd[run].differences = differences_between(usual.first, kind);
    }
  }

  for (auto& [run, rank] : odd) {
    rank.run = run;
    std::ranges::stable_sort(rank.figures, std::greater{},
                             [](const odd_figure& each) { return std::abs(std::log(each.ratio)); });
    study.odd_ranks.push_back(std::move(rank));
  }
}

}  // namespace

std::vector<divided_study> divided_studies(const model::results& results,
                                           std::span<const point_summary> points) {
  std::vector<divided_study> studies;
  for (std::size_t run = 0; run < results.runs.size() && !results.paired; ++run) {
    const auto& part = results.runs[run].part;
    if (!part) {
      continue;
    }
    auto study = std::ranges::find_if(
        studies, [&](const divided_study& each) { return each.division.belongs_with(*part); });
    if (study == studies.end()) {
      study = studies.insert(study, {.division = *part, .missing = unit_range(1, part->count)});
    }
    study->runs.push_back(run);
    study->missing.erase(part->number);
    for (const point_summary& each : points) {
      if (each.source->run != run) {
        continue;
      }
      if (each.status == point_status::failed) {
        study->failed.insert(part->number);
      } else if (each.status == point_status::incomplete || each.status == point_status::not_run) {
        study->unfinished.insert(part->number);
      }
    }
  }
  for (divided_study& study : studies) {
    find_odd_ranks(study, results, points);
  }
  return studies;
}

}  // namespace cotenant::analysis
