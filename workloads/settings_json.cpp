#include "workloads/settings_json.hpp"

#include "model/support/json.hpp"
#include "workloads/catalog.hpp"

namespace cotenant::workloads {

std::string scalar_text(const json& value) {
  return value.is_string() ? value.get<std::string>() : dump_json(value);
}

json value_json(const setting_spec& spec, const model::settings& settings) {
  return std::visit([](const auto& value) { return json(value); }, spec.stored(settings));
}

json settings_json(const model::settings& settings) {
  json object;
  for (const setting_spec& spec : setting_table()) {
    object[spec.name] = spec.applies(settings) ? value_json(spec, settings) : json(nullptr);
  }
  return object;
}

model::settings read_settings(const json& object) {
  model::settings settings = default_settings();
  for (const auto& [name, value] : object.get_ref<const json::object_t&>()) {
    if (value.is_null()) {
      continue;
    }
    setting_text text;
    for (const json& piece : value) {
      text.push_back(scalar_text(piece));  // a scalar iterates as itself
    }
    setting_named(name).set(settings, text);
  }
  return settings;
}

json scenario_json(const model::scenario& scenario) {
  json array = json::array();
  for (const tenant& each : scenario.tenants) {
    array.push_back(
        {{"name", each.name}, {"settings", settings_json({scenario.common, each.settings})}});
  }
  return array;
}

model::scenario read_scenario(const json& array) {
  model::scenario scenario;
  for (const json& each : array.get_ref<const json::array_t&>()) {
    scenario.tenants.push_back({.name = each.at("name").get<std::string>()});
    scenario.assign(scenario.tenants.size() - 1, read_settings(each.at("settings")));
  }
  require(!scenario.tenants.empty(), "a scenario has no tenant");
  return scenario;
}

json job_json(const model::job& job) {
  return {{"scenario", scenario_json(job.scenario)},
          {"workers", job.workers},
          {"seed", job.seed},
          {"depth", as_json(job.depth)}};
}

model::job read_job(const json& object) {
  model::job job{.scenario = read_scenario(object.at("scenario"))};
  read_field(object, "workers", job.workers);
  read_field(object, "seed", job.seed);
  read_field(object, "depth", job.depth);
  return job;
}

}  // namespace cotenant::workloads
