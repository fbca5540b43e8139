#include "workloads/settings_json.hpp"

#include "model/results/results.hpp"
#include "model/support/json.hpp"
#include "workloads/settings_reader.hpp"

namespace cotenant::workloads {

std::string scalar_text(const json& value) {
  return value.is_string() ? value.get<std::string>() : dump_json(value);
}

json value_json(const setting_spec& spec, const model::settings& settings) {
  return std::visit(
      [](const auto& value) {
        if constexpr (requires { *value; }) {
          return *value;
        } else {
          return json(value);
        }
      },
      spec.stored(settings));
}

json settings_json(const model::settings& settings) {
  json object;
  for (const auto table = settings_in({&settings, 1}); const setting_spec& spec : *table) {
    object[spec.name] = spec.applies(settings) ? value_json(spec, settings) : json(nullptr);
  }
  return object;
}

json inputs_json(const input_facts& inputs) {
  json object;
  for (const auto& [name, checksum] : inputs.checksums) {
    object[name]["checksum"] = checksum;
  }
  for (const auto& [name, parts] : inputs.unused) {
    object[name]["unused"] = parts;
  }
  if (inputs.trace) {
    object["replay"].update(*inputs.trace);
  }
  return object;
}

namespace {

input_facts read_inputs(const json& object) {
  input_facts inputs;
  for (const auto& [name, file] : object.get_ref<const json::object_t&>()) {
    if (name == "replay" || file.contains("checksum")) {
      inputs.checksums[name] = file.at("checksum");
    }
    if (file.contains("unused")) {
      file.at("unused").get_to(inputs.unused[name]);
    }
    if (name == "replay") {
      inputs.trace = file.get<trace_facts>();
      require(inputs.trace->arrivals > 0 && inputs.trace->length_s > 0,
              "a trace's figures are impossible");
    }
  }
  return inputs;
}

}  // namespace

json scenario_json(const model::scenario& scenario) {
  json array = json::array();
  for (const tenant& each : scenario.tenants) {
    array.push_back(
        {{"name", each.name}, {"settings", settings_json({scenario.common, each.settings})}});
    if (json inputs = inputs_json(each.settings.inputs); !inputs.empty()) {
      array.back()["inputs"] = std::move(inputs);
    }
  }
  return array;
}

model::scenario read_scenario(const json& array) {
  model::scenario scenario;
  for (const json& each : array.get_ref<const json::array_t&>()) {
    scenario.tenants.push_back({.name = each.at("name").get<std::string>()});
    scenario.assign(scenario.tenants.size() - 1, read_settings(each.at("settings")));
    scenario.tenants.back().settings.inputs = read_inputs(each.value("inputs", json::object()));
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
