#include "analysis/runs/choosing/choices.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>
#include <tuple>

#include <fmt/format.h>

#include "analysis/lists.hpp"
#include "analysis/runs/choosing/best_points.hpp"
#include "analysis/runs/choosing/rating.hpp"
#include "analysis/statistics/scaling.hpp"

namespace cotenant::analysis {
namespace {

/// Whether a dimension is a circumstance of the study, in which nothing is chosen.
bool is_circumstance(const dimension& each) {
  return each.name == run_dimension ||
         (each.spec != nullptr && (each.spec->only_measures() || each.spec->axis.is_traffic));
}

/// What tells one choice from another, beside the work and the targets.
std::vector<const dimension*> circumstances_in(const analysis::design& design,
                                               std::span<const comparison> comparisons) {
  std::vector<const dimension*> all;
  for (const dimension& each : design.varying) {
    const auto is_compared = [&](const comparison& one) {
      return each.values[one.request.baseline] != each.values[one.request.candidate];
    };
    if (is_circumstance(each) ||
        (!comparisons.empty() && std::ranges::none_of(comparisons, is_compared))) {
      all.push_back(&each);
    }
  }
  for (const dimension& each : design.by_case) {
    if (is_circumstance(each)) {
      all.push_back(&each);
    }
  }
  return all;
}

/// The tenants for which more is to be had than a verdict.
std::vector<std::size_t> tenants_with_aims(const model::scenario& scenario) {
  std::vector<std::size_t> tenants = beneficiaries_of(scenario);
  for (std::size_t index = 0; index < scenario.tenants.size(); ++index) {
    const tenant_settings& settings = scenario.tenants[index].settings;
    if (settings.paced() && !settings.idle() && !(settings.fixed_rate() && settings.has_target())) {
      tenants.push_back(index);
    }
  }
  return tenants;
}

double load_of(const point_summary& summary) {
  return sum_of(summary.scenario().tenants,
                [](const tenant& each) { return each.settings.fixed_rate().value_or(0); });
}

class chooser {
 public:
  chooser(const analysis::design& design, std::span<const point_summary> points,
          std::span<const comparison> comparisons, const subject_finder& subject_of)
      : design_(&design), points_(points), subject_of_(&subject_of) {
    for (const comparison& each : comparisons) {
      known_[{each.request.baseline, each.request.candidate, each.tenant}] = &each;
      baselines_.insert(each.request.baseline);
      // A figure that the points lack cannot rank them.
      metric_ = each.ratio ? each.request.metric : metric_;
    }
  }

  [[nodiscard]] choice among(const std::vector<std::size_t>& rivals) const {
    const std::size_t foremost =
        std::ranges::max(rivals, {}, [&](std::size_t index) { return standing_of(index); });
    choice made{.points = rivals,
                .chosen = foremost,
                .meets = meets_needs(points_[foremost]),
                .baseline = plainest_of(filtered(rivals,
                                                 [&](std::size_t index) {
                                                   return load_of(points_[index]) ==
                                                          load_of(points_[foremost]);
                                                 })),
                .aims = tenants_with_aims(points_[foremost].scenario()).size(),
                .has_higher_load = std::ranges::any_of(rivals, [&](std::size_t index) {
                  return load_of(points_[index]) > load_of(points_[foremost]);
                })};
    if (made.meets == false) {
      return made;
    }
    std::vector<std::size_t> fit = filtered(
        rivals, [&](std::size_t index) { return standing_of(index) == standing_of(foremost); });
    std::ranges::stable_sort(fit, {}, [&](std::size_t index) {
      return std::pair{changes_from(made.baseline, index),
                       points_[index].scenario().worker_count()};
    });
    const std::size_t best = std::ranges::max(
        fit, [&](std::size_t one, std::size_t other) { return advantage(one, other) > 1; });
    made.chosen = *std::ranges::find_if(
        fit, [&](std::size_t index) { return !is_clearly_worse(index, best); });
    if (advantage(made.chosen, best) > 1 + worthwhile_gain) {
      made.contender = best;
    }
    if (made.chosen != made.baseline) {
      made.effects = effects_of(made);
    }
    return made;
  }

 private:
  /// More is better: its verdict, the load that it carries, and how near it comes to meeting.
  [[nodiscard]] std::tuple<int, attainment, double, double> standing_of(std::size_t index) const {
    const double load = load_of(points_[index]);
    const auto met = meets_needs(points_[index]);
    if (met == true) {
      return {2, attainment::on_target, load, 0};
    }
    const rating rated = rating_of(points_[index], tuning_goal::p99).value_or(rating{});
    if (!met) {
      // Points that are this far within their targets are all likely to meet them.
      constexpr double comfortable = 0.75;
      const double strain =
          std::max(rated.tenants[neediest_tenant(rated)].strain.value_or(0), comfortable);
      return strain <= 1 ? std::tuple{1, attainment::on_target, load, -strain}
                         : std::tuple{1, attainment::off_target, 0.0, -strain};
    }
    const bool goes_by_speed = rated.level == attainment::overloaded && rated.tenants.size() == 1;
    return {0, rated.level, 0, goes_by_speed && load > 0 ? rated.merit / load : rated.merit};
  }

