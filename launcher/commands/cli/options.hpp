#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "launcher/cluster/job_rank.hpp"
#include "launcher/commands/output/output.hpp"
#include "launcher/planning/study.hpp"
#include "launcher/storage/journal.hpp"

namespace cotenant::launcher {

enum class command_kind : std::uint8_t {
  run,
  compare,
  study,
  tune,
  report,
  probe,
  devices,
  settings
};
constexpr auto names_of(command_kind) {
  return names("run", "compare", "study", "tune", "report", "probe", "devices", "settings");
}

/// A command line, read and checked.
struct options {
  command_kind command = command_kind::run;
  std::vector<std::string> words;  ///< As typed, for the results' header.
  std::vector<std::string> files;
  std::vector<std::string> tenants;
  choice_list choices;

  std::string by;
  std::optional<metric_kind> metric;
  std::optional<double> margin;
  std::optional<double> tolerated_loss;  ///< --fail-if-slower

  nanoseconds budget = std::chrono::minutes{1};

  std::optional<part_request> part;
  saving_options saving;
  output_options output;
  std::optional<std::string> trace_file;
  bool explain = false;
  bool no_probe = false;
  bool dry_run = false;
  bool quiet = false;
  bool list_studies = false;
  bool show_study = false;
};

/// Null if it asked for help or the version, which has then been printed. Throws input_error.
std::optional<options> parse_command_line(const std::vector<std::string>& arguments);

/// "0.1.0+1a2b3c4d5e".
std::string version_text();

}  // namespace cotenant::launcher
