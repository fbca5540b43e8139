#pragma once

#include <algorithm>
#include <cmath>
#include <memory>
#include <random>
#include <set>

#include "analysis/search/predicted_sharing.hpp"
#include "launcher/planning/placement.hpp"
#include "model/support/error.hpp"
#include "tests/support/builders.hpp"
#include "tests/support/catch.hpp"
#include "workloads/scenarios.hpp"

namespace cotenant::testing {

/// A GPU of 132 units in formulas, so that the best way of sharing it can be found by trying all. A
/// tenant at a rate is a small model, and one in a closed loop fills the device.
class simulated_gpu final : public analysis::forecaster {
 public:
  double query_ms = 0.9;  ///< Of the small model, alone on enough units.
  double units_wanted = 26;
  double slice_ms = 2.3;
  double contention_ms = 4;    ///< What a neighbour on all units adds under MPS.
  double priority_gain = 0.1;  ///< The share of that which a low priority takes away.
  bool has_mps = true;
  std::int64_t most_trials = 1000;  ///< Each takes a nanosecond of the budget.
  /// With a seed, each trial has the latencies of a queue with random arrivals, over 2 s.
  std::optional<unsigned> seed;
  std::vector<model::scenario> tried;

  bool admits(const model::scenario& candidate) override {
    try {
      workloads::check_consistency(candidate);
      static_cast<void>(placed(candidate));
      return has_mps || !candidate.common.under_mps();
    } catch (const input_error&) {
      return false;
    }
  }

  trial run(const model::scenario& candidate, int /*draw*/) override {
    const auto earlier =
        std::ranges::count(tried, workloads::identity_of(candidate), workloads::identity_of);
    tried.push_back(candidate);
    return window_of(candidate, seed ? 2 : 10, is_forecast_ ? 0 : static_cast<unsigned>(earlier));
  }
  std::vector<trial> run_at_length(const model::scenario& candidate) override {
    return {window_of(candidate, 60, 0), window_of(candidate, 60, 1)};
  }
  trial run_like(const model::scenario& candidate, const trial& other) override {
    return window_with(candidate, other.window_s, other.seed.value_or(0));
  }
  std::vector<tenant_observation> observe(const model::scenario& candidate) override {
    return {candidate.tenants.size(),
            {.qps = 100, .busy = query_ms / 10, .width = units_wanted / 132}};
  }
  [[nodiscard]] nanoseconds cost_of(const model::scenario& /*candidate*/) const override {
    return nanoseconds{1};
  }
  [[nodiscard]] nanoseconds time_left(const model::scenario& /*winner*/) const override {
    return nanoseconds{most_trials - std::ssize(tried)};
  }

  analysis::search_result search(const std::string& flags,
                                 tuning_goal goal = tuning_goal::automatic) {
    goal_ = goal;
    question = {.device = device_};
    for (const point& each : plan_from(flags).points) {
      question.starts.push_back(each.scenario);
    }
    const auto is_free = [given = options_from(words_of(flags)).choices](
                             const tenant& own, const std::string& setting) {
      return !given.is_given(own.name, setting);
    };
    engine = std::make_unique<analysis::search>(
        *this, analysis::search_rules{.goal = goal,
                                      .is_free = is_free,
                                      .start = question.starts.front(),
                                      .fresh_time = std::chrono::seconds{18}});
    return search_on();
  }

  [[nodiscard]] analysis::search_result search_on() const {
    const auto found = analysis::best_sharing(*engine, question);
    REQUIRE(found);
    return found.value_or(analysis::search_result{});
  }

  /// A search of this GPU, begun anew, that predicts with `guesses`.
  [[nodiscard]] analysis::predicted_sharing predicting_with(
      simulated_gpu& guesses, nanoseconds fresh_time = std::chrono::seconds{60}) {
    guesses.is_forecast_ = true;
    tried.clear();
    engine = std::make_unique<analysis::search>(*this, engine->rules());
    return {guesses, *engine, question, fresh_time};
  }

  /// The number of different candidates, each of which costs a start.
  [[nodiscard]] std::size_t candidates() const {
    std::set<std::string> all;
    for (const model::scenario& each : tried) {
      all.insert(workloads::identity_of(each));
    }
    return all.size();
  }

  [[nodiscard]] point measured(const model::scenario& scenario, double seconds) const {
    return {.scenario = scenario, .repeats = 1, .trials = {window_of(scenario, seconds, 0)}};
  }

