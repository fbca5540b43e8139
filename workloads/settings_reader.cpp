#include "workloads/settings_reader.hpp"

#include <algorithm>
#include <utility>

#include "model/support/json.hpp"
#include "workloads/catalog.hpp"
#include "workloads/settings_json.hpp"

namespace cotenant::workloads {

namespace {

using unknown_block = std::map<std::string, unknown_setting>;

/// Wraps `function`, so that `answer` is used instead for a tenant whose setting is unknown.
template <class Function, class Answer>
void prefer_unknown(Function& function, const std::string& name, Answer answer) {
  function = [name, answer, otherwise = function](const model::settings& settings) {
    const unknown_block& unknown = unknown_settings(settings);
    const auto found = unknown.find(name);
    return found != unknown.end() ? answer(found->second) : otherwise(settings);
  };
}

setting_text text_of(const json& value) {
  setting_text text;
  for (const json& piece : value.is_array() ? value : json::array({value})) {
    text.push_back(scalar_text(piece));
  }
  return text;
}

}  // namespace

const unknown_block& unknown_settings(const tenant_settings& settings) {
  static const unknown_block none;
  return settings.blocks.contains(typeid(unknown_block)) ? settings.own<unknown_block>() : none;
}

setting_spec with_unknown_values(setting_spec spec) {
  prefer_unknown(spec.applies, spec.name, [](const unknown_setting&) { return true; });
  prefer_unknown(spec.get, spec.name, [](const unknown_setting& each) { return each.text; });
  prefer_unknown(spec.stored, spec.name,
                 [](const unknown_setting& each) { return stored_value{each.stored}; });
  if (spec.gloss) {
    prefer_unknown(spec.gloss, spec.name, [](const unknown_setting&) { return std::string{}; });
  }
  return spec;
}

std::shared_ptr<const std::vector<setting_spec>> settings_in(
    std::span<const model::settings> tenants) {
  static const auto declared = std::make_shared<const std::vector<setting_spec>>(setting_table());
  std::shared_ptr<std::vector<setting_spec>> table;
  for (const model::settings& tenant : tenants) {
    for (const auto& [name, setting] : unknown_settings(tenant)) {
      if (!table) {
        table = std::make_shared<std::vector<setting_spec>>(*declared);
      }
      auto found = std::ranges::find(*table, name, &setting_spec::name);
      if (found == table->end()) {
        found = table->insert(
            found,
            with_unknown_values({.name = name,
                                 .applies = [](const model::settings&) { return false; },
                                 .get = [](const model::settings&) { return setting_text{}; }}));
      }
      // It may change the work, so points that differ in it are not ranked.
      found->effect = work_effect::changes;
    }
  }
  return table ? table : declared;
}

model::settings read_settings(const json& object) {
  using part = unknown_setting::part;
  model::settings settings = default_settings();
  const auto keep = [&](const std::string& name, part unknown, setting_text text,
                        const json& value) {
    settings.own<unknown_block>()[name] = {unknown, std::move(text), std::make_shared<json>(value)};
  };
  std::vector<std::pair<const setting_spec*, const json*>> known;
  bool has_unknown_value = false;
  for (const auto& [name, value] : object.get_ref<const json::object_t&>()) {
    if (value.is_null()) {
      continue;
    }
    const setting_spec* const spec = find_setting(name);
    if (spec == nullptr) {
      keep(name, part::name, text_of(value), value);
      continue;
    }
    try {
      spec->set(settings, text_of(value));
      known.emplace_back(spec, &value);
    } catch (const input_error&) {
      // A later release adds words. A number out of range is damage.
      if (value.is_number()) {
        throw;
      }
      spec->set(settings, spec->get(default_settings()));
      keep(spec->name, part::value, text_of(value), value);
      has_unknown_value = true;
    }
  }
  const model::settings as_read = settings;
  if (has_unknown_value) {
    settings.workload.clear();  // so that workload_of() knows nothing of it
  }
  for (const auto& [spec, value] : known) {
    if (!spec->applies(settings)) {
      keep(spec->name, part::use, spec->get(as_read), *value);
    }
  }
  return settings;
}

}  // namespace cotenant::workloads
