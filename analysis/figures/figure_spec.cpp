#include "analysis/figures/figure_spec.hpp"

#include <algorithm>
#include <map>
#include <utility>

#include <fmt/format.h>

#include "analysis/lists.hpp"
#include "analysis/statistics/keyed_trials.hpp"
#include "model/support/error.hpp"
#include "model/support/text.hpp"

namespace cotenant::analysis {

namespace {

sample_set for_each_trial(const point_summary& point,
                          const std::function<std::optional<double>(const trial&)>& value_of) {
  const keyed_trials keyed{point.scenario(), point.trials};
  sample_set samples{keyed.keys_are_arrivals};
  for (std::size_t index = 0; index < keyed.trials.size(); ++index) {
    samples.add(keyed.keys[index], value_of(*keyed.trials[index]));
  }
  return samples;
}

}  // namespace

bool figure_spec::higher_is_better(const tenant_summary& of) const {
  return better == model::better::as_score
             ? !of.score || of.score->better == score_direction::higher
             : better == model::better::higher;
}

figure_value figure_spec::with_interval(const figure_subject& of) const {
  figure_value found = read(of);
  if (found.value && !found.ci95 && !found.is_lower_bound && samples) {
    const sample_set trials = samples(of);
    // A count that is 0 in every trial has no relative spread, and no spread at all.
    const auto own = trials.estimate();
    found.ci95 = own && own->mean == 0 ? own->ci95() : interval_around(found.value, trials);
  }
  return found;
}

double figure_spec::parse(std::string_view text) const {
  text = trimmed(text);
  if (unit == figure_unit::ms || unit == figure_unit::seconds) {
    return to_seconds(parse_duration(text)) * (unit == figure_unit::ms ? 1e3 : 1);
  }
  const bool is_percentage = unit == figure_unit::share && text.ends_with('%');
  const double limit = is_percentage ? parse_percent(text) / 100 : parse_number(text);
  require(limit >= 0, "is below 0");
  require(unit != figure_unit::share || is_percentage || limit <= 1,
          "is a share over 1; write a percentage with its sign");
  return limit;
}

figure_spec averaged(figure_traits traits,
                     std::function<sample_set(const figure_subject&)> samples) {
  const auto read = [samples](const figure_subject& of) {
    const auto mean = samples(of).estimate();
    return mean ? figure_value{.value = mean->mean, .ci95 = mean->ci95(), .mean = mean}
                : figure_value{};
  };
  return {traits, read, std::move(samples)};
}

figure_spec averaged(const trial_figure& declared) {
  figure_spec spec =
      averaged(declared.traits, [of_trial = declared.of_trial](const figure_subject& of) {
        if (!of.tenant) {
          return sample_set{};
        }
        const model::settings settings = of.settings();
        return for_each_trial(of.point, [&](const trial& each) {
          const auto first =
              std::ranges::find(each.workers, static_cast<int>(*of.tenant), &worker_result::tenant);
          return of_trial({each, {first, static_cast<std::size_t>(settings.procs)}, settings});
        });
      });
  spec.is_of_tenants_only = true;
  return spec;
}

figure_spec pooled(figure_traits traits, std::function<figure_value(const figure_subject&)> read) {
  const auto samples = [read](const figure_subject& of) {
    point single{.scenario = of.point.scenario(), .observed = of.point.source->observed};
    for (tenant& each : single.scenario.tenants) {
      each.settings.slo.clear();  // judging them would ask for these samples again
    }
    return for_each_trial(of.point, [&](const trial& each) {
      single.trials = {each};
      return read({summarise(single, *of.point.machine), of.tenant}).value;
    });
  };
  return {traits, std::move(read), samples};
}

figure_spec derived(figure_traits traits, std::function<figure_value(const figure_subject&)> read) {
  return {traits,
          [read = std::move(read)](const figure_subject& of) {
            return of.run != nullptr ? read(of) : figure_value{};
          },
          nullptr, true};
}

const figure_spec* find_figure(std::string_view name) {
  static const auto by_name = [] {
    std::map<std::string, const figure_spec*> all;
    for (const figure_spec& each : figure_table()) {
      all.insert({{canonical_name(each.key), &each}, {canonical_name(each.name()), &each}});
    }
    return all;
  }();
  const auto found = by_name.find(canonical_name(name));
  return found == by_name.end() ? nullptr : found->second;
}

const figure_spec& figure_named(std::string_view name) {
  if (const figure_spec* const found = find_figure(name)) {
    return *found;
  }
  const auto keys =
      mapped(figure_table(), [](const figure_spec& each) { return std::string{each.name()}; });
  const auto nearest = nearest_name(name, keys);
  throw input_error(
      fmt::format("{} is no figure; {}", in_quotes(name),
                  nearest ? "did you mean " + *nearest + "?" : "allowed: " + joined(keys, ", ")));
}

}  // namespace cotenant::analysis
