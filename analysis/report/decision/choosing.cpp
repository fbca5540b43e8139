#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "analysis/lists.hpp"
#include "analysis/report/answer/places.hpp"
#include "analysis/report/decision/decision.hpp"
#include "analysis/report/tables/cells.hpp"
#include "model/support/text.hpp"
#include "workloads/scenarios.hpp"

namespace cotenant::analysis {
namespace {

/// A figure of one tenant, at the baseline and at the chosen point.
struct effect {
  std::string text;  ///< "serving's p99 latency is 13.5 ms instead of 43.4 ms".
  double gain = 1;   ///< Above 1 the chosen point is better.
};

effect effect_on(const analysis::report& report, const choice& made, std::size_t tenant,
                 const figure_spec& figure) {
  const figure_subject after = report.subject(made.chosen, tenant);
  const auto value_at = [&](std::size_t point) {
    const figure_subject of = report.subject(point, tenant);
    const bool was_sought = figure.key == "qps" && of.summary().max_rate;
    return (was_sought ? figure_named("max_rate") : figure).read(of);
  };
  const auto text = [&](std::size_t point, const figure_value& found) {
    // A measured mean is given without its interval, and a prediction with its range.
    if (found.mean) {
      return found.mean->range ? throughput_cell(report.points[point].tenants[tenant], found.mean)
                               : mean_text(*found.mean);
    }
    return (figure.key == "p99_ms" ? p99_cell(report.points[point].tenants[tenant])
                                   : figure_text(figure, found)) +
           (figure.unit == figure_unit::ms ? " ms" : "");
  };
  const figure_value from = value_at(made.baseline);
  const figure_value to = value_at(made.chosen);
  if (!from.value || !to.value) {
    return {};
  }
  const auto& tenants = after.point.scenario().tenants;
  const double ratio = std::max(*to.value, 1e-9) / std::max(*from.value, 1e-9);
  return {fmt::format(
              "the {}{} is {} instead of {}",
              figure.key == "qps" && after.summary().max_rate ? "highest rate" : figure.in_words(),
              tenants.size() > 1 ? " of " + tenants[tenant].name : "", text(made.chosen, to),
              text(made.baseline, from)),
          figure.higher_is_better(after.summary()) ? ratio : 1 / ratio};
}

/// What a choice changes, as clauses.
struct balance {
  std::vector<std::string> gains;
  std::vector<std::string> losses;
  std::vector<const comparison*> unproven;  ///< The gains that may be noise.
  std::size_t measured_gains = 0;
  double size = 0;
};

void add_resources(balance& found, const model::scenario& from, const model::scenario& to) {
  if (to.worker_count() != from.worker_count()) {
    (to.worker_count() > from.worker_count() ? found.losses : found.gains)
        .push_back(fmt::format("it takes {} instead of {}", counted(to.worker_count(), "worker"),
                               from.worker_count()));
  }
  if (to.common.under_mps() && !from.common.under_mps()) {
    found.losses.emplace_back("it needs an MPS daemon");
  }
}

balance balance_of(const analysis::report& report, const choice& made) {
  constexpr double notable_tail = 1.25;
  balance found;
  for (const comparison& each : made.effects) {
    const effect main = effect_on(report, made, each.tenant, *each.metric);
    const bool is_shown = each.outcome == verdict::faster || each.outcome == verdict::slower;
    if (!main.text.empty() && (is_shown || std::abs(std::log(main.gain)) > worthwhile_gain)) {
      (main.gain > 1 ? found.gains : found.losses).push_back(main.text);
      found.size = std::max(found.size, main.gain);
      found.measured_gains += main.gain > 1 ? 1 : 0;
      if (main.gain > 1 && !is_shown) {
        found.unproven.push_back(&each);
      }
    }
    // More throughput is often bought with longer queries.
    if (made.effects.size() == 1 && each.metric->key == "qps") {
      if (const effect tail = effect_on(report, made, each.tenant, figure_named("p99"));
          tail.gain < 1 / notable_tail) {
        found.losses.push_back(tail.text);
      }
    }
  }
  add_resources(found, report.points[made.baseline].scenario(),
                report.points[made.chosen].scenario());
  return found;
}

/// A point by what tells it from the rest of its choice.
std::string name_within(const analysis::report& report, const choice& made, std::size_t point) {
  return point_text(report.design, point,
                    [&](const dimension& each) { return each.distinct(made.points).size() > 1; });
}

/// A choice by what tells it from other choices. Empty if only their cases' names do.
std::string place_of(const analysis::report& report, const choice& made) {
  return point_text(report.design, made.chosen,
                    [&](const dimension& each) { return each.distinct(made.points).size() == 1; });
}

std::string said_of(const std::string& place, const std::string& claim) {
  return place.empty() ? capitalised(claim) + '.' : fmt::format("For {}, {}.", place, claim);
}

/// "meets the p99 target of 5 ms", "keeps up", or nothing for a closed loop without a target.
std::string need_of(const model::scenario& scenario) {
  if (std::ranges::any_of(scenario.tenants, &tenant_settings::has_target, &tenant::settings)) {
    return "meets " + targets_text(scenario);
  }
  return std::ranges::any_of(scenario.tenants, &tenant_settings::paced, &tenant::settings)
             ? "keeps up"
             : "";
}

/// Choices that came out alike. The first, in which most is gained, stands for them.
struct like_choices {
  const analysis::report& report;
  std::vector<const choice*> all;
  const choice& made = *all.front();
  const point_summary& chosen = report.points[made.chosen];
  std::string place = place_of(report, made);
  std::string name = name_within(report, made, made.chosen);
  std::string need = need_of(chosen.scenario());

