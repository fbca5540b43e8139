#include <algorithm>
#include <cmath>

#include "analysis/causes/rules/remedies.hpp"
#include "analysis/causes/rules/rules.hpp"
#include "analysis/lists.hpp"

namespace cotenant::analysis::rules {
namespace {

// A serial order is blamed only if a better one would be clearly quicker.
constexpr double least_gain = 1.2;

/// A null-stream operation between slices makes blocking streams run them one after the other.
bool trapped(const tenant_evidence& load) {
  return load.pattern && load.pattern->null_op != workloads::null_stream_op::none &&
         load.pattern->creates_streams() && load.worker->streams.blocking;
}

/// The kernels' time if each stream's follow each other and the streams run side by side.
double chain_seconds(const workloads::issue_pattern& pattern, const workloads::stage_times& times) {
  const int streams = pattern.order == workloads::issue_order::by_engine ? 1 : pattern.streams;
  return std::ceil(static_cast<double>(pattern.slices) / streams) * pattern.kernels *
         times.one_kernel;
}

/// How long a query is in flight. At a rate that is recorded, since the lanes are not always full.
double seconds_in_flight(const device_evidence& evidence, const tenant_evidence& load,
                         const workloads::issue_pattern& pattern) {
  return load.figures->service_ms ? *load.figures->service_ms / 1e3
                                  : evidence.own_seconds_per_query(load) * pattern.in_flight;
}

}  // namespace

std::optional<finding> queue_sharing(const device_evidence& evidence, const tenant_evidence& load) {
  const auto times = stage_times_of(evidence, load);
  if (!times || !load.pattern) {
    return std::nullopt;
  }
  const workloads::issue_pattern& pattern = *load.pattern;
  const int queries =
      pattern.in_flight * (load.settings.sharing == sharing_mode::threads ? load.workers : 1);
  const int streams = pattern.streams * queries;
  if (!load.queues || !pattern.creates_streams() || streams <= *load.queues || trapped(load) ||
      pattern.submit != workloads::submit_mode::streams) {
    return std::nullopt;
  }

  // NVIDIA's queues stall only at a kernel that waits for its stream; the others run one at a time.
  const bool stalls_only = evidence.device->is_nvidia();
  if (stalls_only &&
      (pattern.order != workloads::issue_order::depth_first || pattern.kernels == 1)) {
    return std::nullopt;
  }
  const double slices_per_queue =
      std::ceil(static_cast<double>(pattern.slices) * queries / *load.queues);
  const double queued =
      times->one_kernel * (stalls_only ? (slices_per_queue * (pattern.kernels - 1)) + 1
                                       : slices_per_queue * pattern.kernels);
  const double unhindered =
      std::max(chain_seconds(pattern, *times), queries * std::max(times->all_kernels, times->link));
  if (queued < least_gain * unhindered) {
    return std::nullopt;
  }

  const double measured = seconds_in_flight(evidence, load, pattern);
  const int wanted = std::min(streams, most_queues_each(evidence, load));
  finding found{.kind = finding_kind::queue_sharing,
                .share = queued / measured,
                .facts = facts::queued_kernels{
                    streams, *load.queues, load.settings.under_mps() && !load.settings.hw_queues,
                    queued * 1e3, unhindered * 1e3, measured * 1e3}};
  if (wanted > *load.queues) {
    found.remedies.push_back({{{"hw-queues", std::to_string(wanted)}}});
  }
  if (stalls_only) {
    append(found.remedies, load.relief_from(workloads::bottleneck::queue_stalls).remedies);
  }
  found.advice = {{found.remedies.empty() ? advice_kind::fewer_streams : advice_kind::try_settings,
                   mapped(found.remedies, &workloads::remedy::changes)}};
  return found;
}

std::optional<finding> no_overlap(const device_evidence& evidence, const tenant_evidence& load) {
  const auto times = stage_times_of(evidence, load);
  if (!times || !load.pattern) {
    return std::nullopt;
  }
  const workloads::issue_pattern& pattern = *load.pattern;
  const bool one_stream =
      pattern.streams == 1 && (pattern.in_flight == 1 || !pattern.creates_streams());
  if ((!one_stream && !trapped(load)) || pattern.has_resident_kernel()) {
    return std::nullopt;
  }

  const double kernels = times->one_kernel * pattern.slices * pattern.kernels;
  const double serial = pattern.memory == workloads::memory_kind::mapped
                            ? std::max(kernels, times->link)
                            : times->upload + kernels + times->download;
  // Other workers fill the gaps, so what counts is what all of them could gain together.
  const double packed =
      std::max(times->link, times->all_kernels) * (evidence.time_sliced() ? 1 : load.workers);
  const double overlapped =
      std::max(packed, pattern.dependent_steps * pattern.kernels *
                           evidence.ceilings.dependent_step_ns.value_or(0) / 1e9);
  if (serial < least_gain * overlapped) {
    return std::nullopt;
  }

  // Under time slicing only kernels take turns; copies of different processes overlap.
  const double measured = load.period_s;
  const double own_share =
      std::max(serial / measured, evidence.time_sliced() ? kernels * load.qps : 0);
  return load.with_relief(
      trapped(load) ? workloads::bottleneck::null_stream : workloads::bottleneck::serial_stages,
      {.kind = finding_kind::no_overlap,
       .share = own_share,
       .facts =
           facts::serial_stages{trapped(load), serial * 1e3, overlapped * 1e3, measured * 1e3}});
}

std::optional<finding> dependency_bound(const device_evidence& evidence,
                                        const tenant_evidence& load) {
  const auto times = stage_times_of(evidence, load);
  if (!times || !load.pattern || evidence.on_host() || trapped(load) ||
      load.has_resident_kernel() || (load.pattern->streams == 1 && load.pattern->slices > 1)) {
    return std::nullopt;
  }
  const workloads::issue_pattern& pattern = *load.pattern;
  const double chain = chain_seconds(pattern, *times);
  if (chain < least_gain * times->all_kernels) {
    return std::nullopt;
  }
  const double measured = seconds_in_flight(evidence, load, pattern);
  return load.with_relief(
      workloads::bottleneck::dependency_chain,
      {.kind = finding_kind::dependency_bound,
       .share = chain / measured,
       .facts = facts::dependent_chain{chain * 1e3, times->all_kernels * 1e3, measured * 1e3}});
}

}  // namespace cotenant::analysis::rules
