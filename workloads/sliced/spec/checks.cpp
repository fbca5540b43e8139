// The settings, neighbours and devices that the sliced pipeline refuses.

#include <algorithm>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include <fmt/format.h>

#include "workloads/catalog.hpp"
#include "workloads/shared_settings.hpp"
#include "workloads/sliced/spec/sliced_spec.hpp"

namespace cotenant::workloads {

namespace {

void check_pipeline(const pipeline_settings& settings) {
  constexpr int most_streams_per_worker = 16384;
  require(settings.slices_itself() || settings.slice_count() <= settings.size,
          fmt::format("slices: {} slices (one per stream, unless set) are more than the {} "
                      "elements of size; allowed: 1 to {}",
                      settings.slice_count(), settings.size, settings.size));
  const std::int64_t kernels =
      std::int64_t{settings.slice_count()} * settings.kernels * settings.inflight;
  require(kernels <= most_kernels_in_flight,
          fmt::format(
              "slices x kernels x inflight is {} kernels in flight per worker; allowed: up to {}",
              kernels, most_kernels_in_flight));
  check_built_in_inflight(settings.inflight);
  require(settings.streams * settings.inflight <= most_streams_per_worker,
          fmt::format("streams x inflight is {} streams per worker; allowed: up to {}",
                      settings.streams * settings.inflight, most_streams_per_worker));
  // The stride of a copy has to be under 2 GiB.
  constexpr std::int64_t most_joined_elements = 511 << 20;
  require(settings.uploads == upload_mode::separate || !settings.makes_copies() ||
              settings.size <= most_joined_elements,
          "uploads: one copy cannot span vectors this long; allowed with size up to 511Mi");
  require(!settings.refill || settings.memory != memory_kind::resident,
          "refill: with memory resident the inputs never leave the device; allowed with memory "
          "pinned, pageable or mapped");
  require(settings.order != issue_order::by_engine || settings.makes_copies(),
          fmt::format("order: by-engine needs copies, and memory {} makes none; allowed: "
                      "depth-first, breadth-first",
                      name_of(settings.memory)));
  require(settings.null_op == null_stream_op::none || !settings.creates_streams() ||
              (settings.slices_itself() ? settings.most_slices() : settings.slice_count()) > 1,
          "null-stream-op: it goes between slices, and there is only one; allowed with slices 2 or "
          "more");
}

void check_host_share(const pipeline_settings& settings) {
  require(!settings.host_share.is_asked() || settings.memory != memory_kind::resident,
          "host-share: with memory resident the CPU cannot reach the vectors; allowed with memory "
          "pinned, pageable or mapped");
  const int slices = settings.slices_itself() ? 1 : settings.slice_count();
  require(
      settings.device_elements() / settings.grain >= slices,
      fmt::format("host-share: {}% leaves the device too little for {}; lower it, or raise size",
                  settings.host_share.percent.value_or(0), counted(slices, "slice")));
}

void check_submission(const pipeline_settings& settings) {
  const auto needs = [&](bool holds, std::string_view what) {
    require(holds, fmt::format("submit: {} {}", name_of(settings.submit), what));
  };
  if (settings.submit == submit_mode::streams) {
    return;
  }
  needs(settings.null_op == null_stream_op::none,
        "leaves no room for an operation on the null stream; allowed with null-stream-op none");
  if (settings.submit == submit_mode::ring) {
    needs(settings.memory == memory_kind::mapped,
          "feeds a kernel that works in host memory; allowed with memory mapped");
    needs(settings.has_resident_kernel,
          "has one resident kernel, which adds; allowed with workload add and kernels 1");
    needs(settings.creates_streams(),
          "keeps its stream busy, so it needs one of its own; allowed with stream-kind custom, "
          "non-blocking or priority");
    return;
  }
  needs(settings.kind != stream_kind::null_stream,
        "cannot capture the null stream; allowed with any stream-kind but default");
  needs(settings.memory != memory_kind::pageable,
        "cannot capture copies of pageable memory; allowed with memory pinned, mapped or resident");
  needs(settings.streams_in_use() == 1 ||
            (settings.kind != stream_kind::priority && !settings.masked()),
        "runs its branches on streams of the runtime's choice, without their priorities or masks; "
        "allowed with streams 1 and an order other than by-engine");
}

bool uses_null_stream(const model::settings& settings) {
  const auto pattern = query_of(settings).pattern;
  return pattern && pattern->submit == submit_mode::streams &&
         (pattern->stream_kind == stream_kind::null_stream ||
          pattern->null_op != null_stream_op::none);
}

void check_as_thread(const pipeline_settings& settings, const model::scenario& scenario) {
  require(settings.submit == submit_mode::streams ||
              std::ranges::none_of(scenario.all_settings(), uses_null_stream),
          "submit: one thread's work on the null stream would break another's capture, or wait for "
          "its resident kernel; allowed with sharing processes or mps");
  require(!settings.masked() || settings.kind != stream_kind::null_stream,
          "cus / cu-mask: threads share one null stream, which cannot have a mask for each; use "
          "stream-kind custom or sharing processes");
}

}  // namespace

void sliced_spec::check(const model::scenario& scenario, std::size_t tenant) const {
  const pipeline_settings settings = pipeline_of(scenario.settings_of(tenant));
  check_pipeline(settings);
  check_host_share(settings);
  check_submission(settings);
  if (settings.sharing == sharing_mode::threads) {
    check_as_thread(settings, scenario);
  }
}

// Except on NVIDIA's cards a queue runs one kernel at a time, so a ring's would hold up the rest.
void sliced_spec::check_on_device(const model::scenario& scenario,
                                  std::span<placement* const> workers,
                                  const device_info& device) const {
  if (scenario.common.sharing != sharing_mode::threads || device.is_nvidia()) {
    return;
  }
  int streams = 0;
  bool has_ring = false;
  for (const placement* each : workers) {
    const model::settings settings = scenario.settings_of(static_cast<std::size_t>(each->tenant));
    // Masked streams have queues of their own.
    if (const auto issued = query_of(settings).pattern; issued && !settings.masked()) {
      has_ring |= issued->has_resident_kernel();
      streams += issued->streams_per_worker() +
                 (device.backend == backend_kind::hip ? issued->runtime_streams() : 0);
    }
  }
  constexpr int hip_default_queues = 4;
  const int queues = scenario.tenants.front().settings.hw_queues.value_or(
      device.backend == backend_kind::host ? device.units : hip_default_queues);
  require(!has_ring || streams <= queues,
          fmt::format("submit: a ring's kernel fills its hardware queue, and the threads' {} "
                      "streams share {}; allowed with hw-queues {}",
                      streams, counted(queues, "queue"), streams));
}

std::optional<obstacle> sliced_spec::obstacle_to_masks(const model::settings& settings,
                                                       const device_info& device) const {
  const auto& own = settings.own<sliced_settings>();
  if (!own.creates_streams() &&
      !(own.kind == stream_kind::null_stream ? device.masks_null_stream
                                             : device.masks_per_thread_stream)) {
    return obstacle{fmt::format("cannot mask the {} stream", name_of(own.kind)),
                    "stream-kind custom"};
  }
  if (own.kind != stream_kind::custom && own.creates_streams() &&
      !device.masks_with_stream_options) {
    return obstacle{
        fmt::format("makes every masked stream blocking and of normal priority, so it cannot be {}",
                    name_of(own.kind)),
        "stream-kind custom"};
  }
  if (own.null_op == null_stream_op::kernel && !device.masks_null_stream) {
    return obstacle{"cannot mask the kernel on the null stream", "null-stream-op none or copy"};
  }
  return std::nullopt;
}

}  // namespace cotenant::workloads
