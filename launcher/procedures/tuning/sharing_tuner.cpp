#include <algorithm>
#include <cstddef>
#include <functional>
#include <optional>
#include <utility>

#include <fmt/format.h>

#include "analysis/runs/choosing/tuning.hpp"
#include "analysis/search/predicted_sharing.hpp"
#include "launcher/procedures/tuning/prediction_evaluator.hpp"
#include "launcher/procedures/tuning/trial_evaluator.hpp"
#include "launcher/procedures/tuning/tuner.hpp"
#include "launcher/procedures/tuning/winners.hpp"
#include "launcher/system/messages.hpp"
#include "workloads/catalog.hpp"
#include "workloads/scenarios.hpp"

namespace cotenant::launcher {
namespace {

/// The number of a group's ranks is part of the question, so it is never searched.
bool may_change(const choice_list& given, const model::tenant& tenant, const std::string& setting) {
  return !given.is_given(tenant.name, setting) &&
         (setting != "procs" || !workloads::query_of({{}, tenant.settings}).group);
}

/// Measures each tenant with a target alone. The report needs that to say why a winner falls short.
void measure_baselines(const run_context& context, std::size_t index, time_budget& budget,
                       const tuning_options& options) {
  const model::scenario company = context.results().points[index].scenario;
  std::vector<std::size_t> baselines;
  for (std::size_t tenant = 0; tenant < company.tenants.size(); ++tenant) {
    if (company.tenants.size() > 1 && company.tenants[tenant].settings.has_target()) {
      const model::scenario alone = alone_of(company, tenant);
      const auto& points = context.results().points;
      const auto known = std::ranges::find_if(points, [&](const point& each) {
        return each.role == point_role::alone &&
               workloads::identity_of(each.scenario) == workloads::identity_of(alone);
      });
      baselines.push_back(known != points.end()
                              ? static_cast<std::size_t>(known - points.begin())
                              : context.journal.add_point(
                                    {.role = point_role::alone, .scenario = alone, .repeats = 1}));
    }
  }
  measure_afresh(context, baselines, budget, options);
}

/// Whether the tenants have profiles that cover the start. If theirs do not, it says why.
bool can_predict(prediction_evaluator& predictions, const model::scenario& start) {
  if (std::ranges::none_of(start.tenants,
                           [](const tenant& each) { return each.settings.profile.has_value(); })) {
    return false;
  }
  const auto obstacle = predictions.obstacle_to(start);
  if (obstacle) {
    complain("every candidate is measured, since none can be predicted: {}", *obstacle);
  }
  return !obstacle;
}

/// The search for a way of sharing, and the fresh trials of its winners.
class sharing_tuner {
 public:
  sharing_tuner(const run_context& context, const analysis::sharing_question& question,
                time_budget& budget, const tuning_options& options)
      : context_(context),
        question_(&question),
        budget_(&budget),
        options_(&options),
        trials_(context, budget),
        predictions_(context.launcher),
        engine_(trials_, {.goal = context.results().runs.front().known_goal(),
                          .is_free = std::bind_front(may_change, options.given),
                          .start = question.starts.front(),
                          .fresh_time = budget.fresh_time()}) {
    if (can_predict(predictions_, question.starts.front())) {
      predicted_.emplace(predictions_, engine_, question, budget.longest_fresh_time());
    }
  }

  void run() {
    for (std::size_t attempt = 0; attempt < most_winners; ++attempt) {
      if (!choose_winner(attempt) || is_last_winner(attempt)) {
        break;
      }
    }
    close_search(context_, searched_settings(*question_, options_->given), found_, *budget_);
  }

 private:
  static constexpr std::size_t most_winners = 3;

  void search_on() {
    auto found = predicted_ ? predicted_->winner() : std::nullopt;
    if (!found) {
      if (std::exchange(predicted_, std::nullopt)) {
        announce("The predictions do not settle the search, so the candidates are measured.");
      }
      found = analysis::best_sharing(engine_, *question_);
    }
    found_ = found_or_throw(std::move(found));
    is_promising_ =
        predicted_ || engine_.rating_of(found_.winner).value_or(analysis::rating{}).meets();
    trials_.end_workers();
  }

