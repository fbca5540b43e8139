#pragma once

#include "workloads/command/program_settings.hpp"
#include "workloads/workload_spec.hpp"

namespace cotenant::workloads::command {

/// What the workloads that run a user's command have in common.
class command_spec : public workload_spec, public program_setup {
 public:
  [[nodiscard]] workload_traits traits(const tenant_settings& settings) const override;
  [[nodiscard]] query_profile query(const model::settings& settings) const override;
  void check(const model::scenario& scenario, std::size_t tenant) const override;
  [[nodiscard]] relief relieve(bottleneck limit, const model::settings& settings) const override;

  [[nodiscard]] const program_setup* program() const override { return this; }
  [[nodiscard]] std::vector<std::string> command_line(
      const model::settings& settings) const override;
  /// Gives the program the Python module, its device and, on AMD, its units.
  void adjust_environment(environment& variables, const launch_site& site) const override;
  /// The checksum of the scripts that the command runs.
  [[nodiscard]] input_facts check_files(const tenant_settings& settings) const override;
  [[nodiscard]] trace_use use_of_trace(const tenant_settings& settings,
                                       const std::vector<std::string>& columns) const override;

 protected:
  /// Whether any text in which placeholders are filled has this one.
  [[nodiscard]] virtual bool fills(const tenant_settings& settings,
                                   std::string_view placeholder) const;
};

}  // namespace cotenant::workloads::command
