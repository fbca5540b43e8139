#include "analysis/causes/attribution.hpp"

#include <algorithm>
#include <cmath>

#include "analysis/causes/rules/rules.hpp"
#include "analysis/lists.hpp"
#include "workloads/catalog.hpp"

namespace cotenant::analysis {

namespace {

// The least loss that is blamed. A smaller one is within the drift between two starts of a program.
constexpr double least_lost_share = 0.1;
constexpr double least_listed_part = 0.02;
// With the memory this full, a neighbour's traffic is the likeliest reason for longer kernels.
constexpr double contended_memory_share = 0.6;

/// Whether the interval of the tenant's own figure, if there is one, excludes the figure alone.
bool is_beyond_noise(const tenant_summary& together, const tenant_summary& alone) {
  if (together.offered_qps) {
    return !together.mean_ci95 || together.mean_ci95->low > alone.latency.mean_ms();
  }
  const auto range = together.speeds().estimate().value_or(estimate{}).ci95();
  return !range || range->high < alone.mean_speed();
}

/// Seconds a second of the observed window, by neighbour and cause.
class loss_sheet {
 public:
  loss_sheet(const device_evidence& evidence, const tenant_evidence& load)
      : evidence_(&evidence), load_(&load) {
    add_delays(delay_kind::turn, finding_kind::time_sliced);
    add_delays(delay_kind::switching, finding_kind::context_switching);
    add_delays(delay_kind::copy, finding_kind::copy_blocked);
    add_delays(delay_kind::stream, finding_kind::no_overlap);
    const tenant_observation& seen = *load.seen;
    const tenant_observation& alone = *load.seen_alone;
    // With units of its own it shares only caches and the scheduler, which are not seen.
    const finding_kind on_units =
        load.worker->cus.shared ? finding_kind::compute_saturated : finding_kind::unexplained;
    const finding_kind contention = load.figures->starved ? finding_kind::starved : on_units;

    // Kernels have gaps between them even alone, and a neighbour that runs in those costs nothing.
    const double longer_gaps =
        beyond_alone(seen.pending - seen.active, alone.pending - alone.active);
    spread(std::min(longer_gaps, by_neighbours(delay_kind::units)), delay_kind::units, contention);
    spread(std::min(
               beyond_alone(seen.uploading + seen.downloading, alone.uploading + alone.downloading),
               by_neighbours(delay_kind::copy_overlap)),
           delay_kind::copy_overlap, finding_kind::link_saturated);
    add_longer_kernels(beyond_alone(seen.busy, alone.busy), contention);
  }

  [[nodiscard]] const std::vector<blame_entry>& entries() const { return entries_; }

  /// The part of a time that the same number of queries would not have taken alone.
  [[nodiscard]] double beyond_alone(double together, double alone) const {
    return std::max(together - (alone * load_->seen->qps / load_->seen_alone->qps), 0.0);
  }

  void add(std::optional<std::size_t> neighbour, finding_kind kind, double time) {
    const auto same = std::ranges::find_if(entries_, [&](const blame_entry& each) {
      return each.neighbour == neighbour && each.kind == kind;
    });
    (same != entries_.end() ? *same : entries_.emplace_back(blame_entry{neighbour, kind})).share +=
        time;
  }

 private:
  [[nodiscard]] double by_neighbours(delay_kind kind) const {
    return sum_of(load_->seen->delays, [&](const observed_delay& each) {
      return each.kind == kind && each.tenant != load_->index ? each.time : 0;
    });
  }

  /// Divides a time among the neighbours as they share the delays of one kind.
  void spread(double time, delay_kind weights, finding_kind kind) {
    const double sum = by_neighbours(weights);
    for (const observed_delay& each : load_->seen->delays) {
      if (each.kind == weights && each.tenant != load_->index && sum > 0) {
        add(each.tenant, kind, time * each.time / sum);
      }
    }
  }

  void add_delays(delay_kind delays, finding_kind kind) {
    spread(by_neighbours(delays), delays, kind);
  }

  void add_longer_kernels(double time, finding_kind contention) {
    const double memory_of_others =
        evidence_->memory_share() *
        (1 - (load_->use.memory_bytes / std::max(evidence_->use.memory_bytes, 1.0)));
    const bool through_memory = evidence_->memory_share() >= contended_memory_share &&
                                memory_of_others >= contended_memory_share / 3 &&
                                contention != finding_kind::starved;
    // On a part of the device, kernels that had blocks for all of it take longer in proportion.
    const double alone = load_->seen->busy - time;
    const double narrowing =
        static_cast<double>(evidence_->device->units) / std::max(load_->worker->cus.granted, 1);
    const bool others_can_slow_it = by_neighbours(delay_kind::kernel_overlap) > time / 4;
    // The width is a mean. Unless it is far below the tenant's units, some kernels were wider than
    // those.
    const bool fits_easily = 4 * load_->seen_alone->width * narrowing < 1;
    const double width = others_can_slow_it || fits_easily ? load_->seen_alone->width : 1;
    const double own = std::clamp(alone * ((width * narrowing) - 1), 0.0, time);
    add(std::nullopt, finding_kind::compute_saturated, own);
    if (through_memory || contention != finding_kind::unexplained) {
      spread(time - own, delay_kind::kernel_overlap,
             through_memory ? finding_kind::memory_saturated : contention);
    } else {
      add(std::nullopt, finding_kind::unexplained, time - own);
    }
  }