  /// Searches on, and gives the winner a fresh point unless a resumed search has one. False if
  /// there is no new winner that is worth fresh trials.
  bool choose_winner(std::size_t attempt) {
    if (!was_finished_) {
      search_on();
    }
    const std::vector<std::size_t> earlier = fresh_points(context_);
    if (attempt < earlier.size()) {
      return true;
    }
    const auto has_figures = [&](std::size_t index) {
      return context_.results().points[index].has_measured(0);
    };
    if (was_finished_ || (!is_promising_ && std::ranges::any_of(earlier, has_figures))) {
      return false;
    }
    const std::string name = attempt == 0 ? "tuned" : fmt::format("tuned, attempt {}", attempt + 1);
    // A winner that is expected to miss gets the time that it takes to show that.
    add_fresh_point(
        context_, name, budget_->for_confirming(found_.winner),
        question_->starts.front().common.repeats,
        is_promising_ ? std::optional{to_seconds(budget_->fresh_running_time())} : std::nullopt);
    return true;
  }

  /// Runs the fresh trials, and tells the search of them if it is to go on.
  bool is_last_winner(std::size_t attempt) {
    const std::size_t index = fresh_points(context_)[attempt];
    measure_afresh(context_, {index}, *budget_, *options_);
    const point& fresh = context_.results().points[index];
    found_.exhaustive &= was_finished_ || is_winner(found_, fresh);
    const analysis::point_summary summary =
        analysis::summarise(fresh, context_.results().machine_of(fresh));
    const auto rated = analysis::rating_of(summary, engine_.rules().goal);
    if (!rated) {
      // Predictions cannot tell that a program fails, but measured candidates do.
      return !std::exchange(predicted_, std::nullopt);
    }
    if (analysis::meets_needs(summary) == true) {
      return true;
    }
    const bool is_out_of_attempts = attempt + 1 == most_winners;
    if ((!is_promising_ || is_out_of_attempts) && !rated->meets()) {
      measure_baselines(context_, index, *budget_, *options_);
      return true;
    }
    if (!is_out_of_attempts && !was_finished_) {
      reject(summary, *rated);
    }
    return false;
  }

  void reject(const analysis::point_summary& fresh, const analysis::rating& rated) {
    announce("The fresh trials do not show the target to be met, so the search goes on.");
    engine_.reject(fresh.scenario(), rated);
    if (predicted_) {
      predicted_->reject(fresh);
    }
  }

  void announce(const std::string& message) const {
    if (!context_.quiet) {
      print_message(message);
    }
  }

  run_context context_;
  const analysis::sharing_question* question_;
  time_budget* budget_;
  const tuning_options* options_;
  trial_evaluator trials_;
  prediction_evaluator predictions_;
  analysis::search engine_;
  std::optional<analysis::predicted_sharing> predicted_;  ///< Null if candidates are measured.
  bool was_finished_ = context_.results().runs.front().search.has_value();
  analysis::search_result found_;
  bool is_promising_ = true;
};

}  // namespace

std::vector<std::string> searched_settings(const analysis::sharing_question& question,
                                           const choice_list& given) {
  const model::scenario& start = question.starts.front();
  const bool on_cuda = question.device.backend == backend_kind::cuda;
  const bool has_company = start.tenants.size() > 1;
  const bool has_streams =
      question.device.backend != backend_kind::host &&
      workloads::any_workload(start, &workloads::workload_traits::takes_command, false);
  std::vector<std::string> searched;
  for (const auto& [name, acts] :
       {std::pair{"sharing", on_cuda},
        {"priorities", has_company && has_streams},
        {"mps-priority", has_company && on_cuda},
        {"cus", has_company && question.device.mask_granularity},
        {"mps-percent", has_company && on_cuda},
        {"procs",
         std::ranges::any_of(start.tenants, &tenant_settings::paced, &tenant::settings)}}) {
    if (acts && std::ranges::any_of(start.tenants, [&](const tenant& each) {
          return may_change(given, each, name);
        })) {
      searched.emplace_back(name);
    }
  }
  for (const setting_choice& each : given) {
    if (each.values.size() > 1) {
      searched.push_back(each.label());
    }
  }
  return searched;
}

void tune_sharing(const run_context& context, const analysis::sharing_question& question,
                  time_budget& budget, const tuning_options& options) {
  sharing_tuner tuner{context, question, budget, options};
  if (options.with_probes) {
    probe_for_points(context, {0}, /*more_may_follow=*/true);
  }
  tuner.run();
}

}  // namespace cotenant::launcher
