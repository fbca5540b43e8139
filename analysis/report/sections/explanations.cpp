#include "analysis/report/sections/explanations.hpp"

#include <map>
#include <set>

#include <fmt/format.h>

#include "analysis/report/sections/conclusions.hpp"
#include "analysis/statistics/number_text.hpp"
#include "analysis/statistics/occupancy.hpp"
#include "model/support/text.hpp"

namespace cotenant::analysis {
namespace {

std::string finding_text(const finding& found, const model::scenario& scenario) {
  std::string text =
      fmt::format("{}{}: {} ", name_of(found.kind),
                  scenario.tenants.size() > 1 && found.kind != finding_kind::unexplained
                      ? " (" + scenario.tenants[found.tenant].name + ")"
                      : "",
                  found.statement);
  if (found.tested) {
    text +=
        fmt::format("{}: with {} this ran {} times as fast. ",
                    found.tested->confirmed ? "Confirmed" : "Not confirmed", found.tested->change,
                    ratio_text(found.tested->ratio, found.tested->ratio_ci95));
  }
  const bool advice_failed = found.tested && !found.tested->confirmed &&
                             found.advice.find(found.tested->change) != std::string::npos;
  return advice_failed ? std::string{trimmed(text)} : text + found.advice;
}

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

std::vector<std::string> finding_sentences(const analysis::report& report) {
  const analysis::design& design = report.design;
  std::vector<std::string> sentences;
  std::vector<finding_kind> kinds;
  std::map<finding_kind, std::vector<std::size_t>> places;
  for (const std::size_t index : design.points) {
    const auto& findings = report.findings[index];
    for (const finding& each : findings) {
      if (design.points.size() == 1 || each.tested) {
        sentences.push_back(at_place(design.label(index),
                                     finding_text(each, report.points[index].source->scenario)));
      } else if (&each == main_finding(findings, each.tenant) || !each.share) {
        if (places[each.kind].empty()) {
          kinds.push_back(each.kind);
        }
        if (places[each.kind].empty() || places[each.kind].back() != index) {
          places[each.kind].push_back(index);
        }
      }
    }
  }
  for (const finding_kind kind : kinds) {
    const auto& points = places[kind];
    const auto of_kind = [&](std::size_t index) -> const finding& {
      return *std::ranges::find(report.findings[index], kind, &finding::kind);
    };
    const std::size_t clearest =
        std::ranges::max(points, {}, [&](std::size_t index) { return of_kind(index).share; });
    const std::string others =
        points.size() > 1 ? fmt::format(" (and {} more)", points.size() - 1) : "";
    sentences.push_back(
        at_place(design.label(clearest) + others,
                 finding_text(of_kind(clearest), report.points[clearest].source->scenario)));
  }
  return sentences;
}

std::string limit_text(const std::vector<finding>& findings, std::size_t tenant) {
  const finding* const main = main_finding(findings, tenant);
  if (main == nullptr) {
    return "-";
  }
  return main->share ? fmt::format("{} {}", name_of(main->kind), percent_text(main->share))
                     : std::string{name_of(main->kind)};
}

table probe_table(const device_probe& probe) {
  table result{.caption = "What " + probe.device + " can do",
               .columns = {{"measure", false}, {"value"}, {"unit", false}}};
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
  add("Link up, pageable", probe.pageable_h2d_gb_per_s, "GB/s");
  add("Link down, pageable", probe.pageable_d2h_gb_per_s, "GB/s");
  add("Device memory, read plus written", probe.memory_gb_per_s, "GB/s");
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
  const std::string busy = "time with so many engines busy";
  const std::string per_query = "µs per query";
  table result{.caption = "Timeline",
               .columns = {{"point", false},
                           {"0", true, busy},
                           {"1", true, busy},
                           {"2", true, busy},
                           {"3", true, busy},
                           {"measured", true, per_query},
                           {"ideal", true, per_query}}};
  bool all_exact = true;
  for (const std::size_t index : report.design.points) {
    const point& each = *report.points[index].source;
    if (!each.trace) {
      continue;
    }
    const occupancy used = report.occupancies[index].value_or(occupancy{});
    const bool exact = each.trace->exact && each.trace->length_ns > 0;
    auto& cells = result.rows.emplace_back(
        1, report.design.varying.empty() ? "this" : report.design.label(index));
    for (const double share : used.engines_busy) {
      cells.push_back(exact ? percent_text(share) : "-");
    }
    cells.insert(cells.end(), {rounded_text(used.measured_us, 2),
                               rounded_text(exact ? used.ideal_us : std::nullopt, 2)});
    all_exact &= each.trace->exact;
  }
  result.notes.emplace_back(
      "From one extra trial, which tracing slows. The engines are upload, compute and download; "
      "ideal is the busiest one's own time.");
  if (!all_exact) {
    result.notes.emplace_back(
        "Without CUPTI, operations are timed by events and include their waiting, so how busy the "
        "engines were is not known.");
  }
  return result;
}

}  // namespace cotenant::analysis
