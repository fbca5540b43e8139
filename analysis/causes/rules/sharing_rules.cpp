#include <algorithm>
#include <cmath>
#include <set>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "analysis/causes/rules/rules.hpp"
#include "analysis/statistics/number_text.hpp"
#include "model/support/text.hpp"

namespace cotenant::analysis::rules {
namespace {

/// A process gives the device up whenever its kernels run dry: once per query, and also while the
/// next slice of a stream is being copied. Queries in flight on other streams share those turns.
double turns_per_query(const workloads::issue_pattern& pattern) {
  if (pattern.has_resident_kernel()) {
    return 0;
  }
  const bool copies = pattern.makes_copies();
  const bool runs_dry_between_slices =
      copies && pattern.order == workloads::issue_order::depth_first;
  const double turns = runs_dry_between_slices
                           ? std::ceil(static_cast<double>(pattern.slices) / pattern.streams)
                           : 1;
  return pattern.creates_streams() || !copies ? turns / pattern.in_flight : turns;
}

template <class Visit>
void for_each_condition(const device_evidence& evidence, Visit visit) {
  for (const trial* each : evidence.summary->trials) {
    for (const device_conditions& conditions : each->conditions) {
      if (conditions.device == evidence.device->label()) {
        visit(conditions);
      }
    }
  }
}

finding remark(finding_kind kind, std::string statement, std::string advice) {
  return {.kind = kind, .statement = std::move(statement), .advice = std::move(advice)};
}

}  // namespace

std::optional<finding> context_switching(const device_evidence& evidence) {
  const device_probe& ceilings = evidence.ceilings;
  if (!evidence.time_sliced() || !ceilings.switch_us || !ceilings.timeslice_us) {
    return std::nullopt;
  }
  double yielded = 0;
  double busy = 0;
  for (const tenant_evidence& load : evidence.loads) {
    yielded += load.qps * turns_per_query(load.pattern.value_or(workloads::issue_pattern{}));
    busy +=
        load.qps * stage_times_of(evidence, load).value_or(workloads::stage_times{}).all_kernels;
  }
  // A resident kernel keeps the device for the whole of each turn, with or without work.
  const bool resident = std::ranges::any_of(evidence.loads, &tenant_evidence::has_resident_kernel);
  const double per_second =
      std::max(yielded, resident ? 1e6 / (*ceilings.timeslice_us + *ceilings.switch_us)
                                 : busy * 1e6 / *ceilings.timeslice_us);
  // The count is an estimate, and switches cannot take time that the kernels are known to fill.
  const double share = std::min(per_second * *ceilings.switch_us / 1e6, std::max(1 - busy, 0.0));

  const tenant_evidence& first = evidence.loads.front();
  const int queues = first.queues.value_or(first.settings.hw_queues.value_or(8));
  return finding{
      .kind = finding_kind::context_switching,
      .share = share,
      .statement =
          fmt::format("{} processes take turns on the device. A switch costs {} µs, and "
                      "about {} a second take {} of the time.",
                      evidence.workers(), rounded_text(ceilings.switch_us),
                      rounded_text(share * 1e6 / *ceilings.switch_us, 2), percent_text(share)),
      .evidence = {{"processes", evidence.workers()},
                   {"switch_us", *ceilings.switch_us},
                   {"timeslice_us", *ceilings.timeslice_us},
                   {"switches_per_s", share * 1e6 / *ceilings.switch_us}},
      .advice = evidence.device->backend == backend_kind::cuda ? "Try --sharing mps, or threads."
                                                               : "Try --sharing threads.",
      .tenant = first.index,
      .remedies = {{{{"sharing", "mps"}, {"hw-queues", std::to_string(queues)}}},
                   {{{"sharing", "threads"},
                     {"hw-queues", std::to_string(std::min(queues * evidence.workers(),
                                                           evidence.device->max_hw_queues))}}}}};
}

std::optional<finding> waiting_for_a_turn(const device_evidence& evidence,
                                          const tenant_evidence& load) {
  const auto p99_ms = load.figures->latency.quantile_ms(0.99);
  const bool others_fill_their_turns =
      std::ranges::any_of(evidence.loads, [&](const tenant_evidence& other) {
        return &other != &load && (!other.settings.paced() || other.has_resident_kernel());
      });
  if (!load.settings.paced() || load.figures->overloaded || !evidence.time_sliced() ||
      !others_fill_their_turns || !evidence.ceilings.timeslice_us || !p99_ms) {
    return std::nullopt;
  }
  const double turns_ms =
      (evidence.workers() - load.workers) *
      (*evidence.ceilings.timeslice_us + evidence.ceilings.switch_us.value_or(0)) / 1e3;
  if (turns_ms > 2 * *p99_ms) {
    return std::nullopt;  // the others give the device up early
  }
  return finding{.kind = finding_kind::context_switching,
                 .share = std::min(turns_ms / *p99_ms, 1.0),
                 .statement = fmt::format(
                     "A query can wait {} ms for the other tenants' turns; its p99 is {} ms.",
                     rounded_text(turns_ms), rounded_text(p99_ms)),
                 .evidence = {{"others_turns_ms", turns_ms}, {"p99_ms", *p99_ms}},
                 .advice = "Try --sharing mps, with a high priority or units of its own.",
                 .tenant = load.index};
}

std::optional<finding> rate_limited(const device_evidence& evidence, const tenant_evidence& load) {
  if (!load.settings.paced() || load.figures->overloaded ||
      std::ranges::any_of(evidence.loads,
                          [](const tenant_evidence& each) { return !each.settings.paced(); })) {
    return std::nullopt;
  }
  return finding{.kind = finding_kind::rate_limited,
                 .share = 1,
                 .statement = fmt::format("The workers keep up with the {} QPS that arrive.",
                                          rounded_text(load.figures->offered_qps)),
                 .evidence = {{"offered_qps", load.figures->offered_qps.value_or(0)}},
                 .advice = "To see what would limit them, use --rate closed.",
                 .tenant = load.index};
}

std::optional<finding> queue_oversubscribed(const device_evidence& evidence) {
  kfd_record seen;
  for_each_condition(evidence, [&](const device_conditions& each) {
    if (each.kfd && each.kfd->compute_queues > seen.compute_queues) {
      seen = *each.kfd;
    }
  });
  if (seen.scheduler != "hws" || !seen.compute_queues || !seen.compute_queue_limit ||
      !seen.processes || !seen.process_limit) {
    return std::nullopt;
  }
  const int queues = *seen.compute_queues;
  const int limit = *seen.compute_queue_limit;
  if (queues <= limit && *seen.processes <= *seen.process_limit) {
    return std::nullopt;
  }

  // It has slowed programs tenfold, and no ceiling shows it, so it outranks the estimates.
  finding found{
      .kind = finding_kind::queue_oversubscribed,
      .share = 1,
      .statement = fmt::format("The runlist is oversubscribed: {} processes (limit {}) hold {} "
                               "compute queues (limit {}), so even idle queues take turns.",
                               *seen.processes, *seen.process_limit, queues, limit),
      .evidence = {{"compute_queues", queues},
                   {"compute_queue_limit", limit},
                   {"processes", *seen.processes},
                   {"process_limit", *seen.process_limit}},
      .advice = "Use fewer processes or masked streams, or --sharing threads.",
      .tenant = evidence.loads.front().index,
      .remedies = {{{{"sharing", "threads"}}}}};

  const tenant_evidence& load = evidence.loads.front();
  std::set<int> pools;
  for (const priority_record& each : load.worker->priorities) {
    pools.insert(each.granted);
  }
  const int processes = load.settings.sharing == sharing_mode::threads ? 1 : evidence.workers();
  // Each process has a pool for each priority, and one hidden queue.
  const int strangers = queues - seen.own_compute_queues.value_or(queues);
  const int fitting =
      (((limit - strangers) / processes) - 1) / std::max(static_cast<int>(pools.size()), 1);
  if (*seen.processes <= *seen.process_limit && fitting >= 1 && !load.settings.masked()) {
    found.evidence.emplace_back("largest_hw_queues", fitting);
    found.advice = fmt::format("Try --hw-queues {}, the most that fits.", fitting);
    found.remedies = {{{{"hw-queues", std::to_string(fitting)}}}};
  }
  return found;
}

std::optional<finding> no_effect(const device_evidence& evidence, const tenant_evidence& load) {
  const model::settings& settings = load.settings;
  const bool has_priorities = load.pattern && load.pattern->stream_kind == stream_kind::priority;
  std::set<int> own_levels;
  for (const priority_record& each : load.worker->priorities) {
    own_levels.insert(each.granted);
  }
  const auto note = [&](std::string statement, std::string advice) {
    finding found = remark(finding_kind::no_effect, std::move(statement), std::move(advice));
    found.evidence = {{"workers", evidence.workers()},
                      {"priority_levels", static_cast<double>(own_levels.size())}};
    found.tenant = load.index;
    return found;
  };
  if (has_priorities && evidence.on_host()) {
    return note("The host's queues have no priorities.", "Measure priorities on a GPU.");
  }
  if (has_priorities && own_levels.size() == 1 && evidence.workers() == 1) {
    return note("All streams have the same priority, so it decides nothing.",
                "Give some of them another, as in --priorities high,normal.");
  }
  if (has_priorities && evidence.time_sliced()) {
    return note(
        "Stream priorities act only inside a process here: processes take equal turns whatever "
        "theirs are.",
        "Between processes they need --sharing mps.");
  }
  if (settings.masked() && evidence.time_sliced()) {
    return note(
        "Masks do not let these processes run side by side: they still take turns, each on its own "
        "few units.",
        "Partitioning the device needs --sharing mps.");
  }
  return std::nullopt;
}

std::optional<finding> throttled(const device_evidence& evidence) {
  std::set<std::string> reasons;
  int trials = 0;
  for_each_condition(evidence, [&](const device_conditions& each) {
    if (!each.throttle_reasons || each.throttle_reasons->empty()) {
      return;
    }
    reasons.insert(each.throttle_reasons->begin(), each.throttle_reasons->end());
    ++trials;
  });
  if (trials == 0) {
    return std::nullopt;
  }
  finding found = remark(
      finding_kind::throttled,
      fmt::format("The device held its clocks down ({}) in {} of {}.", fmt::join(reasons, ", "),
                  trials, counted(std::ssize(evidence.summary->trials), "trial")),
      "These figures depend on its power and cooling; use a --duration long enough for it to "
      "settle.");
  found.evidence = {{"trials", trials}};
  return found;
}

std::optional<finding> foreign_process(const device_evidence& evidence) {
  int most = 0;
  for_each_condition(evidence, [&](const device_conditions& each) {
    most = std::max(most, each.foreign_processes.value_or(0));
  });
  if (most == 0) {
    return std::nullopt;
  }
  finding found =
      remark(finding_kind::foreign_process,
             fmt::format("{} not of this run had the device open.", counted(most, "process")),
             "Whatever it ran is in these figures; repeat them on an idle device.");
  found.evidence = {{"processes", most}};
  return found;
}

}  // namespace cotenant::analysis::rules
