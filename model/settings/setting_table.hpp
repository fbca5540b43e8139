#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "model/settings/settings.hpp"
#include "model/support/json_fwd.hpp"

namespace cotenant::inline model {

/// One value of a setting as the user wrote it: a single piece, or one per repeat of the flag.
using setting_text = std::vector<std::string>;

enum class setting_shape : std::uint8_t {
  single,    ///< A comma list is an axis.
  flag,      ///< Like single, and the bare flag means true.
  list,      ///< A comma list is one value.
  repeated,  ///< Each repeat of the flag adds a piece to one value.
};

enum class setting_scope : std::uint8_t {
  tenant,    ///< Tenants may differ in it.
  scenario,  ///< All tenants share it.
  method,    ///< Shared too, and it does not change what a trial measures.
};

/// The one declaration of a setting. Flags, study files, results and docs/settings.md follow it.
struct setting_spec {
  std::string_view name;
  std::string_view default_text;
  std::string_view help;
  setting_scope scope = setting_scope::tenant;
  setting_shape shape = setting_shape::single;
  /// For a setting that acts only together with another: what it needs, in words and as a test.
  std::string_view needs;
  bool (*applies)(const model::settings&) = [](const model::settings&) { return true; };

  std::string allowed;
  /// Throws input_error with the setting, the cause and what is allowed.
  std::function<void(model::settings&, const setting_text&)> set;
  std::function<setting_text(const model::settings&)> get;
  std::function<json(const model::settings&)> get_json;

  [[nodiscard]] bool is_list() const {
    return shape == setting_shape::list || shape == setting_shape::repeated;
  }

  /// The value on one line, as tables show it.
  [[nodiscard]] std::string display(const model::settings& settings) const;
};

const std::vector<setting_spec>& setting_table();

std::vector<std::string> setting_names();

/// Null if there is none. Case, and `_` for `-`, do not matter.
const setting_spec* find_setting(std::string_view name);

/// Throws input_error with the nearest name if there is none.
const setting_spec& setting_named(std::string_view name);

const model::settings& default_settings();

/// Settings that do not apply are null.
void to_json(json& object, const model::settings& settings);
void from_json(const json& object, model::settings& settings);

}  // namespace cotenant::inline model
