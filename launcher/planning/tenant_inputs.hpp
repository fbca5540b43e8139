#pragma once

#include "launcher/planning/files/profile_file.hpp"
#include "launcher/planning/secrets/secret_keeper.hpp"
#include "launcher/planning/traces/trace_reader.hpp"
#include "model/scenario/scenario.hpp"

namespace cotenant::launcher {

/// The tenants' inputs that results do not store: the rows of their traces, their profiles and
/// their secrets.
class tenant_inputs {
 public:
  tenant_inputs();

  /// Takes the secrets out of the tenants' settings, reads the files that they name, and notes in
  /// the settings what those held. Throws input_error.
  void load(model::scenario& scenario, bool has_duration);

  /// Throws input_error if the tenant has none, or if it cannot be read.
  [[nodiscard]] const analysis::profile& profile_of(const tenant_settings& settings);

  /// Null without a trace.
  [[nodiscard]] std::optional<ipc::trace_part> trace_part_of(const model::settings& settings) const;

  [[nodiscard]] secrets secrets_of(const model::tenant& tenant) const;

  /// A command line as it may be saved.
  [[nodiscard]] std::vector<std::string> concealed(std::vector<std::string> words) const;

 private:
  void take_secrets(model::tenant& tenant);
  void take_from_profile(model::tenant& tenant);
  void learn_secrets_of_bodies(const tenant_settings& settings, const input_facts& files);
  const input_facts& files_of(const tenant_settings& settings);
  const loaded_trace& trace_for(const model::settings& tenant);

  // The keys of these are the settings that decide what is read, so that a sweep reads it once.
  std::map<std::string, input_facts> files_;
  std::map<std::string, loaded_trace> traces_;
  std::map<std::string, profile_file> profiles_;
  secret_keeper keeper_;
  std::map<std::string, secrets> headers_;
};

}  // namespace cotenant::launcher
