#pragma once

#include "launcher/system/files.hpp"
#include "model/scenario/scenario.hpp"

namespace cotenant::launcher {

/// The tenants' inputs that results do not store: the rows of their traces, and their secrets.
class tenant_inputs {
 public:
  /// Reads the files that a tenant names, each once, and notes in its settings what they held.
  /// Throws input_error.
  void load(model::tenant& tenant);

  /// The path of an ipc::trace_view. Empty without a trace.
  [[nodiscard]] std::string trace_image_of(const tenant_settings& settings) const;

  /// A tenant's secrets, in the form that its workload's driver reads.
  [[nodiscard]] std::string secrets_of(const model::tenant& tenant) const;

  [[nodiscard]] std::string without_any_secret(std::string text) const;

 private:
  struct loaded_trace {
    std::string checksum;
    trace_facts facts;
    scratch_file image;
  };

  const loaded_trace& trace_for(const tenant_settings& settings);

  std::map<std::string, loaded_trace> traces_;
  std::map<std::string, std::string> secrets_;
};

}  // namespace cotenant::launcher
