#pragma once

// A figure is declared once, in declarations.cpp or by a workload, as one of three kinds. The kind
// says how its trials merge, and where its interval comes from:
//
//     averaged   the mean of each trial's own       Student's interval
//     pooled     read from all trials together      from the spread of each trial's own
//     derived    worked out from several points     whatever that working gives

#include <cstddef>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "analysis/statistics/summary.hpp"
#include "model/results/figure.hpp"

namespace cotenant::analysis {

struct tenant_slowdown;
struct scaling_step;

/// What a figure is of: one tenant of a point, or the total of its tenants.
struct figure_subject {
  const point_summary& point;
  std::optional<std::size_t> tenant;
  // These are set only where the whole report is known. Derived figures need them.
  const run_header* run = nullptr;
  const tenant_slowdown* slowdown = nullptr;
  const scaling_step* step = nullptr;

  /// For a total, the first tenant's.
  [[nodiscard]] model::settings settings() const { return point.settings(tenant.value_or(0)); }

  [[nodiscard]] const tenant_summary& summary() const {
    return tenant ? point.tenants[*tenant] : point.total;
  }
};

struct figure_value {
  std::optional<double> value;
  std::optional<interval> ci95;
  bool is_lower_bound = false;
  std::optional<estimate> mean;  ///< For an averaged figure.
};

struct figure_spec : figure_traits {
  std::function<figure_value(const figure_subject&)> read;
  /// Each trial's own value. Null for a derived figure.
  std::function<sample_set(const figure_subject&)> samples;
  bool is_of_tenants_only = false;  ///< A total has none.

  [[nodiscard]] bool is_derived() const { return !samples; }

  [[nodiscard]] std::string_view name() const { return short_key.empty() ? key : short_key; }
  [[nodiscard]] std::string in_words() const { return std::string{noun.empty() ? key : noun}; }
  [[nodiscard]] bool higher_is_better(const tenant_summary& of) const;
  /// Its value with an interval, even if that is one which is not printed.
  [[nodiscard]] figure_value with_interval(const figure_subject& of) const;
  /// A limit as a user writes it, such as 0.9, 90% or 2ms. Throws input_error with the cause.
  [[nodiscard]] double parse(std::string_view text) const;
};

figure_spec averaged(figure_traits traits,
                     std::function<sample_set(const figure_subject&)> samples);
figure_spec averaged(const trial_figure& declared);
figure_spec pooled(figure_traits traits, std::function<figure_value(const figure_subject&)> read);
figure_spec derived(figure_traits traits, std::function<figure_value(const figure_subject&)> read);

/// Every figure, the workloads' own last.
const std::vector<figure_spec>& figure_table();

/// By its key or its short key. Null if there is none. Case, and `-` for `_`, do not matter.
const figure_spec* find_figure(std::string_view name);

/// Throws input_error with the nearest name if there is none.
const figure_spec& figure_named(std::string_view name);

}  // namespace cotenant::analysis