  [[nodiscard]] std::string all_places() const {
    if (all.size() == 1) {
      const std::string kind =
          made.baseline == made.chosen
              ? fmt::format("the work that {} of the points do", made.points.size())
              : "the work of " + name_within(report, made, made.baseline);
      return place.empty() && report.choices.size() > 1 ? kind : place;
    }
    std::vector<std::size_t> points;
    for (const choice* each : all) {
      append(points, each->points);
    }
    std::ranges::sort(points);
    const place_names names{report.design, report.measured_points()};
    if (names.has_name_for(points)) {
      return names.of(points);
    }
    return fmt::format("{} of the {} comparisons, such as {}", all.size(), report.choices.size(),
                       place);
  }

  /// A case's name does not say what to set.
  [[nodiscard]] std::string settings_behind() const {
    const dimension* const cases = report.design.find(case_dimension);
    if (cases == nullptr || cases->values[made.chosen] == cases->values[made.baseline]) {
      return "";
    }
    const auto changes =
        changes_between(report.points[made.baseline].scenario(), chosen.scenario());
    return changes.empty() ? "" : " (" + joined(changes, ", ") + ')';
  }

  [[nodiscard]] std::string action() const {
    const std::string figures = all.size() > 1 ? "" : ": " + figures_text(chosen);
    if (made.meets == false) {
      return said_of(all_places(),
                     fmt::format("use none of these, since none {}. The nearest is {}{}",
                                 need.empty() ? "is free of errors" : need, name, figures));
    }
    if (!made.meets) {
      return said_of(all_places(), fmt::format("try {}{}, but it is undecided whether it {}{}",
                                               name, settings_behind(), need, figures));
    }
    const bool load_varies = std::ranges::any_of(report.design.varying, [&](const dimension& each) {
      return each.spec != nullptr && each.spec->axis.sets_load &&
             each.distinct(made.points).size() > 1;
    });
    std::string text = "use " + name + settings_behind();
    if (load_varies) {
      text += made.has_higher_load ? ". That is the highest load at which it clearly " + need
                                   : ". No higher load was tried, and it " + need;
    } else if (need.starts_with("meets")) {
      text += ", which " + need;
    }
    // Otherwise the gain gives them.
    return said_of(all_places(), made.chosen == made.baseline ? text + figures : text);
  }

  void add_gain(sentences& to) const {
    const std::vector<std::string> gains = balance_of(report, made).gains;
    const std::string baseline = name_within(report, made, made.baseline);
    if (!gains.empty()) {
      const std::string claim = fmt::format("against {}, {}", baseline, and_list(gains));
      to.push_back(all.size() > 1 ? fmt::format("The largest gain is for {}: {}.", place, claim)
                                  : said_of(place, claim));
    } else if (meets_needs(report.points[made.baseline]) != true) {
      to.push_back(said_of(place, fmt::format("it is not shown that {} {}", baseline, need)));
    }
  }

  [[nodiscard]] std::string no_gain() const {
    if (made.aims == 0) {
      return "No change is needed.";
    }
    return fmt::format("No change{} is shown to gain over {}{}.",
                       need.empty() ? "" : " that still " + need, percent_text(worthwhile_gain),
                       made.aims > 1 ? " for the tenants taken together" : "");
  }

  void add_cost(sentences& to) const {
    for (const choice* each : all) {
      if (const auto losses = balance_of(report, *each).losses; !losses.empty()) {
        const bool is_common = all.size() > 1 && std::ranges::all_of(all, [&](const choice* other) {
                                 return balance_of(report, *other).losses == losses;
                               });
        const std::string own = is_common ? "" : place_of(report, *each);
        to.push_back(
            said_of(own.empty() && report.choices.size() > 1 ? name : own, and_list(losses)));
        return;
      }
    }
  }

