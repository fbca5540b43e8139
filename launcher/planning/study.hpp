#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "model/results.hpp"

namespace cotenant {

/// A setting that the user gave. With several values it is an axis.
struct setting_choice {
  const setting_spec* spec = nullptr;
  std::vector<setting_text> values;
};

/// Throws input_error if a value is not allowed.
setting_choice make_choice(const setting_spec& spec, std::vector<setting_text> values);

/// From one flag's arguments, one for each time that it was given.
setting_choice choice_from_flag(const setting_spec& spec,
                                const std::vector<std::string>& arguments);

setting_choice fixed_choice(std::string_view name, const std::string& value);

/// Settings in the order given, each at most once.
class choice_list {
 public:
  [[nodiscard]] const setting_choice* find(std::string_view name) const;

  /// Replaces an earlier choice for the same setting.
  void set(setting_choice choice);
  void set_all(const choice_list& more);
  void erase(std::string_view name);

  [[nodiscard]] auto begin() const { return choices_.begin(); }
  [[nodiscard]] auto end() const { return choices_.end(); }

 private:
  std::vector<setting_choice> choices_;
};

struct study_case {
  std::string name;
  choice_list fixed;
  bool baseline = false;
};

/// What to measure and compare. Every measuring command makes one: cases crossed with axes.
struct study {
  std::string title;
  std::string description;
  choice_list choices;
  std::vector<study_case> cases;
  std::map<backend_kind, choice_list> per_backend;  ///< Replace `choices` on that back end.
  const setting_spec* by = nullptr;                 ///< Compare along this axis instead of by case.
  bool compare_cases = true;
  std::optional<metric_kind> metric;
  double margin = default_margin;
};

/// A margin or a tolerated loss, such as "2%", as a share.
double parse_margin(std::string_view name, std::string_view text);

/// Lays the command line's settings over a study's. Throws input_error for one that a case fixes.
void override_choices(study& base, const choice_list& given);

/// Sets up `launcher compare`: along `by`, or custom streams against the default stream.
void set_up_comparison(study& base);

}  // namespace cotenant