  const device_evidence* evidence_;
  const tenant_evidence* load_;
  std::vector<blame_entry> entries_;
};

std::vector<blame_entry> observed_shares(const device_evidence& evidence,
                                         const tenant_evidence& load) {
  loss_sheet sheet{evidence, load};
  const double explained = sum_of(sheet.entries(), &blame_entry::share);
  const double lost = load.settings.paced()
                          ? sheet.beyond_alone(load.seen->pending, load.seen_alone->pending)
                          : sheet.beyond_alone(load.settings.procs, load.settings.procs);
  const double whole = std::max(explained, lost);
  sheet.add(std::nullopt, finding_kind::unexplained, whole - explained);
  std::vector<blame_entry> entries = sheet.entries();
  for (blame_entry& each : entries) {
    each.share = whole > 0 ? each.share / whole : 0;
  }
  std::erase_if(entries, [](const blame_entry& each) { return each.share < least_listed_part; });
  std::ranges::stable_sort(entries, std::greater{}, &blame_entry::share);
  return entries;
}

}  // namespace

double blame::share_of(std::size_t neighbour) const {
  return sum_of(entries, [&](const blame_entry& each) {
    return each.neighbour == neighbour ? each.share : 0;
  });
}

bool blame::explains_any() const {
  return std::ranges::any_of(entries, [](const blame_entry& each) {
    return each.neighbour || each.kind != finding_kind::unexplained;
  });
}

std::optional<std::size_t> blame::worst_neighbour() const {
  std::optional<std::size_t> worst;
  for (const blame_entry& each : entries) {
    if (each.neighbour && (!worst || share_of(*each.neighbour) > share_of(*worst))) {
      worst = each.neighbour;
    }
  }
  return worst;
}

std::optional<double> query_time_ms(const tenant_summary& figures) {
  if (figures.offered_qps) {
    return figures.latency.mean_ms();
  }
  return figures.qps_per_worker > 0.0 ? std::optional{1e3 / figures.qps_per_worker.value_or(1)}
                                      : std::nullopt;
}

std::optional<double> time_in_company_ms(const tenant_evidence& load,
                                         const tenant_summary& together) {
  if (!together.goes_by_score() || workloads::traits_of(load.settings).holds_window_open) {
    return query_time_ms(together);
  }

  const auto alone_ms = query_time_ms(*load.alone);
  return alone_ms && together.mean_speed() > 0
             ? std::optional{*alone_ms * load.alone->mean_speed() / together.mean_speed()}
             : std::nullopt;
}

blame attribute_lost_time(const device_evidence& evidence, const tenant_evidence& load) {
  const auto alone_ms = load.alone != nullptr && !load.alone->p99_is_lower_bound()
                            ? query_time_ms(*load.alone)
                            : std::nullopt;
  // Unknown progress does not count as lost.
  if (!alone_ms || !load.figures->qps) {
    return {};
  }
  const auto together_ms = time_in_company_ms(load, *load.figures);
  blame found{.lost_share = 1 - (*alone_ms / together_ms.value_or(HUGE_VAL))};
  if (load.misses_only_in_company()) {
    found.lost_share = std::max(found.lost_share, 0.0);
    found.lost_share_of_p99 = std::max(
        1 - (load.alone->p99_ms().value_or(0) / load.figures->p99_ms().value_or(HUGE_VAL)), 0.0);
  }
  const bool loses_on_average =
      found.lost_share >= least_lost_share && is_beyond_noise(*load.figures, *load.alone);
  if (!loses_on_average && !(found.lost_share_of_p99 >= least_lost_share)) {
    return {};
  }
  if (together_ms && together_ms > alone_ms && !load.figures->p99_is_lower_bound()) {
    found.lost_ms = *together_ms - *alone_ms;
  }
  if (load.seen != nullptr && load.seen_alone != nullptr && load.seen_alone->qps > 0) {
    found.entries = observed_shares(evidence, load);
  }
  if (found.entries.empty()) {
    // With one neighbour and the same units as alone, there is nobody else to blame.
    const bool only_suspect =
        evidence.summary->tenants.size() == 2 && load.worker->cus.granted >= evidence.device->units;
    found.entries = {
        {.neighbour = only_suspect ? std::optional{1 - load.index} : std::nullopt, .share = 1}};
  }
  return found;
}

}  // namespace cotenant::analysis
