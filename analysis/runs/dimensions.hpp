#pragma once

#include <cstddef>
#include <functional>
#include <initializer_list>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "model/results/results.hpp"
#include "model/settings/setting_spec.hpp"

namespace cotenant::analysis {

constexpr std::string_view case_dimension = "case";
constexpr std::string_view run_dimension = "run";

/// The value of a setting at a point where it does not act.
constexpr std::string_view not_applicable = "-";

/// Something that tells points apart: a setting, the case, or the run.
struct dimension {
  std::string name;
  std::vector<std::string> values;     ///< For every point of the results.
  const setting_spec* spec = nullptr;  ///< Null for the case and the run.
  std::string tenant;                  ///< Empty if all tenants have the same values.

  [[nodiscard]] resource_kind resource() const {
    return spec != nullptr ? spec->axis.resource : resource_kind::none;
  }

  /// Whether its values are names, which need no label.
  [[nodiscard]] bool has_names() const { return name == case_dimension || name == run_dimension; }

  /// The distinct values at the given points, in order of appearance.
  [[nodiscard]] std::vector<std::string> distinct(const std::vector<std::size_t>& points) const;
};

/// How the main points of some results differ from each other, and what they share.
struct design {
  /// The settings that the points have. The dimensions point into it.
  std::shared_ptr<const std::vector<setting_spec>> table;
  std::vector<std::size_t> points;  ///< Indices of the main points.
  std::vector<dimension> varying;
  std::vector<dimension> by_case;  ///< Settings that each case fixes in its own way.
  std::vector<dimension> shared;   ///< Settings worth naming that all points have in common.

  [[nodiscard]] const dimension* find(std::string_view name) const;

  /// "default, procs 4": the point's values in the varying dimensions other than those excepted.
  [[nodiscard]] std::string label(std::size_t point,
                                  std::initializer_list<std::string_view> except = {}) const;

  /// The same, with the dimensions for which `is_named` holds.
  [[nodiscard]] std::string label_by(std::size_t point,
                                     const std::function<bool(const dimension&)>& is_named) const;

  /// The points, in subsets that differ only in the named dimensions.
  [[nodiscard]] std::vector<std::vector<std::size_t>> subsets(
      std::initializer_list<std::string_view> across) const;
};

using value_reader = std::function<std::optional<std::string>(const model::settings&)>;

/// A setting is one dimension, except that each param that the tenants give their command is a
/// dimension of its own. A reader gives null where its dimension does not act.
std::map<std::string, value_reader> readers_of(const setting_spec& spec,
                                               std::span<const model::settings> tenants);

design design_of(const model::results& results);

/// "procs 4", or just the value where it is a name already.
std::string named_value(const dimension& of, std::size_t point);

}  // namespace cotenant::analysis
