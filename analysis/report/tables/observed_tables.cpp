#include <cmath>
#include <cstddef>
#include <map>
#include <ranges>
#include <vector>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "analysis/observation/query_figures.hpp"
#include "analysis/report/answer/places.hpp"
#include "analysis/report/tables/cells.hpp"
#include "analysis/report/tables/tables.hpp"
#include "analysis/statistics/number_text.hpp"

namespace cotenant::analysis {

namespace {

std::string bytes_cell(std::optional<double> bytes) {
  return bytes ? bytes_text(std::round(*bytes)) : "-";
}

std::string count_per_query(std::optional<double> count) {
  if (!count) {
    return "-";
  }
  return *count >= 1000 ? rounded_text(count) : fmt::format("{:.3g}", *count);
}

std::map<int, std::vector<int>> streams_by_queue(const tenant_observation& seen) {
  std::map<int, std::vector<int>> streams;
  for (const observed_stream& stream : seen.streams) {
    for (const int queue : stream.queues) {
      streams[queue].push_back(stream.id);
    }
  }
  return streams;
}

/// Which streams share a queue, in words. Empty if none do.
std::string sharing_sentence(const tenant_observation& seen) {
  constexpr std::size_t most_named = 4;
  std::vector<std::string> shared;
  for (const auto& [queue, streams] : streams_by_queue(seen)) {
    if (streams.size() > 1) {
      shared.push_back(fmt::format("queue {} has streams {}", queue, fmt::join(streams, ", ")));
    }
  }
  if (shared.size() > most_named) {
    shared.resize(most_named);
    shared.emplace_back("the JSON has the rest");
  }
  return joined(shared, "; ");
}

std::string culprit_text(const blame_entry& entry, const model::scenario& scenario) {
  if (entry.neighbour) {
    return scenario.tenants[*entry.neighbour].name;
  }
  return entry.kind == finding_kind::unexplained ? "unknown" : "its own limit on units";
}

std::string room_text(const device_room& room) {
  // Long before such a multiple, something that the counters do not show would be the limit.
  constexpr double most_credible_gain = 10;
  return room.most_gain() > most_credible_gain
             ? "much more: nearly idle"
             : fmt::format("{} times ({})", rounded_text(room.most_gain(), 2), room.fullest);
}

}  // namespace

table query_table(const analysis::report& report) {
  table result{
      .caption = "Inside the workers",
      .notes = {"From one extra window. Busy is the share of the time in which its kernels run. "
                "Streams, and the hardware queues that they used, are those of one worker. The "
                "cost of tracing, as a share of QPS, is in no other figure."}};
  const std::string each = "for each query";
  for (const tenant_row& of : measured_tenants(report)) {
    const auto figures = query_figures_of(of.point, of.tenant_index);
    if (!figures || !figures->seen->used_cuda || of.point.is_predicted()) {
      continue;
    }
    const tenant_observation& seen = *figures->seen;
    if (const std::string shared = sharing_sentence(seen);
        !shared.empty() && report.design.points.size() == 1) {
      const auto& tenants = of.point.scenario().tenants;
      result.notes.push_back(
          fmt::format("Shared hardware queues{}: {}.",
                      tenants.size() > 1 ? " of " + tenants[of.tenant_index].name : "", shared));
    }
    const copied_bytes& copied = seen.copied;
    add_row(
        result, of.labels,
        {{"GPU busy", percent_text(figures->gpu_busy)},
         {"kernels", count_per_query(figures->per_query(seen.kernels)), each},
         {"waits", count_per_query(figures->per_query(seen.waits)), each},
         {"copied up", bytes_cell(figures->per_query(copied.pinned_up + copied.pageable_up)), each},
         {"copied down", bytes_cell(figures->per_query(copied.pinned_down + copied.pageable_down)),
          each},
         {"streams", std::to_string(seen.stream_count())},
         {"queues", std::to_string(streams_by_queue(seen).size())},
         {"tracing cost", percent_text(figures->overhead)}});
  }
  return result;
}

table kernel_table(const analysis::report& report) {
  constexpr std::size_t most_kernels = 3;
  constexpr std::size_t longest_name = 70;
  table result{.caption = "Longest kernels"};
  for (const tenant_row& of : measured_tenants(report)) {
    const auto figures = query_figures_of(of.point, of.tenant_index);
    // A workload with one kernel has nothing to choose from.
    if (!figures || report.design.points.size() > 1 || figures->seen->top_kernels.size() < 2) {
      continue;
    }
    for (const observed_kernel& kernel :
         figures->seen->top_kernels | std::views::take(most_kernels)) {
      const char* const rest = kernel.name.size() > longest_name ? "..." : "";
      add_row(result, of.labels,
              {{"share of kernel time", percent_text(kernel.share)},
               {"for each query", count_per_query(figures->per_query(kernel.per_s))},
               text_cell("name", printable(kernel.name.substr(0, longest_name) + rest))});
    }
  }
  return result;
}

table activity_table(const analysis::report& report) {
  std::string origin =
      report.is_all_predicted() ? "" : "From the device's own counters, in the counted windows. ";
  if (report.has_predictions()) {
    origin += "A prediction scales the counters in the profiles by each tenant's speed. ";
  }
  table result{
      .caption = "The whole device",
      .notes = {
          origin +
          "Room is the most by which more replicas could multiply this work before the named "
          "resource is full; only kernels small enough to share an SM can pass the SMs' figure."}};
  for (const std::size_t index : report.measured_points()) {
    const point_summary& summary = report.points[index];
    const run_header& run = report.source->runs[summary.source->run];
    const std::string joules = rounded_text(summary.joules_per_query(), 2) +
                               (summary.activity.size() > 1 ? " (all devices)" : "");
    for (const device_info& device : run.machine.devices) {
      if (!summary.activity.contains(device.label())) {
        continue;
      }
      const device_activity& used = summary.activity.at(device.label());
      const auto link = used.link_gb_per_s();
      const auto room = room_of(used, run.probe_of(device));
      add_row(result, labels_of(report.design, index),
              {text_cell("device", device.label()),
               {"SMs", percent_text(used.sm_active), "active"},
               {"tensor", percent_text(used.tensor_active), "active"},
               {"memory", percent_text(used.dram_active), "active"},
               {"link GB/s", link ? fmt::format("{:.1f}", *link) : "-"},
               {"watts", rounded_text(used.watts)},
               {"joules a query", joules},
               text_cell("room for", room ? room_text(*room) : "-")});
    }
  }
  return result;
}

table blame_table(const analysis::report& report) {
  table result{.caption = "Who delays whom",
               .notes = {"The loss is against running alone on the whole device. Where there are "
                         "kernels to go by, it is "
                         "divided as their delays were."}};
  for (const tenant_row& of : measured_tenants(report, /*always_named=*/true)) {
    const model::scenario& scenario = of.point.scenario();
    const blame& lost = report.blames[of.point_index][of.tenant_index];
    if (lost.explains_any()) {
      for (const blame_entry& entry : lost.entries) {
        add_row(
            result, of.labels,
            {{"ms lost a query", &entry == &lost.entries.front() ? rounded_text(lost.lost_ms) : ""},
             text_cell("because of", culprit_text(entry, scenario)),
             text_cell("through", name_of(entry.kind)),
             {"share of the loss", percent_text(entry.share)}});
      }
    }
    if (lost.tested) {
      result.notes.push_back(at_place(
          point_text(report.design, of.point_index),
          fmt::format("{}: taking {} away returned {} of {}'s loss, against the {} blamed on it.",
                      lost.tested->confirmed ? "Confirmed" : "Not confirmed",
                      scenario.tenants[lost.tested->neighbour].name,
                      percent_text(lost.tested->returned), scenario.tenants[of.tenant_index].name,
                      percent_text(lost.share_of(lost.tested->neighbour)))));
    }
  }
  return result;
}

std::string blame_label(const blame_entry& entry, const model::scenario& scenario) {
  return entry.neighbour
             ? fmt::format("{} ({})", culprit_text(entry, scenario), name_of(entry.kind))
             : culprit_text(entry, scenario);
}

}  // namespace cotenant::analysis