  /// The settings for which a condition holds, without the number of workers, which costs no
  /// effort.
  template <class Condition>
  [[nodiscard]] std::ptrdiff_t count_settings(Condition holds) const {
    const auto counts = [&](const dimension& each) {
      return each.spec != nullptr && each.spec->name != "procs" && holds(each);
    };
    return std::ranges::count_if(design_->varying, counts) +
           std::ranges::count_if(design_->by_case, counts);
  }

  [[nodiscard]] std::ptrdiff_t changes_from(std::size_t from, std::size_t to) const {
    return count_settings(
        [&](const dimension& each) { return each.values[from] != each.values[to]; });
  }

  /// The study's own first baseline, or else the point that is nearest to the defaults.
  [[nodiscard]] std::size_t plainest_of(const std::vector<std::size_t>& some) const {
    const auto named =
        std::ranges::find_if(some, [&](std::size_t index) { return baselines_.contains(index); });
    return named != some.end() ? *named : std::ranges::min(some, {}, [&](std::size_t index) {
      return std::pair{count_settings([&](const dimension& each) {
                         return each.values[index] != each.spec->default_text &&
                                each.values[index] != not_applicable;
                       }),
                       points_[index].scenario().worker_count()};
    });
  }

  [[nodiscard]] comparison compared(std::size_t from, std::size_t to, std::size_t tenant,
                                    std::size_t family) const {
    return compare_tenant(
        {.baseline = from, .candidate = to, .by = std::string{case_dimension}, .metric = metric_},
        (*subject_of_)(from, tenant), (*subject_of_)(to, tenant), family);
  }

  /// How many times better `to` is: the geometric mean over the tenants that have an aim.
  [[nodiscard]] double advantage(std::size_t from, std::size_t to) const {
    const std::vector<std::size_t> tenants = tenants_with_aims(points_[to].scenario());
    double logarithms = 0;
    for (const std::size_t tenant : tenants) {
      const figure_subject before = (*subject_of_)(from, tenant);
      const figure_subject after = (*subject_of_)(to, tenant);
      const figure_spec& metric = metric_between({.metric = metric_}, before, after);
      if (const auto one = metric.read(before).value, other = metric.read(after).value;
          one && other) {
        // A starved tenant counts as very slow.
        const double ratio = std::max(*other, 1e-9) / std::max(*one, 1e-9);
        logarithms += std::log(metric.higher_is_better(after.summary()) ? ratio : 1 / ratio);
      }
    }
    return tenants.empty() ? 1 : std::exp(logarithms / static_cast<double>(tenants.size()));
  }

  /// Single trials and predictions cannot show a difference, so their figures are taken as they
  /// are.
  [[nodiscard]] bool is_clearly_worse(std::size_t index, std::size_t best) const {
    return advantage(index, best) > 1 + worthwhile_gain &&
           std::ranges::any_of(tenants_with_aims(points_[best].scenario()),
                               [&](std::size_t tenant) {
                                 const comparison gain = compared(index, best, tenant, 1);
                                 return gain.outcome == verdict::faster || !gain.ratio_ci95 ||
                                        points_[best].is_predicted();
                               });
  }

  /// The chosen point is the best of many, so the intervals hold for all that it could have been.
  [[nodiscard]] std::vector<comparison> effects_of(const choice& made) const {
    const auto& tenants = points_[made.chosen].scenario().tenants;
    std::vector<comparison> effects;
    for (std::size_t tenant = 0; tenant < tenants.size(); ++tenant) {
      if (const auto known = known_.find({made.baseline, made.chosen, tenant});
          known != known_.end()) {
        effects.push_back(*known->second);
      } else if (!tenants[tenant].settings.idle()) {
        effects.push_back(compared(made.baseline, made.chosen, tenant,
                                   (made.points.size() - 1) * tenants.size()));
      }
    }
    return effects;
  }

  const analysis::design* design_;
  std::span<const point_summary> points_;
  const subject_finder* subject_of_;
  std::map<std::tuple<std::size_t, std::size_t, std::size_t>, const comparison*> known_;
  std::set<std::size_t> baselines_;
  std::optional<std::string> metric_;
};

}  // namespace

std::vector<choice> choices_among(const analysis::design& design,
                                  std::span<const point_summary> points,
                                  std::span<const comparison> comparisons,
                                  const subject_finder& subject_of) {
  const std::vector<const dimension*> circumstances = circumstances_in(design, comparisons);
  first_seen_map<std::string, std::vector<std::size_t>> rivals;
  for (const std::size_t index : design.points) {
    if (!rating_of(points[index])) {
      continue;
    }
    const model::scenario& scenario = points[index].scenario();
    std::string key = work_of(scenario) + targets_of(scenario);
    for (const auto& [name, settings] : scenario.tenants) {
      key += fmt::format("\n{} {} {}", name, settings.paced(), settings.fixed_rate().has_value());
    }
    for (const dimension* each : circumstances) {
      key += '\n' + each->values[index];
    }
    rivals[key].push_back(index);
  }
  const chooser choosing{design, points, comparisons, subject_of};
  return mapped(rivals.values(), [&](const auto& some) { return choosing.among(some); });
}

}  // namespace cotenant::analysis
