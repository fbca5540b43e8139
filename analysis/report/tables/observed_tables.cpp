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

}  // namespace

table query_table(const analysis::report& report) {
  const std::string each = "for each query";
  const table layout{
      .caption = "Inside the workers",
      .columns = {{"GPU busy"},
                  {"kernels", true, each},
                  {"waits", true, each},
                  {"copied up", true, each},
                  {"copied down", true, each},
                  {"streams"},
                  {"queues"},
                  {"tracing cost"}},
      .notes = {"From one extra window. Busy is the share of the time in which its kernels run. "
                "Streams, and the hardware queues that they used, are those of one worker. The "
                "cost of tracing, as a share of QPS, is in no other figure."}};
  return per_named_tenant(report, layout, [&](const tenant_row& of) -> cell_rows {
    const auto figures = query_figures_of(of.point, of.tenant_index);
    if (!figures || !figures->seen->used_cuda) {
      return {};
    }
    const tenant_observation& seen = *figures->seen;
    if (const std::string shared = sharing_sentence(seen);
        !shared.empty() && report.design.points.size() == 1) {
      const auto& tenants = of.point.scenario().tenants;
      of.notes->push_back(
          fmt::format("Shared hardware queues{}: {}.",
                      tenants.size() > 1 ? " of " + tenants[of.tenant_index].name : "", shared));
    }
    return {{percent_text(figures->gpu_busy), count_per_query(figures->per_query(seen.kernels)),
             count_per_query(figures->per_query(seen.waits)),
             bytes_cell(figures->per_query(seen.copied.pinned_up + seen.copied.pageable_up)),
             bytes_cell(figures->per_query(seen.copied.pinned_down + seen.copied.pageable_down)),
             std::to_string(seen.stream_count()), std::to_string(streams_by_queue(seen).size()),
             percent_text(figures->overhead)}};
  });
}

table kernel_table(const analysis::report& report) {
  static constexpr std::size_t most_kernels = 3;
  constexpr std::size_t longest_name = 70;
  const table layout{.caption = "Longest kernels",
                     .columns = {{"share of kernel time"}, {"for each query"}, {"name", false}}};
  return per_named_tenant(report, layout, [&](const tenant_row& of) {
    cell_rows rows;
    const auto figures = query_figures_of(of.point, of.tenant_index);
    // A workload with one kernel has nothing to choose from.
    if (!figures || report.design.points.size() > 1 || figures->seen->top_kernels.size() < 2) {
      return rows;
    }
    for (const observed_kernel& kernel :
         figures->seen->top_kernels | std::views::take(most_kernels)) {
      rows.push_back(
          {percent_text(kernel.share), count_per_query(figures->per_query(kernel.per_s)),
           printable(kernel.name.size() > longest_name ? kernel.name.substr(0, longest_name) + "..."
                                                       : kernel.name)});
    }
    return rows;
  });
}

table activity_table(const analysis::report& report) {
  const std::string active = "active";
  const table layout{
      .caption = "The whole device",
      .columns = {{"device", false},
                  {"SMs", true, active},
                  {"tensor", true, active},
                  {"memory", true, active},
                  {"link GB/s"},
                  {"watts"},
                  {"joules a query"},
                  {"room for", false}},
      .notes = {"From the device's own counters, in the counted windows. Room is the most by which "
                "more replicas could multiply this work before the named resource is full; only "
                "kernels small enough to share an SM can pass the SMs' figure."}};
  table made = per_tenant(report, layout, [&](const tenant_row& of) {
    cell_rows rows;

    for (const device_info& device : of.run->machine.devices) {
      const auto found = of.point.activity.find(device.label());
      if (of.tenant_index > 0 || found == of.point.activity.end()) {
        continue;
      }
      const device_activity& used = found->second;
      const auto room = room_of(used, of.run->probe_of(device));
      rows.push_back(
          {device.label(), percent_text(used.sm_active), percent_text(used.tensor_active),
           percent_text(used.dram_active),
           used.link_gb_per_s() ? fmt::format("{:.1f}", used.link_gb_per_s().value_or(0)) : "-",
           rounded_text(used.watts),
           rounded_text(of.point.joules_per_query(), 2) +
               (of.point.activity.size() > 1 ? " (all devices)" : ""),
           room ? fmt::format("{} times ({})", rounded_text(room->most_gain(), 2), room->fullest)
                : "-"});
    }
    return rows;
  });
  made.drop_column(report.design.varying.size());
  return made;
}

table blame_table(const analysis::report& report) {
  const table layout{
      .caption = "Who delays whom",
      .columns = {{"ms lost a query"},
                  {"because of", false},
                  {"through", false},
                  {"share of the loss"}},
      .notes = {"The loss is against running alone on the whole device. Where kernels were seen, "
                "it is divided as the delays in the observed window were."}};
  return per_tenant(report, layout, [&](const tenant_row& of) {
    cell_rows rows;
    const model::scenario& scenario = of.point.scenario();
    const blame& lost = report.blames[of.point_index][of.tenant_index];
    if (lost.explains_any()) {
      for (const blame_entry& entry : lost.entries) {
        rows.push_back({rows.empty() ? rounded_text(lost.lost_ms) : "",
                        culprit_text(entry, scenario), std::string{name_of(entry.kind)},
                        percent_text(entry.share)});
      }
    }
    if (lost.tested) {
      of.notes->push_back(at_place(
          point_text(report.design, of.point_index),
          fmt::format("{}: taking {} away returned {} of {}'s loss, against the {} blamed on it.",
                      lost.tested->confirmed ? "Confirmed" : "Not confirmed",
                      scenario.tenants[lost.tested->neighbour].name,
                      percent_text(lost.tested->returned), scenario.tenants[of.tenant_index].name,
                      percent_text(lost.share_of(lost.tested->neighbour)))));
    }
    return rows;
  });
}

std::string blame_label(const blame_entry& entry, const model::scenario& scenario) {
  return entry.neighbour
             ? fmt::format("{} ({})", culprit_text(entry, scenario), name_of(entry.kind))
             : culprit_text(entry, scenario);
}

}  // namespace cotenant::analysis