  [[nodiscard]] analysis::rating truth(const model::scenario& scenario, double seconds = 10) const {
    return analysis::rating_of(analysis::summarise(measured(scenario, seconds), machine_), goal_)
        .value_or(analysis::rating{});
  }

  [[nodiscard]] bool is_shown_to_meet(const model::scenario& scenario, double seconds) const {
    return analysis::meets_needs(analysis::summarise(measured(scenario, seconds), machine_)) ==
           true;
  }

  analysis::sharing_question question;
  std::unique_ptr<analysis::search> engine;

 private:
  [[nodiscard]] trial window_of(const model::scenario& scenario, double seconds,
                                unsigned number) const {
    return window_with(scenario, seconds, seed.value_or(0) + (10'000 * number));
  }

  [[nodiscard]] trial window_with(const model::scenario& scenario, double seconds,
                                  std::uint64_t arrivals_seed) const {
    trial made{.window_s = seconds, .seed = arrivals_seed};
    for (const placement& each : placed(scenario)) {
      made.workers.push_back(result_of(scenario, each, seconds, arrivals_seed));
    }
    return made;
  }

  [[nodiscard]] std::vector<placement> placed(const model::scenario& scenario) const {
    return launcher::place_workers(
        scenario, {.device = [this](backend_kind, int) -> const device_info& { return device_; }});
  }

  [[nodiscard]] double service_ms(const model::scenario& scenario, const placement& worker,
                                  double units) const {
    const tenant_settings& own = scenario.tenants[static_cast<std::size_t>(worker.tenant)].settings;
    double ms = query_ms * std::max({1.0, units_wanted / units,
                                     scenario.common.under_mps() ? own.procs * units_wanted / 132
                                                                 : own.procs});
    for (const tenant& other : scenario.tenants) {
      if (other.settings.paced()) {
        continue;
      }
      const double reach =
          worker.units_shared ? std::pow(other.settings.mps_percent / 100.0, 2) : 0;
      ms += scenario.common.under_mps()
                ? contention_ms * reach *
                      (other.settings.mps_priority == mps_level::low ? 1 - priority_gain : 1)
                : slice_ms;
    }
    return ms;
  }

  [[nodiscard]] worker_result result_of(const model::scenario& scenario, const placement& worker,
                                        double seconds, std::uint64_t arrivals_seed) const {
    const tenant_settings& own = scenario.tenants[static_cast<std::size_t>(worker.tenant)].settings;
    const double units =
        worker.units.empty() ? worker.units_asked : static_cast<double>(worker.units.size());
    worker_result result{.tenant = worker.tenant, .device = "cuda:0"};
    const auto latencies = std::make_unique<latency_recorder>();
    if (const auto rate = own.fixed_rate()) {
      const double service_s = service_ms(scenario, worker, units) / 1e3;
      const double load = *rate / own.procs * service_s;
      const auto arrivals = static_cast<std::uint64_t>(seconds * *rate / own.procs);
      result.queries = static_cast<double>(arrivals) / std::max(load, 1.0);
      result.service = {.count = arrivals,
                        .sum_s = service_s * static_cast<double>(arrivals),
                        .sum_of_squares = service_s * service_s * static_cast<double>(arrivals)};
      result.holdup = result.service;
      if (seed) {
        std::mt19937 random{arrivals_seed};
        double waiting_s = 0;
        for (std::uint64_t query = 0; query < arrivals; ++query) {
          waiting_s = std::max(
              waiting_s + service_s - std::exponential_distribution{*rate / own.procs}(random),
              0.0);
          latencies->record(from_seconds(waiting_s + service_s));
        }
      } else {
        latencies->record(from_seconds(service_s * (1 + (3 * load / std::max(1 - load, 0.001)))),
                          arrivals);
      }
    } else {
      const bool is_disturbed = scenario.tenants.size() > 1 && worker.units_shared;
      const double share = is_disturbed && !scenario.common.under_mps()
                               ? 0.7
                               : units / 132 * (is_disturbed ? 0.95 : 1);
      result.queries = 150 * seconds * share;
      latencies->record(from_seconds(seconds / result.queries), 1000);
    }
    result.latency = latency_histogram{*latencies};
    return result;
  }

  device_info device_ = gpu_like_h100();
  machine_info machine_;
  bool is_forecast_ = false;  ///< A prediction comes out the same each time.
  tuning_goal goal_ = tuning_goal::automatic;
};

}  // namespace cotenant::testing
