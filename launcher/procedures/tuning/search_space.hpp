#pragma once

#include <initializer_list>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "launcher/planning/study.hpp"

namespace cotenant::launcher {

/// Names, each with a value.
using setting_changes = std::vector<std::pair<std::string, std::string>>;

/// The settings that `launcher tune` may try: those that change how the work is run, not what it
/// is. A setting that the user gave keeps its value, or one of its values. Some candidates
/// contradict themselves or this machine, which is for the caller to find.
class search_space {
 public:
  /// Throws input_error if a setting that is not searched has several values, or all are fixed.
  search_space(model::settings start, const choice_list& given);

  [[nodiscard]] const model::settings& start() const { return start_; }
  [[nodiscard]] std::vector<std::string> searched() const;

  /// The shapes that tend to win, most likely first. Single steps from the start would miss them,
  /// since each part of such a shape loses by itself.
  [[nodiscard]] std::vector<model::settings> initial_candidates() const;

  /// One step away, in the settings that tend to matter most first.
  [[nodiscard]] std::vector<model::settings> neighbours(const model::settings& from) const;

 private:
  struct knob {
    std::string name;
    std::vector<std::string> values;
    int doubles_up_to = 0;  ///< If not 0, its number may also be halved or doubled.
    bool given = false;     ///< Then `values` are the user's, and the only ones.
  };

  [[nodiscard]] const knob* find(std::string_view name) const;
  [[nodiscard]] bool is_free(std::string_view name) const;
  void assign(model::settings& settings, const setting_changes& wanted) const;
  void drop_what_has_no_effect(model::settings& settings) const;
  [[nodiscard]] bool worth_trying(const model::settings& settings) const;
  [[nodiscard]] bool keeps_given_settings_acting(const model::settings& settings) const;
  void add(std::vector<model::settings>& to, model::settings from,
           const setting_changes& wanted) const;

  model::settings start_;
  std::vector<knob> knobs_;
};

}  // namespace cotenant::launcher
