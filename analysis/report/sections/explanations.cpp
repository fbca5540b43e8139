#include <optional>

#include <fmt/format.h>

#include "analysis/report/sections/sections.hpp"
#include "analysis/report/tables/cells.hpp"
#include "analysis/statistics/number_text.hpp"
#include "analysis/statistics/occupancy.hpp"

namespace cotenant::analysis {
namespace {

std::string count_cell(std::optional<int> count) {
  return count ? std::to_string(*count) : "unknown";
}

void add_kfd_rows(table& to, const kfd_record& kfd) {
  const auto against = [](std::optional<int> used, std::optional<int> limit) {
    return fmt::format("{} of {}", count_cell(used), count_cell(limit));
  };
  to.rows.push_back({"Scheduler", kfd.scheduler, ""});
  to.rows.push_back({"Compute queues of all processes",
                     against(kfd.compute_queues, kfd.compute_queue_limit), ""});
  to.rows.push_back(
      {"SDMA queues of all processes", against(kfd.sdma_queues, kfd.sdma_queue_limit), ""});
  to.rows.push_back({"Processes with queues", against(kfd.processes, kfd.process_limit), ""});
}

}  // namespace

table probe_table(const device_probe& probe) {
  table result{.caption = "What " + probe.device + " can do",
               .columns = {{"measure", false}, {"value"}, {"unit", false}}};
  if (probe.site_units) {
    result.caption +=
        fmt::format(" with the {} units that the site gives this job", *probe.site_units);
  }
  const auto add = [&](const std::string& name, std::optional<double> value,
                       const std::string& unit) {
    if (value) {
      result.rows.push_back({name, rounded_text(value), unit});
    }
  };
  add("Link up, pinned", probe.h2d_gb_per_s, "GB/s");
  add("Link down, pinned", probe.d2h_gb_per_s, "GB/s");
  add("Link both ways at once", probe.duplex_gb_per_s, "GB/s");
  add("Link, two bytes up for one down", probe.pipeline_gb_per_s, "GB/s");
  add("Link, the same by a kernel", probe.mapped_gb_per_s, "GB/s");
  add("Link up, pageable", probe.pageable_h2d_gb_per_s, "GB/s");
  add("Link down, pageable", probe.pageable_d2h_gb_per_s, "GB/s");
  add("Device memory, read plus written", probe.memory_gb_per_s, "GB/s");
  add("Device memory, for each of a few units", probe.unit_memory_gb_per_s, "GB/s");
  add("Multiply-adds",
      probe.multiply_adds_per_s ? std::optional{*probe.multiply_adds_per_s / 1e9} : std::nullopt,
      "billion/s");
  add("One dependent multiply-add", probe.dependent_step_ns, "ns");
  add("One call, on the host", probe.launch_us, "µs");
  add("An empty kernel, there and back", probe.kernel_round_trip_us, "µs");
  add("A query, less the time of its bytes", probe.query_round_trip_us, "µs");
  result.rows.push_back({"Hardware queues that streams get", count_cell(probe.hw_queues), ""});
  if (probe.side_by_side) {
    result.rows.push_back(
        {"Two workers' kernels", *probe.side_by_side ? "run side by side" : "take turns", ""});
  }
  add("Time slice", probe.timeslice_us, "µs");
  add("Switch between processes", probe.switch_us, "µs");
  result.rows.push_back(
      {"Stream priorities, lowest to highest",
       count_cell(probe.lowest_priority) + " to " + count_cell(probe.highest_priority), ""});
  result.rows.push_back({"Mask granularity",
                         probe.mask_granularity ? count_cell(probe.mask_granularity) : "no masks",
                         probe.mask_granularity ? "units" : ""});
  if (probe.kfd) {
    add_kfd_rows(result, *probe.kfd);
  }
  return result;
}

table occupancy_table(const analysis::report& report) {
  table result{.caption = "Timeline"};
  bool all_exact = true;
  for (const std::size_t index : report.design.points) {
    const point& each = *report.points[index].source;
    if (!each.timeline) {
      continue;
    }
    const occupancy used = report.occupancies[index].value_or(occupancy{});
    const bool exact = each.timeline->exact && each.timeline->length_ns > 0;
    table_row cells{
        text_cell("point", report.design.varying.empty() ? "this" : report.design.label(index))};
    for (int engines = 0; const double share : used.engines_busy) {
      cells.push_back({std::to_string(engines++), exact ? percent_text(share) : "-",
                       "time with so many engines busy"});
    }
    add_row(result, cells,
            {{"measured", rounded_text(used.measured_us, 2), "µs per query"},
             {"ideal", rounded_text(exact ? used.ideal_us : std::nullopt, 2), "µs per query"}});
    all_exact &= each.timeline->exact;
  }
  result.notes.emplace_back(
      "From one extra window, which tracing slows. The engines are upload, compute and download; "
      "ideal is the busiest one's own time.");
  if (!all_exact) {
    result.notes.emplace_back(
        "Without CUPTI, operations are timed by events and include their waiting, so how busy the "
        "engines were is not known.");
  }
  return result;
}

}  // namespace cotenant::analysis
