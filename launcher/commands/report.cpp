#include <algorithm>
#include <memory>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include "analysis/report/sections/sections.hpp"
#include "analysis/runs/merge.hpp"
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
  std::vector<std::string> all;
  for (const analysis::dimension& each : analysis::design_of(merged).varying) {
    all.push_back(each.name);
  }
  return all.empty() ? "nothing, since they have one point" : printable(joined(all, ", "));
}

class report_command final : public subcommand {
 public:
  [[nodiscard]] command_summary summary() const override {
    return {.name = "report",
            .help = "Tables, a page and figures from saved results.",
            .operands = "results-files",
            .operands_help = "One or more results files.",
            .needs_operands = true};
  }

  [[nodiscard]] option_list options() override {
    option_list all = listing_options(options_.output, true);
    all.push_back({.name = "slo-p99",
                   .value = "[TENANT=]TIME",
                   .help = "Judge the results by this target instead of their own. Repeatable.",
                   .arity = option_arity::repeated,
                   .store = [this](const std::vector<std::string>& texts) {
                     std::ranges::transform(texts, std::back_inserter(targets_), read_target);
                   }});
    append(all, comparison_options(options_));
    return all;
  }

  int run(const launcher::invocation& invocation) override {
    check_files_differ(invocation.operands, options_.output);
    check_output(options_.output);
    std::vector<results> files = load_all_results(invocation.operands);
    apply_targets(files);

    const std::vector<results> studies = separate_studies(files);
    results merged = analysis::merge_results(std::move(files));
    require(apply_comparison(merged),
            fmt::format("by: {} does not vary in these results; allowed: {}",
                        printable(options_.by), varying_text(merged)));

    const analysis::report report = analysis::analyse(merged);
    // Missing parts are named here too, because some formats have no room for the note.
    for (const analysis::divided_study& study : report.divisions) {
      if (!study.missing.empty()) {
        complain("{}", analysis::missing_parts_sentence(study));
      }
    }
    std::vector<analysis::report> sections;
    std::ranges::transform(studies, std::back_inserter(sections), analysis::analyse);
    print_report(report, options_.output, sections);
    return exit_done;
  }

 private:
  void apply_targets(std::vector<results>& files) const {
    for (const analysis::new_target& target : targets_) {
      bool found = false;
      for (results& file : files) {
        found |= analysis::retarget(file, target);
      }
      require(found,
              fmt::format("slo-p99: these results have no tenant {}",
                          target.tenant.empty() ? "with queries" : in_quotes(target.tenant)));
    }
  }

  /// The results of each study. Empty if the files hold only one.
  [[nodiscard]] std::vector<results> separate_studies(const std::vector<results>& files) const {
    const auto files_by_study = analysis::studies_in(files);
    if (files_by_study.size() <= 1) {
      return {};
    }
    std::vector<results> studies;
    for (const auto& indices : files_by_study) {
      std::vector<results> own;
      std::ranges::transform(indices, std::back_inserter(own),
                             [&](std::size_t index) { return files[index]; });
      apply_comparison(studies.emplace_back(analysis::merge_results(std::move(own))));
    }
    return studies;
  }

  /// False if `--by` names something that does not vary here.
  bool apply_comparison(results& merged) const {
    if (!options_.by.empty() && !analysis::compare_along(merged, {.by = options_.by})) {
      return false;
    }
    for (comparison_request& each : merged.comparisons) {
      each.metric = options_.metric ? options_.metric : each.metric;
      each.margin = options_.margin.value_or(each.margin);
    }
    return true;
  }

  measuring_options options_;
  std::vector<analysis::new_target> targets_;
};

}  // namespace

std::unique_ptr<subcommand> make_report_command() { return std::make_unique<report_command>(); }

}  // namespace cotenant::launcher
