#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "model/settings/setting_spec.hpp"
#include "model/support/immovable.hpp"

namespace cotenant::workloads {

/// A setting that `launcher tune` may change.
struct knob {
  std::string name;
  std::vector<std::string> values;
  int doubles_up_to = 0;  ///< If not 0, its number may also be halved or doubled.
  bool given = false;     ///< Then `values` are the user's, and the only ones.
};

/// Where a search starts, and what the user has left it free to change.
struct search_limits {
  model::settings start;
  std::vector<knob> knobs;

  /// Whether it is a knob that the user did not give.
  [[nodiscard]] bool is_free(std::string_view name) const;
  /// Whether it is free, or was given several values.
  [[nodiscard]] bool is_searched(std::string_view name) const;
  /// Makes those of the changes that the knobs allow.
  void assign(model::settings& settings, const setting_changes& wanted) const;
  /// Sets a free knob, and leaves a given one alone.
  void assign_if_free(model::settings& settings, const std::string& name,
                      const std::string& value) const;
};

/// What `launcher tune` may try with a workload: settings that change how the work is run, not what
/// it is. The defaults search the number of workers and the way in which they share the device.
class tuning_rules : public immovable {
 public:
  /// The knobs that tend to matter most come first.
  [[nodiscard]] virtual std::vector<knob> knobs() const;
  /// Throws input_error if the values that the user gave cannot be weighed against each other.
  virtual void check_given(const knob& /*given*/) const {}
  /// Settings without which the start would be refused. Those that the user gave are kept.
  [[nodiscard]] virtual setting_changes needed_by(const model::settings& /*start*/) const {
    return {};
  }
  /// Combinations that tend to win, most likely first. Single steps would miss them, because each
  /// of their changes is slower on its own.
  [[nodiscard]] virtual std::vector<setting_changes> initial_candidates(
      const search_limits& limits) const;
  /// A step, with the changes to other settings without which it is refused or does nothing.
  [[nodiscard]] virtual setting_changes step_to(const model::settings& /*from*/,
                                                const std::string& name,
                                                const std::string& value) const {
    return {{name, value}};
  }
  /// Resets the knobs that have no effect, so that one way of running is measured under one name.
  virtual void normalise(model::settings& candidate, const search_limits& limits) const;
  [[nodiscard]] virtual bool worth_trying(const model::settings& candidate,
                                          const search_limits& limits) const;
};

}  // namespace cotenant::workloads
