#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/results/results.hpp"
#include "model/settings/setting_spec.hpp"

namespace cotenant::launcher {

/// A setting that the user gave. With several values it is an axis.
struct setting_choice {
  const setting_spec* spec = nullptr;
  std::vector<setting_text> values;
  std::string tenant;  ///< Empty for all.
  std::string param;   ///< Each of a command's params is a choice of its own.

  /// "size", "serving.size", "param.batch".
  [[nodiscard]] std::string label() const;
};

/// Throws input_error if a value is not allowed.
setting_choice make_choice(const setting_spec& spec, std::vector<setting_text> values);

setting_choice fixed_choice(std::string_view name, const std::string& value);

/// Settings in the order given, each at most once.
class choice_list {
 public:
  [[nodiscard]] const setting_choice* find(std::string_view label) const;

  /// Whether there is a choice of this setting for all tenants, or for this one.
  [[nodiscard]] bool is_given(const std::string& tenant, const std::string& setting) const {
    return find(setting) != nullptr || find(tenant + '.' + setting) != nullptr;
  }

  /// The defaults, with the first value of each choice that is for all tenants.
  [[nodiscard]] model::settings first_values() const;

  /// Replaces an earlier choice for the same setting.
  void set(setting_choice choice);
  void set_all(const choice_list& more);
  /// A flag has an argument for each time that it was given. Only `param` yields several choices.
  void set_from_flag(const setting_spec& spec, const std::vector<std::string>& arguments);

  /// Sets choices for one tenant. Throws input_error for a setting that all tenants must share.
  void set_for(const std::string& tenant, const choice_list& own);

  /// Removes the choices of a setting. With `tenants_only`, a choice for all tenants is kept.
  void erase(std::string_view name, bool tenants_only = false);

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
  std::vector<std::string> tenants;  ///< Empty for a plain run.
  choice_list choices;
  std::vector<study_case> cases;
  std::map<backend_kind, choice_list> per_backend;  ///< Replace `choices` on that back end.
  std::string by;                                   ///< Compare along this axis instead of by case.
  bool compare_cases = true;
  bool expects_misses = false;
  bool must_compare = false;  ///< set_up_comparison is due once the command line's settings are in.
  std::optional<std::string> metric;
  double margin = default_margin;
};

/// From "name=serving,size=16Ki,priorities=high,low": adds its settings and returns its name.
std::string read_tenant_flag(const std::string& text, choice_list& into);

/// The label of the axis that `--by` names. Throws input_error if there is no such setting.
std::string axis_label(const std::string& text);

/// A figure's name as comparisons store it. Throws input_error if there is no such figure.
std::string parse_metric(std::string_view text);

/// A margin or a tolerated loss, such as "2%", as a share.
double parse_margin(std::string_view name, std::string_view text);

/// Lays the command line's settings over a study's. Throws input_error for one that a case fixes.
void override_choices(study& base, const choice_list& given);

/// Sets up `launcher compare`: along `by`, or custom streams against the default stream.
void set_up_comparison(study& base);

/// The value of `--tenant` as it may be saved and shown.
std::string concealed_tenant_flag(const std::string& text);

/// The same for a whole command line.
std::vector<std::string> concealed_words(std::vector<std::string> words);

/// Whether a study's text names a setting that holds secrets, so that its lines may not be quoted.
bool may_hold_secrets(std::string_view text);

}  // namespace cotenant::launcher
