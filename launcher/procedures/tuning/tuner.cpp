#include "launcher/procedures/tuning/tuner.hpp"

#include <fmt/format.h>

#include "analysis/statistics/number_text.hpp"
#include "launcher/endings.hpp"
#include "launcher/procedures/probing.hpp"
#include "launcher/procedures/sweep.hpp"
#include "launcher/procedures/tuning/search.hpp"
#include "launcher/storage/records.hpp"
#include "launcher/supervision/trial_runner.hpp"
#include "launcher/system/messages.hpp"
#include "model/support/json.hpp"
#include "model/support/text.hpp"
#include "workloads/catalog.hpp"
#include "workloads/scenarios.hpp"

namespace cotenant::launcher {
namespace {

nanoseconds running_time_of(const point& tried, const trial& measured) {
  return std::max(tried.scenario.common.running_time(),
                  tried.scenario.common.warmup + from_seconds(measured.window_s));
}

class trial_evaluator final : public launcher::evaluator {
 public:
  trial_evaluator(const run_context& context, model::settings start, time_budget& budget)
      : context_(context), start_(std::move(start)), budget_(&budget) {}

  bool admits(const model::settings& candidate) override {
    try {
      model::scenario scenario = single_tenant(candidate);
      context_.launcher.admit(scenario);
      return true;
    } catch (const input_error&) {
      return false;
    }
  }

  std::optional<analysis::score> measure(const model::settings& candidate) override {
    const std::size_t index = point_of(candidate);
    const point& tried = context_.results().points[index];
    const ipc::instant began = ipc::now();
    const trial measured = run_trial(index);
    context_.journal.add(trial_record(index, measured));
    const auto figures =
        analysis::score_of(analysis::summarise(tried, context_.results().machine_of(tried)));
    const nanoseconds windows = running_time_of(tried, measured);
    if (workloads::has_open_ended_window(tried.scenario)) {
      budget_->note_run(windows);
    }
    budget_->charge(candidate, std::max<nanoseconds>(ipc::now() - began - windows, {}),
                    figures ? figures->qps : 0);
    if (!figures) {
      print_message(fmt::format(
          "launcher: a trial failed at {}: {}", label_of(candidate),
          measured.error.value_or("the program's progress is not known; give it a --score")));
    } else if (!context_.quiet) {
      print_message(fmt::format(
          "[{:3.0f} s] {}{} QPS, p99 {} ms: {}", to_seconds(budget_->spent()),
          figures->own_score ? "score " + analysis::rounded_text(figures->own_score) + ", " : "",
          analysis::rounded_text(figures->qps), analysis::rounded_text(figures->p99_ms),
          label_of(candidate)));
    }
    return figures;
  }

  [[nodiscard]] nanoseconds cost_of(const model::settings& candidate) const override {
    return budget_->search_trial_cost(candidate);
  }

  [[nodiscard]] nanoseconds time_left(const model::settings& winner) const override {
    return budget_->left_for_searching(winner);
  }

  /// Its point, which is added on first use.
  std::size_t point_of(const model::settings& candidate) {
    const auto [entry, is_new] =
        points_.try_emplace(workloads::identity_of(single_tenant(candidate)));
    if (is_new) {
      entry->second =
          context_.journal.add_point({.role = point_role::candidate,
                                      .scenario = single_tenant(budget_->for_searching(candidate)),
                                      .repeats = 1});
    }
    return entry->second;
  }

 private:
  trial run_trial(std::size_t index) {
    const point& tried = context_.results().points[index];
    const auto repeat = static_cast<int>(tried.trials.size());
    try {
      make_open_choices(context_, {index});
    } catch (const trial_failure& failure) {
      return {.repeat = repeat, .error = failure.what()};
    }
    return measure_trial(context_.launcher, workloads::as_run(tried), repeat);
  }

  [[nodiscard]] std::string label_of(const model::settings& candidate) const {
    std::vector<std::string> changes;
    for (const setting_spec& spec : workloads::setting_table()) {
      if (spec.get(candidate) != spec.get(start_)) {
        changes.push_back(fmt::format("{} {}", spec.name, spec.display(candidate)));
      }
    }
    return changes.empty() ? "the start" : joined(changes, ", ");
  }

  run_context context_;
  model::settings start_;
  time_budget* budget_;

  std::map<std::string, std::size_t> points_;
};

}  // namespace

void tune(const run_context& context, const search_space& space, time_budget& budget,
          bool with_probes) {
  trial_evaluator evaluator{context, space.start(), budget};
  if (with_probes) {
    probe_for_points(context, {evaluator.point_of(space.start())});
  }
  const search_result found = search_best(space, evaluator);

  const int repeats = budget.confirming_repeats(found.winner);
  const auto add_arm = [&](const std::string& name, model::settings settings) {
    settings.repeats = repeats;
    return context.journal.add_point(
        {.case_name = name,
         .scenario = single_tenant(budget.for_confirming(std::move(settings))),
         .repeats = repeats});
  };
  const bool improved = workloads::identity_of(single_tenant(found.winner)) !=
                        workloads::identity_of(single_tenant(space.start()));
  const std::vector arms{add_arm("start", space.start()),
                         add_arm(improved ? "tuned" : "start again", found.winner)};
  context.journal.add(
      comparison_record({.baseline = arms[0], .candidate = arms[1], .by = std::string{by_tuning}}));
  if (with_probes) {
    probe_for_points(context, arms);
  }
  const ipc::instant began = ipc::now();
  measure_points(context, arms);
  nanoseconds running{};
  for (const std::size_t arm : arms) {
    for (const trial& each : context.results().points[arm].trials) {
      running += running_time_of(context.results().points[arm], each);
    }
  }
  budget.exclude(std::max<nanoseconds>(ipc::now() - began - running, {}));
  context.journal.add(search_record({.settings = space.searched(),
                                     .budget_s = to_seconds(budget.whole()),
                                     .spent_s = to_seconds(budget.spent()),
                                     .exhaustive = found.exhaustive}));
}

}  // namespace cotenant::launcher
