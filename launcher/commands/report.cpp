#include <algorithm>
#include <memory>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include "analysis/lists.hpp"
#include "analysis/report/sections/sections.hpp"
#include "analysis/runs/joining/merge.hpp"
#include "analysis/runs/studies.hpp"
#include "launcher/commands/common/shared_options.hpp"
#include "launcher/storage/results_reader.hpp"
#include "launcher/system/messages.hpp"
#include "model/support/text.hpp"
#include "workloads/catalog.hpp"

namespace cotenant::launcher {

namespace {

analysis::new_target read_target(const std::string& text) {
  const std::size_t time = text.rfind('=') + 1;
  model::settings settings = workloads::default_settings();
  workloads::setting_named("slo-p99").set(settings, {text.substr(time)});
  return {.tenant = std::string{trimmed(text.substr(0, std::max<std::size_t>(time, 1) - 1))},
          .p99 = settings.slo_p99};
}

std::string varying_text(const results& merged) {
  const auto all =
      analysis::mapped(analysis::design_of(merged).varying, &analysis::dimension::name);
  return all.empty() ? "nothing, since they have one point" : printable(joined(all, ", "));
}

void apply_targets(std::vector<results>& files, const std::vector<analysis::new_target>& targets) {
  for (const analysis::new_target& target : targets) {
    bool found = false;
    for (results& file : files) {
      found |= analysis::retarget(file, target);
    }
    require(found, fmt::format("slo-p99: these results have no tenant {}",
                               target.tenant.empty() ? "with queries" : in_quotes(target.tenant)));
  }
}

/// False if `--by` names something that does not vary here.
bool apply_comparison(results& merged, const measuring_options& options) {
  if (!options.by.empty() && !analysis::compare_along(merged, {.by = options.by})) {
    return false;
  }
  for (comparison_request& each : merged.comparisons) {
    each.metric = options.metric ? options.metric : each.metric;
    each.margin = options.margin.value_or(each.margin);
  }
  return true;
}

/// The results of each study. Empty if the files hold only one.
std::vector<results> separate_studies(const std::vector<results>& files,
                                      const measuring_options& options) {
  const auto files_by_study = analysis::studies_in(files);
  if (files_by_study.size() <= 1) {
    return {};
  }
  return analysis::mapped(files_by_study, [&](const auto& indices) {
    results own = analysis::merge_results(
        analysis::mapped(indices, [&](std::size_t index) { return files[index]; }));
    apply_comparison(own, options);
    return own;
  });
}

int report_files(const std::vector<std::string>& paths,
                 const std::vector<analysis::new_target>& targets,
                 const measuring_options& options) {
  check_files_differ(paths, options.output);
  check_output(options.output);
  std::vector<results> files = load_all_results(paths, /*may_be_of_watch=*/paths.size() == 1);
  if (const std::vector<snapshot>& snapshots = files.front().runs.front().snapshots;
      !snapshots.empty()) {
    require(targets.empty() && options.by.empty() && !options.metric && !options.margin,
            "slo-p99, by, metric and margin need measured queries, and `launcher watch` sees none");
    print_incident(snapshots, options.output);
    return exit_done;
  }
  apply_targets(files, targets);

  std::vector<results> studies = separate_studies(files, options);
  results merged = analysis::merge_results(std::move(files));
  require(apply_comparison(merged, options),
          fmt::format("by: {} does not vary in these results; allowed: {}", printable(options.by),
                      varying_text(merged)));
  require(!options.metric || !merged.comparisons.empty(),
          fmt::format("metric: these results compare nothing; add --by SETTING; allowed: {}",
                      varying_text(merged)));

  merged.is_asked_anew =
      !targets.empty() || !options.by.empty() || options.metric || options.margin;
  for (results& each : studies) {
    each.is_asked_anew = merged.is_asked_anew;
  }
  const analysis::report report = analysis::analyse(merged);
  // Missing parts are named here too, because some formats have no room for the note.
  for (const analysis::divided_study& study : report.divisions) {
    if (!study.missing.empty()) {
      complain("{}", analysis::missing_parts_sentence(study));
    }
  }
  print_report(report, options.output, analysis::mapped(studies, analysis::analyse));
  return exit_done;
}

}  // namespace

subcommand report_command() {
  const auto options = std::make_shared<measuring_options>();
  const auto targets = std::make_shared<std::vector<analysis::new_target>>();
  const option_spec new_target{
      .name = "slo-p99",
      .value = "[TENANT=]TIME",
      .help = "Judge the results by this target instead of their own. Repeatable.",
      .arity = option_arity::repeated,
      .store = [targets](const std::vector<std::string>& texts) {
        std::ranges::transform(texts, std::back_inserter(*targets), read_target);
      }};
  return {.name = "report",
          .help = "Tables, a page and figures from saved results.",
          .operands = "results-files",
          .operands_help = "One or more results files.",
          .needs_operands = true,
          .options = concatenated(
              {listing_options(options->output, true), {new_target}, comparison_options(*options)}),
          .run = [options, targets](const invocation& given) {
            return report_files(given.operands, *targets, *options);
          }};
}

}  // namespace cotenant::launcher
