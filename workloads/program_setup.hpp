#pragma once

#include <cstddef>
#include <functional>
#include <set>
#include <string>
#include <vector>

#include "model/scenario/device_info.hpp"
#include "model/scenario/job.hpp"
#include "model/scenario/variables.hpp"
#include "model/support/immovable.hpp"
#include "model/support/secrets.hpp"

namespace cotenant::workloads {

/// Where one worker with a command line of its own is to run.
struct launch_site {
  const model::placement& placement;
  const device_info& device;
  std::size_t visible_devices;
  std::string library_folder;  ///< Holds the client library, and its Python module.
  sharing_mode sharing{};
};

/// What a tenant reads of its trace. Any other column is named as unused.
struct trace_use {
  std::set<std::size_t> columns;
  /// Throws input_error for a row that no query could be made of. May be null.
  std::function<void(const std::vector<std::string>& cells)> check;
};

/// What planning has to know to start a user's program.
class program_setup : public immovable {
 public:
  /// The program with its arguments, as its first worker runs it. Empty if it is already running.
  [[nodiscard]] virtual std::vector<std::string> command_line(
      const model::settings& settings) const = 0;
  /// Adds what the program needs. Throws input_error if it cannot be given its units.
  virtual void adjust_environment(environment& variables, const launch_site& site) const = 0;
  /// Checks the files that its own settings name, and says what they hold. Throws input_error.
  [[nodiscard]] virtual input_facts check_files(const tenant_settings& settings) const = 0;
  /// A column without a name cannot be read.
  [[nodiscard]] virtual trace_use use_of_trace(const tenant_settings& settings,
                                               const std::vector<std::string>& columns) const = 0;
  /// The values of its settings that are always secret. Where other settings repeat one, they
  /// get a placeholder instead. Throws input_error if they hold only the concealed form.
  [[nodiscard]] virtual secrets take_secrets(tenant_settings& /*settings*/) const { return {}; }
};

}  // namespace cotenant::workloads
