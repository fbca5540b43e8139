#pragma once

#include "launcher/commands/cli/options.hpp"

// Each command returns its exit status, and throws input_error for bad input.
namespace cotenant {

/// `run`, `compare` and `study`, which differ only in how they choose scenarios.
int measure_command(const options& given);

int tune_command(const options& given);
int probe_command(const options& given);

int report_command(const options& given);
int compare_files_command(const options& given);

int devices_command(const options& given);
int settings_command(const options& given);
int list_studies_command(const options& given);

}  // namespace cotenant
