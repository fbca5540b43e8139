#include "launcher/commands/common/measure_and_report.hpp"
#include "launcher/commands/common/planning.hpp"
#include "launcher/procedures/tuning/tuner.hpp"
#include "model/settings/codecs.hpp"
#include "model/support/error.hpp"
#include "model/support/text.hpp"
#include "workloads/catalog.hpp"

namespace cotenant::launcher {
namespace {

/// The start has the first of each setting's values.
measuring_options narrowed_to_start(measuring_options options) {
  const choice_list all = options.choices;
  for (setting_choice each : all) {
    each.values.resize(1);
    options.choices.set(std::move(each));
  }
  const model::settings first = options.choices.first_values();
  for (const auto& [name, value] : workloads::workload_of(first).tuning()->needed_by(first)) {
    if (options.choices.find(name) == nullptr) {
      options.choices.set(fixed_choice(name, value));
    }
  }
  // A list that does not act at the start may act elsewhere in the search.
  const model::settings start = options.choices.first_values();
  for (const setting_choice& each : all) {
    if (each.values.size() > 1 && !each.spec->applies(start)) {
      options.choices.erase(each.spec->name);
    }
  }
  return options;
}

void check_aim(const model::settings& start) {
  if (start.rate.rule == rate_rule::most) {
    throw input_error(
        "rate: tune does not search for max; without a rate it seeks the most QPS within slo-p99, "
        "and at a fixed rate the lowest p99");
  }
  require(!start.idle(), "rate: at 0 there are no queries, so there is nothing to tune");
  if (start.target_ci_percent) {
    throw input_error(
        "target-ci: a pilot has no limit in time, and tune has; give --repeats instead");
  }
}

class tune_command final : public subcommand {
 public:
  [[nodiscard]] command_summary summary() const override {
    return {.name = "tune",
            .help = "Search for the best way to run the work. Settings that you give are fixed.",
            .takes_program = true};
  }

  [[nodiscard]] option_list options() override {
    option_list all = setting_options(options_.choices);
    all.push_back(value_option(
        "budget", "TIME", "For all of it, apart from loading a program of your own [60s].",
        [this](const std::string& text) {
          budget_ = codec::parse_as(
              "budget", codec::time_span{std::chrono::seconds{1}, std::chrono::hours{24}}, text);
        }));
    append(all, printing_options(options_.output, true));
    append(all, results_options(options_.saving));
    append(all, progress_options(options_));
    append(
        all,
        {refused_option("tenant",
                        "tune works on one tenant; give its settings as flags of their own"),
         refused_option("trace", "trace the command line that tune prints"),
         refused_option(
             "metric",
             "tune seeks the best score or the most QPS, or under a fixed rate the lowest p99"),
         refused_option(
             "part", "each step of a search follows from those before it, so it cannot be divided"),
         refused_option("resume",
                        "a search cannot be resumed; `launcher report` shows what it had found")});
    return all;
  }

  int run(const launcher::invocation& invocation) override {
    const ipc::instant began = ipc::now();
    options_.complete(invocation);
    check_outputs(options_);
    auto launcher = std::make_unique<worker_launcher>();
    results planned = plan_command(*launcher, {}, narrowed_to_start(options_));
    const model::settings start = planned.points.front().scenario.settings_of(0);
    check_aim(start);
    const search_space space{start, options_.choices};
    time_budget budget{budget_, began, start, options_.choices};
    planned.points.clear();
    return measure_and_report(std::move(launcher), planned, options_,
                              [&](const run_context& context) {
                                tune(context, space, budget, !options_.no_probe);
                                return true;
                              });
  }

 private:
  measuring_options options_{.saving = {.can_resume = false}};
  nanoseconds budget_ = std::chrono::minutes{1};
};

}  // namespace

std::unique_ptr<subcommand> make_tune_command() { return std::make_unique<tune_command>(); }

}  // namespace cotenant::launcher
