#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include "model/scenario/scenario.hpp"
#include "model/settings/settings.hpp"
#include "model/support/json_fwd.hpp"

namespace cotenant::inline model {

/// One value of a setting as the user wrote it: a single piece, or one per repeat of the flag.
using setting_text = std::vector<std::string>;

/// Settings by name, each with the text of a new value.
using setting_changes = std::vector<std::pair<std::string, std::string>>;

/// A value as results store it: numbers stay numbers, and the rest is the text that a flag takes.
using stored_value = std::variant<std::string, bool, std::int64_t, double, std::vector<int>,
                                  setting_text, std::shared_ptr<const json>>;

enum class setting_shape : std::uint8_t {
  single,    ///< A comma list is an axis.
  flag,      ///< Like single, and the bare flag means true.
  text,      ///< Commas belong to the value. Repeats of the flag make an axis.
  list,      ///< A comma list is one value.
  repeated,  ///< Each repeat of the flag adds a piece to one value.
  words,     ///< Like repeated, but the pieces are the words of a command line, given after `--`.
  keyed,     ///< Like repeated, but each NAME=VALUE is an axis of its own.
};

enum class setting_scope : std::uint8_t {
  tenant,    ///< Tenants may differ in it.
  scenario,  ///< All tenants share it.
  window,    ///< Shared too, and it only times the measurement.
  method,    ///< Shared too, and it does not change what a trial measures.
};

/// What a difference in a setting does to a query.
enum class work_effect : std::uint8_t {
  none,
  moves,    ///< The same query runs elsewhere: QPS can be ranked, but not added up.
  changes,  ///< It is another query: QPS can be neither ranked nor added up.
};

/// Whether more of a setting is meant to give more QPS.
enum class resource_kind : std::uint8_t {
  none,
  helps,         ///< It has a speed-up.
  proportional,  ///< Ideally in proportion, so it has an efficiency too.
};

/// When a report's line of settings names one that all points share.
enum class shown_when : std::uint8_t { changed, always, never };

/// How a table lays out a setting that varies, and whether it shows a speed-up.
struct axis_traits {
  resource_kind resource = resource_kind::none;
  int down_rank = 0;        ///< The varying setting with the highest makes a table's rows.
  int across_rank = 0;      ///< The one with the highest makes its columns.
  bool sets_load = false;   ///< It makes the rows in preference to any resource.
  bool is_traffic = false;  ///< It says what arrives, so no report recommends a value of it.
};

/// The one declaration of a setting. Flags, study files, results, reports and docs/settings.md all
/// follow it. declare.hpp makes one.
struct setting_spec {  // NOLINT(clang-analyzer-optin.performance.Padding): in reading order
  std::string name;
  std::string_view default_text;
  std::string_view help;
  setting_scope scope = setting_scope::tenant;
  setting_shape shape = setting_shape::single;
  /// For a setting that acts only together with another: what it needs, in words and as a test.
  std::string_view needs;
  std::function<bool(const model::settings&)> applies = [](const model::settings&) { return true; };

  work_effect effect = work_effect::none;
  axis_traits axis;
  shown_when shown = shown_when::changed;
  /// Explains a value in brackets after it. May be null.
  std::function<std::string(const model::settings&)> gloss;

  /// For a setting that holds secrets: one piece of it as it may be saved and shown.
  std::string (*conceal)(std::string_view text) = nullptr;

  setting_changes implies;      ///< Giving it changes these too, unless they are given.
  std::string_view follows;     ///< A setting whose name, given as the value, copies its number.
  bool sets_up_probes = false;  ///< A probe has to run with the same value.
  bool per_process = false;     ///< A process takes it as it starts, so its threads cannot differ.
  bool decides_what_runs = false;  ///< It can start code, so a resumed file may not change it.
  bool changes_live = false;       ///< It can change between two windows, without new processes.
  bool may_change_on_resume = false;
  bool is_simulated = false;  ///< A prediction can give it another value than its profile had.

  // declare() fills in the rest.
  std::string allowed;
  /// Throws input_error with the setting, the cause and what is allowed.
  std::function<void(model::settings&, const setting_text&)> set;
  std::function<setting_text(const model::settings&)> get;
  std::function<stored_value(const model::settings&)> stored;

  [[nodiscard]] bool is_list() const { return shape >= setting_shape::list; }
  [[nodiscard]] bool is_repeated() const { return is_list() && shape != setting_shape::list; }
  /// Whether it says how to measure, and not what runs.
  [[nodiscard]] bool only_measures() const {
    return scope == setting_scope::method || scope == setting_scope::window;
  }
  /// The value on one line, as tables show it.
  [[nodiscard]] std::string display(const model::settings& settings) const;
};

/// Several lists of settings as one.
std::vector<setting_spec> concatenated(std::initializer_list<std::vector<setting_spec>> lists);

/// The settings that every workload has.
std::vector<setting_spec> core_settings();

}  // namespace cotenant::inline model
