#include "launcher/planning/tenant_inputs.hpp"

#include <fmt/format.h>

#include "launcher/planning/traces/trace_reader.hpp"
#include "model/settings/setting_spec.hpp"
#include "model/support/checksum.hpp"
#include "model/support/error.hpp"
#include "model/support/input_file.hpp"
#include "model/support/secrets.hpp"
#include "workloads/catalog.hpp"
#include "workloads/command/output_pattern.hpp"

namespace cotenant::launcher {

namespace {

std::string trace_key(const tenant_settings& settings) {
  return joined({settings.replay.value_or(""), settings.replay_column.value_or(""),
                 std::string{name_of(settings.replay_times)}},
                "\n");
}

/// The key of a tenant's secrets: its name and its concealed settings, which is all that is stored.
std::string secrets_key(const model::tenant& tenant) {
  std::string key = tenant.name;
  for (const setting_spec& spec : workloads::setting_table()) {
    if (spec.conceal != nullptr) {
      key += '\n' + spec.display({{}, tenant.settings});
    }
  }
  return key;
}

}  // namespace

const tenant_inputs::loaded_trace& tenant_inputs::trace_for(const tenant_settings& settings) {
  if (const auto known = traces_.find(trace_key(settings)); known != traces_.end()) {
    return known->second;
  }
  const std::string path = settings.replay.value_or("");
  try {
    std::string bytes = read_input_file(path, most_trace_bytes);
    std::string checksum = checksum_of(bytes);
    ipc::trace_builder rows = read_trace(std::move(bytes), settings);
    return traces_
        .emplace(trace_key(settings),
                 loaded_trace{std::move(checksum), rows.facts(), scratch_file{rows.image()}})
        .first->second;
  } catch (const input_error& error) {
    throw input_error(fmt::format("replay: {}: {}", printable(path), error.what()));
  }
}

void tenant_inputs::load(model::tenant& tenant) {
  tenant_settings& settings = tenant.settings;
  const workloads::program_setup* const program = workloads::workload_of(settings).program();
  settings.inputs = {};
  if (program != nullptr) {
    // This is not in the spec, because workers link the specs and should not need RE2.
    workloads::command::check_output_patterns(settings);
    settings.inputs.checksums = program->check_files(settings);
  }
  if (settings.replay) {
    const loaded_trace& trace = trace_for(settings);
    settings.inputs.checksums["replay"] = trace.checksum;
    settings.inputs.trace = trace.facts;
  }
  const std::string secrets = program != nullptr ? program->take_secrets(settings) : "";
  require(secrets_.try_emplace(secrets_key(tenant), secrets).first->second == secrets,
          "header: two points differ in the value of one, which is never saved, so they could not "
          "be told apart; measure them one at a time");
}

std::string tenant_inputs::trace_image_of(const tenant_settings& settings) const {
  return settings.replay ? traces_.at(trace_key(settings)).image.path() : "";
}

std::string tenant_inputs::secrets_of(const model::tenant& tenant) const {
  const auto found = secrets_.find(secrets_key(tenant));
  return found != secrets_.end() ? found->second : "";
}

std::string tenant_inputs::without_any_secret(std::string text) const {
  for (const auto& each : secrets_) {
    text = without_secrets(std::move(text), each.second);
  }
  return text;
}

}  // namespace cotenant::launcher
