#pragma once

#include "launcher/commands/cli/options.hpp"

// Each command returns its exit status, and throws input_error for bad input.
namespace cotenant::launcher {

/// `run`, `compare` and `study`, which differ only in how they choose scenarios.
int measure_command(const launcher::options& options);

int tune_command(const launcher::options& options);
int probe_command(const launcher::options& options);

int report_command(const launcher::options& options);
int compare_files_command(const launcher::options& options);

int devices_command(const launcher::options& options);
int settings_command(const launcher::options& options);
int list_studies_command(const launcher::options& options);

}  // namespace cotenant::launcher
