#pragma once

// The options that several commands share.

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "launcher/cluster/cluster.hpp"
#include "launcher/commands/output/output.hpp"
#include "launcher/commands/subcommand.hpp"
#include "launcher/planning/study.hpp"
#include "launcher/storage/journal.hpp"

namespace cotenant::launcher {

/// The options of the measuring commands. Each command offers the lists below that it can act on.
struct measuring_options {
  std::vector<std::string> words;  ///< The command line as typed, for the results' header.
  std::vector<std::string> tenants;
  choice_list choices;
  std::string by;
  std::optional<std::string> metric;
  std::optional<double> margin;
  std::optional<double> tolerated_loss;  ///< --fail-if-slower
  std::optional<part_request> part;
  saving_options saving;
  output_options output;
  std::optional<std::string> timeline_file;
  std::optional<std::string> like;  ///< Results whose machine a dry run plans for.

  bool explain = false;
  bool no_probe = false;
  bool dry_run = false;
  bool quiet = false;

  /// Takes in the rest of the command line, and checks that the options agree. Call it after all
  /// options are stored.
  void complete(const launcher::invocation& invocation);

  /// Throws input_error if the command would write over one of these files.
  void check_kept(std::vector<std::string> inputs) const;

  /// The name of an output. The ranks of a job share a command line, so each adds its part.
  [[nodiscard]] std::string own_path(const std::string& path) const;
};

/// An option for each setting, or for each that has this trait.
option_list setting_options(choice_list& choices, bool setting_spec::* only = nullptr);

/// --out, --format and --overwrite, and perhaps --figures, --details and --title.
option_list printing_options(output_options& output, bool with_charts);
/// The same for a command that neither measures nor saves.
option_list listing_options(output_options& output, bool with_charts);

/// --results and --no-save.
option_list results_options(saving_options& saving);
/// --quiet and --no-probe.
option_list progress_options(measuring_options& options);
/// --tenant.
option_spec tenant_option(measuring_options& options);

/// --part.
option_spec part_option(measuring_options& options);
/// --for or --to.
option_spec target_option(const std::string& name, const std::string& help,
                          std::optional<export_target>& target);

/// --resume, --dry-run and --like.
option_list planning_options(measuring_options& options);

/// All that `run` takes.
option_list sweep_options(measuring_options& options);
/// --by, --metric and --margin.
option_list comparison_options(measuring_options& options);

/// The same, and --fail-if-slower.
option_list comparing_options(measuring_options& options);

/// Throws input_error if an output would replace one of the inputs, or another output.
void check_files_differ(std::vector<std::string> inputs, const output_options& output,
                        std::vector<std::pair<std::string, destination>> others = {});

}  // namespace cotenant::launcher