  void add_to(decision& to) const {
    to.action.push_back(action());
    for (const choice* each : all) {
      append(to.points, std::vector{each->chosen, each->baseline});
    }
    if (made.meets != false && made.chosen != made.baseline) {
      add_gain(to.gain);
      add_cost(to.cost);
    }
  }
};

std::vector<like_choices> alike_among(const analysis::report& report) {
  first_seen_map<std::string, std::vector<const choice*>> by_outcome;
  for (const choice& each : report.choices) {
    if (each.points.size() > 1) {
      by_outcome[fmt::format("{} {} {}", name_within(report, each, each.chosen),
                             verdict_name(each.meets),
                             need_of(report.points[each.chosen].scenario()))]
          .push_back(&each);
    }
  }
  auto groups = by_outcome.values();
  for (auto& some : groups) {
    std::ranges::iter_swap(some.begin(),
                           std::ranges::max_element(some, {}, [&](const choice* each) {
                             return balance_of(report, *each).size;
                           }));
  }
  std::ranges::stable_sort(groups, std::greater{}, [](const auto& some) {
    return std::tuple{some.front()->meets.value_or(false),
                      some.front()->chosen != some.front()->baseline, some.size()};
  });
  std::vector<like_choices> all;
  all.reserve(groups.size());
  for (auto& some : groups) {
    all.push_back({report, std::move(some)});
  }
  return all;
}

/// Says whether the gains that are named may be noise, and how to find out.
void add_certainty(decision& to, const analysis::report& report,
                   std::span<const like_choices> named) {
  std::vector<const comparison*> unproven;
  std::size_t gains = 0;
  for (const like_choices& each : named) {
    const balance found = balance_of(report, each.made);
    gains += found.measured_gains;
    append(unproven, found.unproven);
    if (const auto other = each.made.contender) {
      to.certainty.push_back(said_of(
          each.place,
          fmt::format("these trials cannot tell whether {} is better, although its figures are",
                      name_within(report, each.made, *other))));
      to.next = more_trials(report, 2 * static_cast<int>(report.points[*other].trials.size()));
    }
    if (each.made.meets != false &&
        misses_at_a_lower_rate(report, each.made.points, each.made.chosen)) {
      to.certainty.push_back(said_of(each.place, "a lower rate missed the target"));
    }
  }
  const bool is_predicted = report.is_all_predicted();
  const char* const doubt =
      is_predicted ? "the prediction's error" : "the noise, at 95% confidence";
  const bool has_one_trial =
      !is_predicted && std::ranges::any_of(named.front().made.points, [&](std::size_t index) {
        return report.points[index].trials.size() == 1;
      });
  if (has_one_trial) {
    to.certainty.emplace_back("One trial cannot tell a difference from noise.");
    if (named.front().made.meets.has_value()) {
      to.next = more_trials(report, 3);
    }
  } else if (gains > 0 && unproven.empty()) {
    to.certainty.push_back(fmt::format("The gain is beyond {}.", doubt));
  } else if (gains > 0) {
    to.certainty.push_back(fmt::format(
        "{} is not beyond {}.", unproven.size() < gains ? "Part of the gain" : "The gain", doubt));
    if (const auto repeats = unproven.front()->repeats_needed) {
      to.next = more_trials(report, *repeats);
    }
  }
}

}  // namespace

decision choosing_decision(const analysis::report& report) {
  constexpr std::size_t most_named = 3;
  const std::vector<like_choices> all = alike_among(report);
  const auto named = std::span{all}.first(std::min(all.size(), most_named));
  decision made;
  for (const like_choices& each : named) {
    each.add_to(made);
  }
  if (all.size() > named.size()) {
    made.action.emplace_back("The table has the figures for the rest.");
  }
  const like_choices& first = all.front();
  if (!made.gain.empty() && made.cost.empty()) {
    made.cost.emplace_back("None was seen.");
  }
  if (made.gain.empty() && first.made.meets == true) {
    made.gain.push_back(first.no_gain());
  }

  made.why = confound_sentences(report);
  const std::size_t explained = first.made.meets == false ? first.made.chosen : first.made.baseline;
  if (const sentences causes = causes_at(report, explained); !causes.empty()) {
    made.why.push_back(fmt::format("For {}, the finding is {}",
                                   point_text(report.design, explained), causes.front()));
  }
  append(made.why, scaling_sentences(report));
  made.why.resize(std::min(made.why.size(), most_named));

  add_certainty(made, report, named);
  if (made.next.command.empty()) {
    made.next = step_for(report, first.made.chosen);
  }
  if (made.next.command.empty() && first.made.meets == true) {
    made.next = {"Run the choice by itself",
                 command_line_for(workloads::as_run(*first.chosen.source))};
  }
  return made;
}

}  // namespace cotenant::analysis
