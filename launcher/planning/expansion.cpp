#include "launcher/planning/expansion.hpp"

#include <algorithm>
#include <ranges>

#include <fmt/format.h>

#include "model/support/error.hpp"
#include "model/support/text.hpp"
#include "workloads/catalog.hpp"

namespace cotenant::launcher {
namespace {

/// Points are numbered like the digits of a counter: the first axis is slowest, the case fastest.
class grid {
 public:
  explicit grid(const study& plan) : cases_(std::max<std::size_t>(plan.cases.size(), 1)) {
    auto count = static_cast<double>(cases_);
    for (const setting_choice& each : plan.choices) {
      count *= static_cast<double>(each.values.size());
    }
    require(
        count <= max_points,
        fmt::format("the axes and cases make {:.0f} points; allowed: up to {}", count, max_points));
    size_ = static_cast<std::size_t>(count);
    std::size_t stride = size_;
    for (const setting_choice& each : plan.choices) {
      strides_[&each] = stride /= each.values.size();
    }
  }

  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] std::size_t case_at(std::size_t point) const { return point % cases_; }
  [[nodiscard]] std::size_t value_at(std::size_t point, const setting_choice& axis) const {
    return point / strides_.at(&axis) % axis.values.size();
  }
  [[nodiscard]] std::size_t first_along(std::size_t point, const setting_choice& axis) const {
    return point - (value_at(point, axis) * strides_.at(&axis));
  }

