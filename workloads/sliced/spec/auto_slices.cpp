#include "workloads/sliced/spec/auto_slices.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

#include "workloads/stage_times.hpp"

namespace cotenant::workloads {
namespace {

// Beyond this the head and the tail are a few percent at most, and calls only add up.
constexpr int most_automatic_slices = 32;

// A download takes half of its upload's time on an idle link, and more on a busy one. With slices
// that shrink no faster than this, each download still ends before the next upload does.
constexpr int gentle_taper = 75;

/// When the last slice is back, if each engine takes one slice at a time, and so does each stream.
double pipelined_seconds(const pipeline_settings& settings, const stage_times& whole,
                         double calls_s, slicing cut) {
  const auto count = static_cast<std::size_t>(cut.count);
  const std::size_t streams = settings.order == issue_order::depth_first
                                  ? static_cast<std::size_t>(settings.streams)
                                  : count;
  const double ratio = cut.taper / 100.0;
  double share =
      cut.taper == 100 ? 1.0 / cut.count : (1 - ratio) / (1 - std::pow(ratio, cut.count));
  // However short the slice, a kernel takes its chain of dependent steps.
  const double chain = whole.one_kernel * settings.kernels > whole.all_kernels
                           ? whole.one_kernel * settings.kernels
                           : 0;
  double uploaded = 0;
  double computed = 0;
  std::vector<double> downloaded;
  for (std::size_t slice = 0; slice < count; ++slice) {
    const double stream_free = slice < streams ? 0 : downloaded[slice - streams];
    uploaded = std::max(uploaded, stream_free) + calls_s + (share * whole.upload);
    computed = std::max(computed, uploaded) + std::max(chain, share * whole.all_kernels);
    downloaded.push_back(std::max(computed, slice == 0 ? 0 : downloaded.back()) +
                         (share * whole.download));
    share *= ratio;
  }
  return downloaded.back();
}

/// On the host a slice stays on its stream's CPU, so slices are what lets several CPUs work.
double threaded_seconds(const stage_times& whole, double calls_s, int count, int cpus) {
  const double on_one_cpu = ((whole.upload + whole.download) * cpus) + whole.one_kernel;
  return (count * calls_s) + (on_one_cpu * std::ceil(static_cast<double>(count) / cpus) / count);
}

}  // namespace

std::optional<slicing> best_slicing(const pipeline_settings& settings, const device_info& device,
                                    const device_probe& ceilings) {
  pipeline_settings unsliced = settings;
  unsliced.slices = {.rule = slice_rule::count, .count = 1};
  const auto whole =
      stage_times_of(unsliced.demand(), unsliced.pattern(), device, ceilings, device.units);
  if (!whole || !ceilings.launch_us) {
    return std::nullopt;
  }
  const bool on_host = device.backend == backend_kind::host;
  const bool needs_two = settings.null_op != null_stream_op::none && settings.creates_streams();
  slicing best{.count = needs_two ? 2 : 1};
  // Slices help only by overlapping copies with kernels. Several queries in flight overlap anyway.
  // A query cannot overlap without its own streams and asynchronous copies.
  if (settings.inflight * settings.procs > 1 || !settings.creates_streams() ||
      settings.submit == submit_mode::ring ||
      (!on_host && settings.memory != memory_kind::pinned)) {
    return best;
  }

  const double calls_s = (settings.kernels + settings.pattern().copies) * *ceilings.launch_us / 1e6;
  const auto seconds = [&](slicing cut) {
    return on_host ? threaded_seconds(*whole, calls_s, cut.count,
                                      std::min(device.units, settings.streams))
                   : pipelined_seconds(settings, *whole, calls_s, cut);
  };
  for (int count = 2; count <= std::min(settings.most_slices(), most_automatic_slices); ++count) {
    for (const int taper : {100, gentle_taper}) {
      if (seconds({count, taper}) < seconds(best)) {
        best = {count, taper};
      }
    }
  }
  return best;
}

}  // namespace cotenant::workloads
