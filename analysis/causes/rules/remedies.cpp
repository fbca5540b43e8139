#include "analysis/causes/rules/remedies.hpp"

#include <algorithm>
#include <climits>
#include <set>
#include <string>
#include <utility>

#include "analysis/lists.hpp"
#include "model/scenario/mps_limits.hpp"
#include "workloads/catalog.hpp"
#include "workloads/scenarios.hpp"

namespace cotenant::analysis {

namespace {

// The ratio of QPS that tells the two apart: one half if the units are the limit, and 1 if not.
constexpr double loss_from_half_the_units = 0.72;
constexpr int fewest_own_units = 8;

bool can_use_mps(const device_evidence& evidence, int clients) {
  return evidence.device->backend == backend_kind::cuda &&
         clients <= most_mps_clients(*evidence.device);
}

int queues_now(const tenant_evidence& load) {
  return load.queues.value_or(load.settings.hw_queues.value_or(8));
}

workloads::remedy under_mps(const tenant_evidence& load, int clients) {
  if (load.settings.under_mps()) {
    return {};
  }
  // The queues that the tenant has now, as far as the server has them for so many clients.
  const std::pair<std::string, std::string> queues{
      "hw-queues", std::to_string(std::min(queues_now(load), most_mps_queues / clients))};
  return {.changes = {{"sharing", "mps"}, queues}, .changes_to_others = {queues}};
}

/// The units, rounded down to a count that a mask can have. 0 if there are no masks.
int maskable(const device_evidence& evidence, int units) {
  const int step =
      std::max(evidence.device->mask_granularity.value_or(1), evidence.device->mask_dies);
  const int engines = evidence.device->shader_engines;
  units -= units >= engines ? units % engines : 0;
  return evidence.device->mask_granularity && !evidence.has_site_share() ? units / step * step : 0;
}

}  // namespace

bool can_be_threads(model::scenario scenario) {
  scenario.common.sharing = sharing_mode::threads;
  try {
    workloads::check_consistency(scenario);
  } catch (const input_error&) {
    return false;
  }
  return !workloads::any_workload(scenario, &workloads::workload_traits::takes_command);
}

int most_queues_each(const device_evidence& evidence, const tenant_evidence& load, int processes) {
  const int most = std::min(evidence.device->max_hw_queues,
                            load.settings.under_mps() ? most_mps_queues / processes : INT_MAX);
  const kfd_record seen = evidence.fullest_runlist();
  if (seen.scheduler != "hws" || !seen.compute_queue_limit) {
    return most;
  }
  // Each process has a pool for each priority, and one hidden queue.
  std::set<int> pools = set_of(load.worker->priorities, &priority_record::granted);
  if (pools.empty() || (load.pattern && load.pattern->runtime_streams() > 0)) {
    pools.insert(0);
  }
  const int strangers =
      seen.own_compute_queues ? seen.compute_queues.value_or(0) - *seen.own_compute_queues : 0;
  return std::clamp(
      (((*seen.compute_queue_limit - strangers) / processes) - 1) / static_cast<int>(pools.size()),
      0, most);
}

int most_queues_each(const device_evidence& evidence, const tenant_evidence& load) {
  return most_queues_each(evidence, load,
                          load.settings.sharing == sharing_mode::threads ? 1 : evidence.workers());
}

workloads::relief side_by_side(const device_evidence& evidence, const tenant_evidence& load) {
  const int clients = evidence.workers();
  workloads::relief relief;
  std::vector<setting_changes> ways;
  if (can_use_mps(evidence, clients)) {
    relief.remedies.push_back(under_mps(load, clients));
    setting_changes& way = ways.emplace_back(setting_changes{{"sharing", "mps"}});
    if (clients * mps_queues_of(load.settings) > most_mps_queues) {
      way.emplace_back("hw-queues", std::to_string(most_mps_queues / clients));
    }
  }
  if (can_be_threads(evidence.summary->scenario()) && !evidence.has_site_share()) {
    const std::pair<std::string, std::string> all_queues{
        "hw-queues", std::to_string(std::clamp(most_queues_each(evidence, load, 1), 1,
                                               queues_now(load) * clients))};
    relief.remedies.push_back(
        {.changes = {{"sharing", "threads"}, all_queues}, .changes_to_others = {all_queues}});
    ways.push_back({{"sharing", "threads"}});
  }
  relief.advice = {
      {ways.empty() ? workloads::advice_kind::fewer_processes : workloads::advice_kind::try_either,
       ways}};
  return relief;
}

workloads::relief units_of_its_own(const device_evidence& evidence, const tenant_evidence& load) {
  // Enough for its kernels' thread blocks, but no more than half of the device.
  const tenant_observation* const seen = load.seen_alone != nullptr ? load.seen_alone : load.seen;
  const double half =
      load.worker->cus.site_limit.value_or(evidence.device->units) / 2.0 / load.workers;
  const double wanted = seen != nullptr ? 2 * seen->width * evidence.device->units : half;
  const int units = maskable(
      evidence, static_cast<int>(std::min(std::max<double>(wanted, fewest_own_units), half)));
  const bool needs_mps = evidence.time_sliced();
  const auto& tenants = evidence.summary->scenario().tenants;
  const bool has_units = load.settings.masked() && !load.worker->cus.shared;
  const bool has_masks = std::ranges::any_of(
      tenants, [](const tenant& each) { return !each.settings.cu_masks.empty(); });
  if (units == 0 || has_units || has_masks ||
      (needs_mps && !can_use_mps(evidence, evidence.workers()))) {
    return needs_mps ? side_by_side(evidence, load) : workloads::relief{};
  }
  workloads::remedy cure = needs_mps ? under_mps(load, evidence.workers()) : workloads::remedy{};
  // A mask needs a client that may use the whole device.
  const bool has_shares = std::ranges::any_of(
      tenants, [](const tenant& each) { return each.settings.mps_percent < 100; });
  cure.changes.emplace_back("mps-percent", "100");
  cure.changes_to_others.emplace_back("mps-percent", "100");
  cure.changes.emplace_back("cus", std::to_string(units));
  cure.changes_to_others.emplace_back("cus", "rest");
  workloads::advice advice{
      has_shares ? workloads::advice_kind::own_units_for_shares : workloads::advice_kind::own_units,
      {},
      {1.0 * units}};
  if (needs_mps) {
    advice.options.push_back({{"sharing", "mps"}});
  }
  return {.advice = {advice}, .remedies = {cure}};
}

std::vector<workloads::remedy> half_the_units(const device_evidence& evidence,
                                              const tenant_evidence& load, bool should_matter) {
  const bool has_count = load.settings.cus.rule != unit_rule::all;
  const int units = maskable(evidence, (has_count ? load.worker->cus.granted : load.units) / 2);
  // On the host each unit brings its own caches, so halving them tells nothing apart.
  if (units == 0 || evidence.on_host() || !load.settings.cu_masks.empty() ||
      load.settings.mps_percent < 100 ||
      (load.worker->cus.site_limit && !has_count && load.workers > 1)) {
    return {};
  }
  // Several workers need a mask. A count would give each its own half, and so use the whole device.
  const bool by_count = has_count || load.workers == 1;
  return {{.changes = {by_count ? std::pair{"cus", std::to_string(units)}
                                : std::pair{"cu-mask", unit_set_text(unit_range(0, units))}},
           .expected_ratio = loss_from_half_the_units,
           .expects_no_change = !should_matter}};
}

std::vector<workloads::remedy> twice_the_units(const device_evidence& evidence,
                                               const tenant_evidence& load) {
  if (load.settings.cus.rule == unit_rule::all ||
      2 * load.units > load.worker->cus.site_limit.value_or(evidence.device->maskable_units)) {
    return {};
  }
  return {{.changes = {{"cus", std::to_string(2 * load.worker->cus.granted)}},
           .expected_ratio = workloads::gain_from_half_the_load}};
}

std::vector<workloads::remedy> twice_the_workers(const device_evidence& evidence,
                                                 const tenant_evidence& load, bool should_matter) {
  const int clients = evidence.workers() + load.workers;
  // The test tells nothing at a rate, where more workers always shorten the queue. Nor does it for
  // a group, whose further ranks serve no more queries.
  if (load.settings.paced() || load.figures->ranks || load.settings.masked() ||
      !can_use_mps(evidence, clients)) {
    return {};
  }
  workloads::remedy test = under_mps(load, clients);
  test.changes.emplace_back("procs", std::to_string(2 * load.settings.procs));
  test.expected_ratio = workloads::gain_from_half_the_load;
  test.expects_no_change = !should_matter;
  return {test};
}

}  // namespace cotenant::analysis
