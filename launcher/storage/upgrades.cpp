#include "launcher/storage/upgrades.hpp"

#include <cstddef>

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

void upgrade(trial& measured, const model::point& owner) {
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
