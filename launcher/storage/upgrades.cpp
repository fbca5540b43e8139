#include "launcher/storage/upgrades.hpp"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <span>

#include "model/scenario/job.hpp"
#include "model/support/json.hpp"
#include "workloads/catalog.hpp"

namespace cotenant::launcher {

void upgrade(model::scenario& scenario, const json& stored) {
  // The value that each setting had in effect before it existed, where that is not its default.
  static const setting_changes earlier{{"observe", "off"}, {"reuse", "none"}};
  for (std::size_t tenant = 0; tenant < scenario.tenants.size(); ++tenant) {
    for (const auto& [name, value] : earlier) {
      if (!stored.at(tenant).at("settings").contains(name)) {
        model::settings settings = scenario.settings_of(tenant);
        workloads::setting_named(name).set(settings, {value});
        scenario.assign(tenant, settings);
      }
    }
  }
}

namespace {

/// What a trial without a course knows of one tenant's backlog: whether it ever emptied, and by how
/// much it grew.
latency_trend trend_of(std::span<const worker_result> workers, const tenant_settings& settings) {
  const bool shares_one_queue = settings.dispatch == dispatch_mode::shared &&
                                !workloads::traits_of(settings).overlaps_queries;
  if (shares_one_queue ? !std::ranges::all_of(workers, &worker_result::backlogged)
                       : std::ranges::none_of(workers, &worker_result::backlogged)) {
    return latency_trend::level;
  }
  double arrivals = 0;
  double answers = 0;
  for (const worker_result& each : workers) {
    arrivals +=
        static_cast<double>(each.latency.count() + (each.errors ? each.errors->timed_out : 0));
    answers += each.queries;
  }
  // A queue at 90% load seldom grows by more than this.
  const double growth =
      std::min(2 * std::sqrt(arrivals), 36.0 * static_cast<double>(workers.size()));
  return arrivals - answers > growth ? latency_trend::swamped : latency_trend::unknown;
}

/// Windows once had a fixed warm-up, and nobody watched them.
void add_courses(trial& measured, const model::scenario& scenario) {
  measured.warmup_s = to_seconds(scenario.common.warmup);
  if (std::ranges::none_of(scenario.tenants, &tenant_settings::paced, &tenant::settings)) {
    return;
  }
  std::span<worker_result> rest = measured.workers;
  for (const auto& [name, settings] : scenario.tenants) {
    const auto own = rest.first(static_cast<std::size_t>(settings.procs));
    rest = rest.subspan(own.size());
    measured.courses.push_back(
        {.trend = settings.paced() ? trend_of(own, settings) : latency_trend::unknown});
    for (worker_result& worker : own) {
      worker.holdup =
          workloads::traits_of(settings).overlaps_queries ? service_record{} : worker.service;
    }
  }
}

}  // namespace

void upgrade(trial& measured, const model::point& owner, const json& stored) {
  if (!measured.error && !stored.contains("courses")) {
    add_courses(measured, owner.scenario);
  }
  if (!measured.seed) {
    measured.seed = trial_seed(owner.scenario.common.seed, measured.repeat);
  }
  // The first release made one search for a point, and stored its rate before the trials.
  if (const double rate = owner.found_rate.value_or(0);
      rate > 0 && !measured.error && !measured.rate_search) {
    measured.rate_search = {
        .rate = rate, .limit = rate, .confirmed = true, .serves_all_repeats = true};
  }
}

void upgrade(search_account& account, const json& stored) {
  // The steps were once stored as sentences.
  for (const json& sentence : stored.value("skipped", json::array())) {
    account.skipped_steps.push_back({.text = sentence});
  }
}

}  // namespace cotenant::launcher
