#include "analysis/runs/dimensions.hpp"

#include <algorithm>
#include <functional>
#include <map>
#include <set>

#include <fmt/format.h>

#include "analysis/lists.hpp"
#include "analysis/runs/joining/run_identity.hpp"
#include "model/support/text.hpp"
#include "workloads/catalog.hpp"
#include "workloads/settings_reader.hpp"

namespace cotenant::analysis {
namespace {

/// A setting's dimensions: one for each tenant if the tenants differ in it, otherwise one for all.
std::vector<dimension> setting_dimensions(const model::results& results,
                                          const analysis::design& so_far, const setting_spec& spec,
                                          const std::string& setting, const value_reader& read,
                                          const std::vector<std::string>& tenants) {
  std::vector<dimension> each_tenant;
  for (const auto& name : tenants) {
    dimension& added = each_tenant.emplace_back(
        dimension{.name = fmt::format("{}.{}", name, setting), .spec = &spec, .tenant = name});
    for (const model::point& each : results.points) {
      const auto found = std::ranges::find(each.scenario.tenants, name, &tenant::name);
      const auto value = found != each.scenario.tenants.end()
                             ? read({each.scenario.common, found->settings})
                             : std::nullopt;
      added.values.push_back(value.value_or(std::string{not_applicable}));
    }
  }
  const auto like_first = [&](const dimension& other) {
    return std::ranges::all_of(so_far.points, [&](std::size_t index) {
      return other.values[index] == each_tenant.front().values[index];
    });
  };
  if (!std::ranges::all_of(each_tenant, like_first)) {
    return each_tenant;
  }
  return {{.name = setting, .values = each_tenant.front().values, .spec = &spec}};
}

bool worth_naming(const setting_spec& spec, const std::string& value) {
  return value != not_applicable && !spec.only_measures() && spec.shown != shown_when::never &&
         (spec.shown == shown_when::always || value != spec.default_text);
}

bool all_tenants_follow(const setting_spec& spec, const point& each) {
  return !spec.follows.empty() &&
         std::ranges::all_of(each.scenario.all_settings(), [&](const model::settings& one) {
           return workloads::is_following(spec, one);
         });
}

void classify(design& result, const model::results& results, const setting_spec& spec,
              dimension setting) {
  const bool is_axis = std::ranges::any_of(results.runs, [&](const run_header& run) {
    return std::ranges::count(run.axes, setting.name) != 0;
  });
  if (spec.scope == setting_scope::method && !is_axis) {
    return;
  }

  std::map<std::string, std::set<std::string>> by_case;
  std::map<std::string, bool> follows;
  for (const std::size_t index : result.points) {
    const model::point& each = results.points[index];
    // A setting does not count as varying because it acts in one arm only, as priorities may.
    if (setting.values[index] != not_applicable) {
      by_case[each.case_name].insert(setting.values[index]);
    }
    follows.try_emplace(each.case_name, true).first->second &= all_tenants_follow(spec, each);
  }
  if (std::ranges::all_of(follows, [](const auto& entry) { return entry.second; })) {
    return;
  }
  const bool varies_in_a_case = std::ranges::any_of(
      by_case, [&](const auto& entry) { return entry.second.size() > 1 && !follows[entry.first]; });
  if (varies_in_a_case) {
    result.varying.push_back(std::move(setting));
    return;
  }
  for (const std::size_t index : result.points) {
    if (by_case[results.points[index].case_name].size() > 1) {
      setting.values[index] = fmt::format("= {}", spec.follows);
    }
  }
  const auto values = setting.distinct(result.points);
  if (values.size() > 1 && follows.size() > 1) {
    result.by_case.push_back(std::move(setting));
  } else if (const auto named = std::ranges::find_if(
                 values, [&](const auto& value) { return worth_naming(spec, value); });
             named != values.end()) {
    std::ranges::fill(setting.values, *named);
    result.shared.push_back(std::move(setting));
  }
}

void add_if_varying(design& result, dimension candidate) {
  if (candidate.distinct(result.points).size() > 1) {
    result.varying.push_back(std::move(candidate));
  }
}

/// Adds the run as a dimension if the set-ups differ, or if nothing else tells two points apart.
/// The parts of one study make one table if their nodes are of one kind.
void add_runs(design& result, const model::results& results) {
  const run_header& first = results.runs.front();
  const auto like_the_first = [&](const run_header& run) {
    if (run.part && first.part && run.part->belongs_with(*first.part)) {
      return kind_of_setup(run) == kind_of_setup(first);
    }
    return setup_of(run) == setup_of(first);
  };
  bool needed = results.paired || !std::ranges::all_of(results.runs, like_the_first);
  for (const auto& subset : result.subsets({})) {
    needed |= results.points[subset.front()].run != results.points[subset.back()].run;
  }
  if (!needed) {
    return;
  }
  dimension runs{.name = std::string{run_dimension}};
  for (const model::point& each : results.points) {
    const auto& source = results.runs[each.run].source;
    const bool ambiguous = std::ranges::count(results.runs, source, &run_header::source) > 1;
    runs.values.push_back(ambiguous ? fmt::format("{} ({})", source, each.run + 1) : source);
  }
  add_if_varying(result, std::move(runs));
}

void add_twins(design& result, const model::results& results) {
  dimension twins{.name = "arm", .values = std::vector<std::string>(results.points.size())};
  for (const auto& subset : result.subsets({})) {
    for (int number = 0; const std::size_t index : subset) {
      twins.values[index] = std::to_string(++number);
    }
  }
  add_if_varying(result, std::move(twins));
}

}  // namespace

std::vector<std::string> dimension::distinct(const std::vector<std::size_t>& points) const {
  std::set<std::string_view> seen;
  std::vector<std::string> ordered;
  for (const std::size_t index : points) {
    if (seen.insert(values[index]).second) {
      ordered.push_back(values[index]);
    }
  }
  return ordered;
}

std::string named_value(const dimension& of, std::size_t point) {
  return of.has_names() ? of.values[point] : fmt::format("{} {}", of.name, of.values[point]);
}

const dimension* design::find(std::string_view name) const {
  const auto found = std::ranges::find(varying, name, &dimension::name);
  return found == varying.end() ? nullptr : &*found;
}

std::string design::label(std::size_t point, std::initializer_list<std::string_view> except) const {
  return label_by(
      point, [&](const dimension& each) { return std::ranges::count(except, each.name) == 0; });
}

std::string design::label_by(std::size_t point,
                             const std::function<bool(const dimension&)>& is_named) const {
  std::vector<std::string> parts;
  for (const dimension& each : varying) {
    if (is_named(each)) {
      parts.push_back(named_value(each, point));
    }
  }
  return joined(parts, ", ");
}

std::vector<std::vector<std::size_t>> design::subsets(
    std::initializer_list<std::string_view> across) const {
  first_seen_map<std::string, std::vector<std::size_t>> by_label;
  for (const std::size_t index : points) {
    by_label[label(index, across)].push_back(index);
  }
  return by_label.values();
}

std::map<std::string, value_reader> readers_of(const setting_spec& spec,
                                               std::span<const model::settings> tenants) {
  if (spec.shape != setting_shape::keyed) {
    return {{std::string{spec.name}, [&spec](const model::settings& settings) {
               return spec.applies(settings) ? std::optional{spec.display(settings)} : std::nullopt;
             }}};
  }
  std::map<std::string, value_reader> readers;
  for (const model::settings& one : tenants) {
    for (const auto& entry : variables_of(spec.get(one))) {
      readers[spec.name + '.' + entry.first] =
          [&spec, key = entry.first](const model::settings& settings) {
            const auto entries = variables_of(spec.get(settings));
            return entries.contains(key) ? std::optional{entries.at(key)} : std::nullopt;
          };
    }
  }
  return readers;
}

design design_of(const model::results& results) {
  std::vector<model::settings> all_tenants;
  for (const model::point& each : results.points) {
    append(all_tenants, each.scenario.all_settings());
  }
  design result{.table = workloads::settings_in(all_tenants)};
  dimension cases{.name = std::string{case_dimension}};
  std::vector<std::string> tenants;
  for (std::size_t index = 0; index < results.points.size(); ++index) {
    const model::point& each = results.points[index];
    cases.values.push_back(each.case_name.empty() ? "no case" : each.case_name);
    if (each.role != point_role::main) {
      continue;
    }
    result.points.push_back(index);
    for (const tenant& one : each.scenario.tenants) {
      if (std::ranges::find(tenants, one.name) == tenants.end()) {
        tenants.push_back(one.name);
      }
    }
  }
  if (result.points.empty()) {
    return result;
  }
  // The GPUs of a fleet each have other tenants, and are told apart by their numbers.
  if (std::ranges::all_of(results.runs,
                          [](const run_header& run) { return run.fleet.has_value(); })) {
    result.varying.push_back(std::move(cases));
    return result;
  }
  for (const auto& spec : *result.table) {
    for (const auto& [name, read] : readers_of(spec, all_tenants)) {
      for (auto& setting : setting_dimensions(results, result, spec, name, read, tenants)) {
        classify(result, results, spec, std::move(setting));
      }
    }
  }
  add_if_varying(result, std::move(cases));
  add_runs(result, results);
  add_twins(result, results);
  return result;
}

}  // namespace cotenant::analysis
