#include "analysis/causes/diagnosis.hpp"

#include "analysis/causes/rules/rules.hpp"
#include "analysis/lists.hpp"
#include "workloads/catalog.hpp"

namespace cotenant::analysis {

namespace {

bool is_saturation(const finding& found) {
  return !found.caused_by_neighbours && (found.kind == finding_kind::link_saturated ||
                                         found.kind == finding_kind::memory_saturated ||
                                         found.kind == finding_kind::compute_saturated);
}

/// The least share at which a cause is listed. It is lower for waste that a setting would remove.
double least_listed_share(const finding& found) {
  if (is_saturation(found)) {
    return least_saturated_share;
  }
  return found.caused_by_neighbours || found.kind == finding_kind::context_switching ||
                 found.kind == finding_kind::no_overlap ||
                 found.kind == finding_kind::pageable_memory
             ? 0.15
             : 0.4;
}

// The least share of a main cause. It need not be a majority, but less leaves too much unexplained.
constexpr double least_main_share = 0.3;

// A neighbour's delay of this share outranks other causes. It is below a half, which is what two
// equal tenants that take turns each lose.
constexpr double least_overriding_delay = 0.4;

/// A finding's place in the order, lowest first. Within a place, the larger share goes first.
int precedence(const finding& found, const tenant_evidence& load) {
  if (found.kind == finding_kind::starved || found.kind == finding_kind::queue_oversubscribed) {
    return 0;
  }
  if (found.caused_by_neighbours && found.share >= least_overriding_delay) {
    return 1;
  }
  if (found.kind == finding_kind::rate_limited) {
    return load.falls_short() ? 5 : 2;
  }
  // With a resource this full, no other cause can be worth more than a quarter.
  constexpr double nearly_full = 0.8;
  if (is_saturation(found) && found.share >= nearly_full) {
    return 3;
  }
  return found.share ? 4 : 6;
}

std::vector<finding> apply_rules(const device_evidence& evidence, const tenant_evidence& load,
                                 const blame& lost) {
  std::vector<finding> all = rules::delayed_by_neighbours(evidence, load, lost);
  const auto keep = [&](std::optional<finding> found) {
    if (found) {
      all.push_back(std::move(*found));
    }
  };
  const auto apply = [&](auto... rule) { (keep(rule(evidence, load)), ...); };
  keep(rules::starved(evidence, load, lost));
  apply(rules::queue_oversubscribed, rules::rate_limited, rules::no_effect, rules::throttled,
        rules::foreign_process);
  if (auto found = rules::generator_bound(evidence, load)) {
    all.push_back(std::move(*found));
    return all;
  }
  if (load.period_s <= 0 || evidence.is_disturbed) {
    return all;
  }
  // Among equal shares, the earlier rule wins.
  apply(rules::too_few_cpus, rules::link_saturated, rules::memory_saturated,
        rules::compute_saturated);
  const bool is_group = load.figures->ranks.has_value();
  if (is_group && load.workers > 1) {
    apply(rules::spinning_in_turns, rules::switching_at_steps);
  } else {
    apply(rules::context_switching);
  }
  apply(rules::waiting_for_a_turn);
  // The remaining rules divide up a query's own time. That matters little to a tenant at a rate
  // that has time to spare, or would have it alone.
  if (load.settings.paced() && (!load.falls_short() || load.misses_only_in_company())) {
    return all;
  }
  if (is_group) {
    apply(rules::waiting_for_peers, rules::step_bound);
  } else {
    apply(rules::replicas_take_turns, rules::pageable_memory, rules::queue_sharing,
          rules::no_overlap, rules::dependency_bound, rules::call_bound,
          rules::streams_share_a_queue, rules::threads_share_a_stream,
          rules::copies_and_kernels_in_a_row, rules::narrow_kernels, rules::idle_device);
  }
  return all;
}

/// `candidates` are one tenant's, from all its devices. The evidence is of the first of those.
std::vector<finding> worth_saying(std::vector<finding> candidates, const device_evidence& evidence,
                                  const tenant_evidence& load) {
  for (finding& each : candidates) {
    each.share = each.share ? std::optional{std::clamp(*each.share, 0.0, 1.0)} : std::nullopt;
  }
  std::ranges::stable_sort(candidates, {}, [&](const finding& each) {
    return std::pair{precedence(each, load), -each.share.value_or(0)};
  });

  // On the host the CPUs are the device, so if they are full no other ceiling says anything.
  const bool cpus_are_full =
      evidence.on_host() && rules::too_few_cpus(evidence, load) && !load.settings.paced();
  const bool resource_is_full = !candidates.empty() && is_saturation(candidates.front()) &&
                                candidates.front().share >= full_share;
  std::vector<finding> found;
  for (const finding& each : candidates) {
    const bool moot = each.share && each.kind != finding_kind::rate_limited &&
                      !each.caused_by_neighbours &&
                      (cpus_are_full ? each.kind != finding_kind::host_bound
                                     : resource_is_full && !is_saturation(each));
    if (!moot && std::ranges::count(found, each.kind, &finding::kind) == 0 &&
        each.share.value_or(1) >= least_listed_share(each)) {
      found.push_back(each);
    }
  }
  if (found.empty() || !(found.front().share >= least_main_share) ||
      (load.falls_short() && found.front().kind == finding_kind::rate_limited)) {
    found.insert(found.begin(), rules::unexplained(evidence, load, candidates));
  }
  return found;
}

}  // namespace

diagnosis diagnose(const point_summary& summary, const run_header& run, const interference& effects,
                   std::span<const point_summary> points) {
  diagnosis result{.blames = std::vector<blame>(summary.tenants.size())};
  if (!summary.measured() ||
      workloads::any_workload(summary.scenario(), &workloads::workload_traits::is_known, false)) {
    return result;
  }
  struct tenant_case {
    const device_evidence* evidence = nullptr;
    const tenant_evidence* load = nullptr;
    std::vector<finding> candidates;
  };
  const auto devices = evidence_by_device(summary, run, effects);
  std::map<std::size_t, tenant_case> cases;
  for (const device_evidence& evidence : devices) {
    for (const tenant_evidence& load : evidence.loads) {
      const auto [entry, is_new] = cases.try_emplace(load.index, tenant_case{&evidence, &load});
      if (is_new) {
        result.blames[load.index] = attribute_lost_time(evidence, load);
        add_removal_result(result.blames[load.index], *summary.source, load, points);
      }
      for (finding& found : apply_rules(evidence, load, result.blames[load.index])) {
        found.tenant = load.index;
        entry->second.candidates.push_back(std::move(found));
      }
    }
  }

  std::vector<finding> of_the_rest;
  for (auto& [tenant, each] : cases) {
    if (each.load->settings.idle() || !each.load->figures->qps) {
      // It has no figures to explain, but what is said of the device may be filed under it.
      append(of_the_rest, filtered(each.candidates, &finding::concerns_all_tenants));
      continue;
    }
    std::vector<finding> own = worth_saying(std::move(each.candidates), *each.evidence, *each.load);
    for (finding& one : own) {
      add_experiment_result(one, *summary.source, points);
    }
    const bool suffers = each.load->falls_short() || own.front().caused_by_neighbours;
    append(suffers ? result.findings : of_the_rest, own);
  }
  append(result.findings, of_the_rest);
  return result;
}

}  // namespace cotenant::analysis
