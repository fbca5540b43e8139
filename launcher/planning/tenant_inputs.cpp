#include "launcher/planning/tenant_inputs.hpp"

#include <fmt/format.h>

#include "analysis/lists.hpp"
#include "launcher/planning/study.hpp"
#include "launcher/planning/traces/played_parts.hpp"
#include "launcher/system/environment.hpp"
#include "model/settings/setting_spec.hpp"
#include "model/support/error.hpp"
#include "model/support/input_file.hpp"
#include "workloads/catalog.hpp"
#include "workloads/command/output_pattern.hpp"

namespace cotenant::launcher {

namespace {

template <class Matters>
std::string key_of(const tenant_settings& settings, Matters matters) {
  std::string key;
  const model::settings all{{}, settings};
  for (const setting_spec& spec : workloads::setting_table()) {
    key += matters(spec) ? '\n' + spec.display(all) : "";
  }
  return key;
}

std::string files_key(const tenant_settings& settings) {
  if (workloads::workload_of(settings).program() == nullptr) {
    return "";
  }
  return settings.workload + key_of(settings, [](const setting_spec& spec) {
           return spec.decides_what_runs || spec.name == "api";
         });
}

/// The settings by which a tenant reads its trace. A prediction takes only the arrivals.
tenant_settings trace_reader_of(const model::settings& settings) {
  tenant_settings reader = settings;
  if (settings.is_predicted()) {
    reader.workload = workloads::default_settings().workload;
    reader.blocks = workloads::default_settings().blocks;
  }
  return reader;
}

std::string trace_key(const tenant_settings& settings) {
  return joined(
      {files_key(settings), settings.replay.value_or(""), settings.replay_column.value_or(""),
       settings.replay_count.value_or(""), std::string{name_of(settings.replay_times)}},
      "\n");
}

/// The key of a tenant's headers: its name and their names, which is all that is stored.
std::string headers_key(const model::tenant& tenant) {
  return tenant.name +
         key_of(tenant.settings, [](const setting_spec& spec) { return spec.conceal != nullptr; });
}

}  // namespace

tenant_inputs::tenant_inputs() {
  for (const auto& [name, value] : inherited_environment()) {
    keeper_.learn_from(fmt::format("{}={}", name, value));
  }
}

void tenant_inputs::take_secrets(model::tenant& tenant) {
  keeper_.look_up_placeholders(tenant.settings);
  const workloads::program_setup* const program = workloads::workload_of(tenant.settings).program();
  const secrets own = program != nullptr ? program->take_secrets(tenant.settings) : secrets{};
  require(headers_.try_emplace(headers_key(tenant), own).first->second.headers == own.headers,
          "header: two points differ in the value of one, which is never saved, so they could not "
          "be told apart; measure them one at a time");
  keeper_.conceal(tenant.settings);
}

const analysis::profile& tenant_inputs::profile_of(const tenant_settings& settings) {
  require(settings.profile.has_value(),
          "profile: to be predicted, every tenant needs one; take it with `launcher profile`");
  const std::string path = settings.profile.value_or("");
  if (!profiles_.contains(path)) {
    profiles_.emplace(path, read_profile(path));
  }
  return profiles_.at(path).contents;
}

/// A prediction needs neither the program's files nor its secrets.
void tenant_inputs::take_from_profile(model::tenant& tenant) {
  static_cast<void>(profile_of(tenant.settings));
  model::settings settings{{}, tenant.settings};
  for (const setting_spec& spec : workloads::setting_table()) {
    if (spec.conceal != nullptr) {
      spec.set(settings, analysis::mapped(spec.get(settings), spec.conceal));
    }
  }
  keeper_.conceal(settings);
  settings.inputs = {
      .checksums = {{"profile", profiles_.at(tenant.settings.profile.value_or("")).checksum}}};
  tenant.settings = settings;
}

void tenant_inputs::learn_secrets_of_bodies(const tenant_settings& settings,
                                            const input_facts& files) {
  if (files.checksums.contains("request")) {
    // A key is the same in every body, so the first few show it.
    std::string start(std::size_t{1} << 14U, ' ');
    open_input_file(workloads::setting_named("request").get({{}, settings}).front(), SIZE_MAX)
        .read(start.data(), std::ssize(start));
    keeper_.learn_from(start);
  }
}

const input_facts& tenant_inputs::files_of(const tenant_settings& settings) {
  const std::string key = files_key(settings);
  const workloads::program_setup* const program = workloads::workload_of(settings).program();
  if (program != nullptr) {
    // This is not in the spec, because workers link the specs and should not need RE2.
    workloads::command::check_output_patterns(settings);
    if (!files_.contains(key)) {
      learn_secrets_of_bodies(settings,
                              files_.emplace(key, program->check_files(settings)).first->second);
    }
  }
  return files_[key];
}

const loaded_trace& tenant_inputs::trace_for(const model::settings& tenant) {
  const tenant_settings settings = trace_reader_of(tenant);
  if (const auto known = traces_.find(trace_key(settings)); known != traces_.end()) {
    return known->second;
  }
  const std::string path = settings.replay.value_or("");
  try {
    std::ifstream file = open_input_file(path, most_trace_bytes);
    return traces_.emplace(trace_key(settings), read_trace(file, settings)).first->second;
  } catch (const input_error& error) {
    throw input_error(fmt::format("replay: {}: {}", printable(path), error.what()));
  }
}

void tenant_inputs::load(model::scenario& scenario, bool has_duration) {
  std::vector<const loaded_trace*> traces;
  for (model::tenant& tenant : scenario.tenants) {
    tenant_settings& settings = tenant.settings;
    if (scenario.common.is_predicted()) {
      take_from_profile(tenant);
    } else {
      take_secrets(tenant);
      settings.inputs = files_of(settings);
    }
    const loaded_trace* const trace =
        traces.emplace_back(settings.replay ? &trace_for({scenario.common, settings}) : nullptr);
    if (trace != nullptr) {
      settings.inputs.checksums["replay"] = trace->checksum;
    }
    if (trace != nullptr && !trace->unused_columns.empty()) {
      settings.inputs.unused["replay"] = trace->unused_columns;
    }
  }
  choose_played_parts(
      scenario, traces,
      has_duration ? std::optional<nanoseconds>{scenario.common.duration} : std::nullopt);
}

std::optional<ipc::trace_part> tenant_inputs::trace_part_of(const model::settings& settings) const {
  if (!settings.inputs.trace) {
    return std::nullopt;
  }
  return part_for_workers(traces_.at(trace_key(trace_reader_of(settings))), *settings.inputs.trace);
}

secrets tenant_inputs::secrets_of(const model::tenant& tenant) const {
  const auto found = headers_.find(headers_key(tenant));
  secrets all = found != headers_.end() ? found->second : secrets{};
  all.values.merge(keeper_.kept().values);
  return all;
}

std::vector<std::string> tenant_inputs::concealed(std::vector<std::string> words) const {
  words = concealed_words(std::move(words));
  for (std::string& word : words) {
    for (const auto& each : headers_) {
      word = each.second.blanked(std::move(word));
    }
  }
  return secret_keeper{keeper_}.concealed(words);
}

}  // namespace cotenant::launcher
