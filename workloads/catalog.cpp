#include "workloads/catalog.hpp"

#include <algorithm>
#include <cstddef>
#include <map>
#include <memory>
#include <stdexcept>
#include <utility>

#include <fmt/format.h>

#include "model/settings/declare.hpp"
#include "workloads/settings_reader.hpp"

namespace cotenant::workloads {

namespace {

const std::vector<std::unique_ptr<workload_spec>>& listed_specs() {
  static const auto specs = make_listed_specs();
  return specs;
}

class unknown_workload final : public workload_spec {
 public:
  [[nodiscard]] std::string_view name() const override { return "unknown"; }
  [[nodiscard]] std::string_view summary() const override { return "from a later release"; }
  [[nodiscard]] workload_traits traits(const tenant_settings& /*settings*/) const override {
    return {.is_known = false};
  }
};

/// The names that `workload` takes.
struct workload_name {
  std::vector<std::string> choices;

  [[nodiscard]] std::string parse(std::string_view text) const {
    require(std::ranges::count(choices, canonical_name(text)) != 0, "is not one of the choices");
    return canonical_name(text);
  }
  static std::string text(const std::string& value) { return value; }
  [[nodiscard]] std::string allowed() const { return joined(choices, ", "); }
};

setting_spec declare_workload() {
  workload_name form;
  std::vector<std::string> summaries;
  for (const auto& each : listed_specs()) {
    form.choices.emplace_back(each->name());
    summaries.push_back(fmt::format("{}: {}.", each->name(), each->summary()));
  }
  static const std::string help = joined(summaries, " ");
  return declare(
      &settings::workload, form,
      {.name = "workload",
       .default_text = listed_specs().front()->name(),
       .help = help,
       .needs = "a built-in workload and no command, or program, job, background or server",
       .applies =
           [](const model::settings& settings) {
             return workload_of(settings).name() == settings.workload;
           },
       .effect = work_effect::changes});
}

/// Joins a second workload's declaration of a setting to the first's.
void share(setting_spec& first, const setting_spec& second) {
  if (first.help != second.help) {
    throw std::logic_error("two different settings are named " + first.name);
  }
  first.applies = [one = first.applies, other = second.applies](const model::settings& settings) {
    return one(settings) || other(settings);
  };
  first.set = [one = first.set, other = second.set](model::settings& settings,
                                                    const setting_text& text) {
    one(settings, text);
    other(settings, text);
  };
}

std::vector<setting_spec> collect_settings() {
  std::vector<setting_spec> table = core_settings();
  table.push_back(declare_workload());
  for (const auto& workload : listed_specs()) {
    for (setting_spec& spec : workload->own_settings()) {
      // A command selects its workload, so it always applies.
      if (spec.shape != setting_shape::words) {
        spec.applies = [owner = workload.get(),
                        condition = spec.applies](const model::settings& settings) {
          return &workload_of(settings) == owner && condition(settings);
        };
      }
      if (const auto twin = std::ranges::find(table, spec.name, &setting_spec::name);
          twin != table.end()) {
        share(*twin, spec);
      } else {
        table.push_back(std::move(spec));
      }
    }
  }
  for (setting_spec& spec : table) {
    spec = with_unknown_values(std::move(spec));
  }
  std::ranges::stable_sort(table, {}, [](const setting_spec& spec) {
    return std::ranges::find(leading_settings, spec.name);
  });
  return table;
}

}  // namespace

const workload_spec& workload_of(const tenant_settings& settings) {
  static const unknown_workload unknown;
  const auto& specs = listed_specs();
  const auto named = std::ranges::find(specs, settings.workload, &workload_spec::name);
  if (named == specs.end()) {
    return unknown;
  }
  const auto implied =
      std::ranges::find_if(specs, [&](const auto& each) { return each->is_implied(settings); });
  return implied == specs.end() || (*named)->program() != nullptr ? **named : **implied;
}

bool any_workload(const model::scenario& scenario, bool workload_traits::* trait, bool value) {
  return std::ranges::any_of(scenario.tenants, [&](const tenant& each) {
    return traits_of(each.settings).*trait == value;
  });
}

const std::vector<setting_spec>& setting_table() {
  static const std::vector<setting_spec> table = collect_settings();
  return table;
}

std::vector<trial_figure> workload_figures() {
  std::vector<trial_figure> all;
  for (const auto& workload : listed_specs()) {
    for (const trial_figure& figure : workload->own_figures()) {
      all.push_back({figure.traits,
                     [owner = workload.get(), own = figure.of_trial](const tenant_trial& part) {
                       return &workload_of(part.settings) == owner ? own(part) : std::nullopt;
                     }});
    }
  }
  return all;
}

std::string setting_section::title() const {
  std::vector<std::string> names;
  std::ranges::transform(workloads, std::back_inserter(names),
                         [](const workload_spec* each) { return std::string{each->name()}; });
  return names.empty() ? "all workloads" : and_list(names);
}

std::vector<setting_section> setting_sections() {
  std::map<std::string, std::vector<std::size_t>> owners;
  for (std::size_t index = 0; index < listed_specs().size(); ++index) {
    for (const setting_spec& spec : listed_specs()[index]->own_settings()) {
      owners[spec.name].push_back(index);
    }
  }
  std::map<std::vector<std::size_t>, std::vector<const setting_spec*>> by_owners;
  for (const setting_spec& spec : setting_table()) {
    by_owners[owners[spec.name]].push_back(&spec);
  }
  std::vector<setting_section> sections;
  for (const auto& [indices, specs] : by_owners) {
    setting_section& section = sections.emplace_back(setting_section{.settings = specs});
    std::ranges::transform(indices, std::back_inserter(section.workloads),
                           [](std::size_t index) { return listed_specs()[index].get(); });
  }
  return sections;
}

std::vector<std::string> setting_names() {
  std::vector<std::string> all;
  std::ranges::transform(setting_table(), std::back_inserter(all), &setting_spec::name);
  return all;
}

const setting_spec* find_setting(std::string_view name) {
  const auto found = std::ranges::find(setting_table(), canonical_name(name), &setting_spec::name);
  return found == setting_table().end() ? nullptr : &*found;
}

const setting_spec& setting_named(std::string_view name) {
  if (const auto* spec = find_setting(name)) {
    return *spec;
  }
  const auto nearest = nearest_name(name, setting_names());
  throw input_error(fmt::format("there is no setting {}{}", in_quotes(name),
                                nearest ? "; did you mean " + *nearest + "?" : ""));
}

const model::settings& default_settings() {
  static const model::settings defaults = [] {
    model::settings settings;
    for (const setting_spec& spec : setting_table()) {
      spec.set(settings, {std::string{spec.default_text}});
    }
    return settings;
  }();
  return defaults;
}

bool is_following(const setting_spec& spec, const model::settings& settings) {
  return !spec.follows.empty() && (spec.display(settings) == spec.follows ||
                                   spec.get(settings) == setting_named(spec.follows).get(settings));
}

void change_program_texts(tenant_settings& settings,
                          const std::function<void(const setting_spec&, setting_text&)>& change) {
  model::settings all{{}, std::move(settings)};
  for (const setting_spec& spec : setting_table()) {
    if (spec.decides_what_runs && spec.applies(all)) {
      const setting_text before = spec.get(all);
      setting_text pieces = before;
      change(spec, pieces);
      if (pieces != before) {
        spec.set(all, pieces);
      }
    }
  }
  settings = std::move(static_cast<tenant_settings&>(all));
}

}  // namespace cotenant::workloads