 private:
  std::size_t cases_;
  std::size_t size_ = 0;
  std::map<const setting_choice*, std::size_t> strides_;
};

/// For each setting that the user gave, whether it has an effect at any point.
using usage = std::map<const setting_choice*, bool>;

/// The choices in force at one point, each with its value there, the weakest first.
using picks = std::vector<std::pair<const setting_choice*, const setting_text*>>;

picks picks_at(const study& plan, const grid& points, std::size_t index) {
  picks all;
  const auto add = [&](const choice_list& choices, bool from_axes) {
    for (const bool for_one_tenant : {false, true}) {
      for (const setting_choice& each : choices) {
        if (each.tenant.empty() != for_one_tenant) {
          all.emplace_back(&each, &each.values[from_axes ? points.value_at(index, each) : 0]);
        }
      }
    }
  };
  add(plan.choices, true);
  if (!plan.cases.empty()) {
    add(plan.cases[points.case_at(index)].fixed, false);
  }
  return all;
}

bool is_given(const picks& all, std::string_view name) {
  return std::ranges::any_of(all, [&](const auto& pick) { return pick.first->spec->name == name; });
}

/// What a tenant's own choices are laid over: its profile's program, or else the defaults.
model::settings base_of(const picks& own, tenant_inputs* inputs) {
  model::settings settings = workloads::default_settings();
  for (const auto& [choice, value] : own) {
    if (choice->spec->name == "profile") {
      choice->spec->set(settings, *value);
    }
  }
  return settings.profile && inputs != nullptr ? profiled_settings(inputs->profile_of(settings))
                                               : settings;
}

model::settings settings_of_tenant(const std::string& name, picks own, usage& acts,
                                   tenant_inputs* inputs) {
  std::erase_if(own, [&](const auto& pick) {
    return !pick.first->tenant.empty() && pick.first->tenant != name;
  });
  model::settings settings = base_of(own, inputs);
  std::map<const setting_spec*, std::map<std::string, std::string>> keyed;
  for (const auto& [choice, value] : own) {
    if (choice->param.empty()) {
      choice->spec->set(settings, *value);
    } else {
      keyed[choice->spec][choice->param] = value->front();
    }
  }
  // A keyed setting's entries are choices of their own, which make one value together.
  for (const auto& [spec, entries] : keyed) {
    const auto texts = entries | std::views::values;
    spec->set(settings, setting_text(texts.begin(), texts.end()));
  }
  for (const auto& pick : own) {
    for (const auto& [implied, value] : pick.first->spec->implies) {
      const setting_spec& spec = workloads::setting_named(implied);
      if (!is_given(own, implied) && spec.applies(settings)) {
        spec.set(settings, {value});
      }
    }
  }
  for (const auto& pick : own) {
    // A single value may be overridden at every point. An axis may not: its points would be equal.
    const auto overrides = [&](const auto& later) {
      return &later > &pick && later.first->spec == pick.first->spec &&
             later.first->param == pick.first->param;
    };
    acts[pick.first] |= pick.first->spec->applies(settings) &&
                        (pick.first->values.size() == 1 || std::ranges::none_of(own, overrides));
  }
  for (const auto& pick : own) {
    if (const setting_spec& spec = *pick.first->spec; !spec.applies(settings)) {
      spec.set(settings, {std::string{spec.default_text}});
    }
  }
  return settings;
}

/// The window of a scenario whose `duration` is not given: the whole of its longest trace, or else
/// the longest that its workloads ask for. Throws input_error if a trace is too long for a window.
nanoseconds default_duration(const model::scenario& scenario) {
  nanoseconds usual{};
  nanoseconds replayed{};
  for (const tenant& each : scenario.tenants) {
    const tenant_settings& settings = each.settings;
    if (const auto rate = settings.fixed_rate(); rate && *rate > 0 && settings.inputs.trace) {
      replayed =
          std::max(replayed, settings.start_delay + time_to_replay(*settings.inputs.trace, *rate));
    }
    const workloads::workload_traits traits = workloads::traits_of(settings);
    const nanoseconds asked =
        settings.start_delay + traits.duration.value_or(scenario.common.duration);
    usual = std::max<nanoseconds>(usual,
                                  traits.holds_window_open ? std::chrono::milliseconds{1} : asked);
  }
  return std::min<nanoseconds>(replayed.count() > 0 ? replayed : usual, std::chrono::hours{24});
}

/// Whether the system decides how long it is measured. A built-in closed loop is steady at once,
/// and a job, a trace or a late start has a course of its own. A predictor chooses any window that
/// has no timetable.
bool has_growing_windows(const model::scenario& scenario) {
  const auto may_be_unsteady = [](const tenant& each) {
    return (each.settings.paced() && !each.settings.idle()) ||
           workloads::traits_of(each.settings).takes_command;
  };
  return !scenario.has_timetable() &&
         (scenario.common.is_predicted() ||
          (!workloads::any_workload(scenario, &workloads::workload_traits::holds_window_open) &&
           std::ranges::any_of(scenario.tenants, may_be_unsteady)));
}

model::scenario scenario_of(const study& plan, const picks& all, usage& acts,
                            tenant_inputs* inputs) {
  model::scenario scenario;
  for (const auto& name :
       plan.tenants.empty() ? std::vector{std::string{only_tenant}} : plan.tenants) {
    scenario.tenants.push_back({.name = name});
    scenario.assign(scenario.tenants.size() - 1, settings_of_tenant(name, all, acts, inputs));
  }
  for (const auto& pick : all) {
    if (!acts.contains(pick.first)) {
      throw input_error(fmt::format("{}: there is no tenant {}", printable(pick.first->label()),
                                    in_quotes(pick.first->tenant)));
    }
  }
  if (inputs != nullptr) {
    inputs->load(scenario, is_given(all, "duration"));
  }
  nanoseconds warmup{};
  for (const tenant& each : scenario.tenants) {
    warmup = std::max(warmup,
                      workloads::traits_of(each.settings).warmup.value_or(scenario.common.warmup));
  }
  const bool grows = has_growing_windows(scenario);
  if (!is_given(all, "warmup")) {
    scenario.common.warmup = {warmup, grows};
  }
  if (!is_given(all, "duration")) {
    const nanoseconds usual = default_duration(scenario);
    scenario.common.duration = {grows ? usual * 3 / 10 : usual, grows};
  }
  if (scenario.common.is_predicted() ||
      (!is_given(all, "repeats") && scenario.tenant_seeking_rate())) {
    scenario.common.repeats = 1;
  }
  return scenario;
}

/// Gives a setting the value of its leader, the setting that it follows. In a comparison along the
/// leader, all points get its largest value, so that they differ in only one setting.
void settle_follower(const setting_spec& follower, const study& plan, std::vector<point>& points) {
  const setting_spec& leader = workloads::setting_named(follower.follows);
  for (std::size_t tenant = 0; tenant < points.front().scenario.tenants.size(); ++tenant) {
    const bool compared =
        plan.by == leader.name ||
        plan.by == points.front().scenario.tenants[tenant].name + '.' + leader.name;
    std::int64_t largest = 0;
    for (const point& each : points) {
      largest = std::max(largest, parse_count(leader.display(each.scenario.settings_of(tenant))));
    }
    for (point& each : points) {
      model::settings settings = each.scenario.settings_of(tenant);
      if (follower.display(settings) == leader.name) {
        follower.set(settings,
                     compared ? setting_text{std::to_string(largest)} : leader.get(settings));
        each.scenario.assign(tenant, settings);
      }
    }
  }
}

std::vector<comparison_request> comparisons_of(const study& plan, const grid& points) {
  std::vector<comparison_request> requests;
  const auto add = [&](std::size_t baseline, std::size_t candidate) {
    requests.push_back({.baseline = baseline,
                        .candidate = candidate,
                        .by = plan.by.empty() ? "case" : plan.by,
                        .metric = plan.metric,
                        .margin = plan.margin});
  };
  const setting_choice* const axis = plan.choices.find(plan.by);
  const auto sets_it = [&](const study_case& each) { return each.fixed.find(plan.by) != nullptr; };
  require(
      axis != nullptr || plan.by.empty() || plan.by == "case" || plan.cases.empty() ||
          std::ranges::any_of(plan.cases, sets_it),
      fmt::format("by: {} is not an axis here; give it two or more values", printable(plan.by)));
  for (std::size_t index = 0; index < points.size(); ++index) {
    if (axis != nullptr) {
      if (points.value_at(index, *axis) != 0) {
        add(points.first_along(index, *axis), index);
      }
    } else if (plan.compare_cases && !plan.cases.empty() &&
               !plan.cases[points.case_at(index)].baseline) {
      for (std::size_t other = 0; other < plan.cases.size(); ++other) {
        if (plan.cases[other].baseline) {
          add(index - points.case_at(index) + other, index);
        }
      }
    }
  }
  return requests;
}

}  // namespace

results expand(const study& plan, tenant_inputs* inputs) {
  const grid points{plan};
  results planned{.runs = {{.title = plan.title,
                            .description = plan.description,
                            .expects_misses = plan.expects_misses}},
                  .comparisons = comparisons_of(plan, points)};
  for (const setting_choice& each : plan.choices) {
    if (each.values.size() > 1) {
      planned.runs.front().axes.push_back(each.label());
    }
  }
  usage acts;
  for (std::size_t index = 0; index < points.size(); ++index) {
    const model::scenario scenario = scenario_of(plan, picks_at(plan, points, index), acts, inputs);
    planned.points.push_back(
        {.case_name = plan.cases.empty() ? "" : plan.cases[points.case_at(index)].name,
         .scenario = scenario,
         .repeats = scenario.common.repeats});
  }
  for (const auto& [choice, acted] : acts) {
    std::string needs{choice->spec->needs};
    if (choice->values.size() > 1) {
      needs += needs.empty() ? "no tenant or case overriding it"
                             : ", and no tenant or case overriding it";
    }
    require(acted, fmt::format("{}: it has no effect with the other settings; allowed with {}",
                               printable(choice->label()), needs));
  }
  for (const setting_spec& spec : workloads::setting_table()) {
    if (!spec.follows.empty()) {
      settle_follower(spec, plan, planned.points);
    }
  }
  return planned;
}

}  // namespace cotenant::launcher
