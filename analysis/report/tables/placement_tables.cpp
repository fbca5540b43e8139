#include <fmt/format.h>

#include "analysis/lists.hpp"
#include "analysis/report/tables/cells.hpp"
#include "analysis/report/tables/tables.hpp"
#include "analysis/runs/choosing/rating.hpp"
#include "model/support/text.hpp"
#include "workloads/catalog.hpp"

namespace cotenant::analysis {
namespace {

std::string used_memory_text(const point_summary& summary) {
  const double used = sum_of(summary.tenants, [](const tenant_summary& each) {
    return each.device_memory_bytes.value_or(0);
  });
  return used > 0 ? bytes_text(used) : "-";
}

std::string way_of_sharing_text(const model::scenario& scenario) {
  if (scenario.common.under_mps()) {
    return "MPS";
  }
  return scenario.worker_count() > 1 ? "time slices" : "none";
}

/// What favours or limits a tenant beside the others.
std::string way_text(const model::settings& settings) {
  std::vector<std::string> parts;
  for (const char* name : {"mps-priority", "mps-percent", "cus", "memory-limit"}) {
    const setting_spec& spec = workloads::setting_named(name);
    if (spec.display(settings) != spec.default_text) {
      parts.push_back(spec.name + ' ' + spec.display(settings));
    }
  }
  return joined(parts, ", ");
}

std::string limits_text(const model::settings& settings) {
  std::vector<std::string> parts =
      mapped(settings.latency_targets(), [](const latency_target& each) {
        return fmt::format("p{} {:g} ms", each.percent, each.limit_ms());
      });
  for (const figure_target& each : settings.figure_targets()) {
    parts.push_back(each.figure + ' ' + each.limit);
  }
  return joined(parts, ", ");
}

/// Calls `visit(gpu, tenant, labels)` for each tenant of each GPU.
template <class Visit>
void for_each_seat(const analysis::report& report, const placement_outcome& outcome, Visit visit) {
  for (const gpu_outcome& gpu : outcome.gpus) {
    for (std::size_t index = 0; const tenant& each : report.points[gpu.point].scenario().tenants) {
      visit(gpu, index++,
            table_row{{"GPU", std::to_string(gpu.number)}, text_cell("tenant", each.name)});
    }
  }
}

table gpu_table(const analysis::report& report, const placement_outcome& outcome) {
  table result{.caption = "GPUs",
               .notes = {"The load is the part of the GPU that each tenant's queries would keep "
                         "busy alone, added up."}};
  for (const gpu_outcome& gpu : outcome.gpus) {
    const point_summary& shown = report.points[gpu.shown_point];
    add_row(result, {{"GPU", std::to_string(gpu.number)}},
            {text_cell("kind", gpu.kind),
             text_cell("tenants", joined(mapped(shown.scenario().tenants, &tenant::name), ", ")),
             text_cell("sharing", way_of_sharing_text(shown.scenario())),
             {"load", percent_text(sum_of(gpu.tenants, &placed_tenant::load))},
             {"memory", used_memory_text(report.points[gpu.point])},
             text_cell("figures", gpu.is_measured() ? "measured" : "predicted")});
  }
  return result;
}

table service_table(const analysis::report& report, const placement_outcome& outcome) {
  table result{
      .caption = "Services",
      .notes = {"The rate is the most QPS that this GPU has to serve. The whole service is "
                "predicted to miss at the last figure's QPS, if all rates on this GPU grow alike. "
                "For a service with spread = true, both assume that one of its GPUs is lost."}};
  for_each_seat(report, outcome, [&](const gpu_outcome& gpu, std::size_t tenant, table_row labels) {
    const point_summary& shown = report.points[gpu.shown_point];
    const model::settings settings = shown.settings(tenant);
    if (!settings.paced()) {
      return;
    }
    add_row(result, std::move(labels),
            {{"rate", rounded_text(report.points[gpu.point].settings(tenant).fixed_rate())},
             {"predicted [range]", p99_cell(report.points[gpu.point].tenants[tenant]), "p99 ms"},
             {"measured", gpu.is_measured() ? p99_cell(shown.tenants[tenant]) : "-", "p99 ms"},
             text_cell("target", limits_text(settings)),
             text_cell("verdict", verdict_name(meets_needs(shown, tenant))),
             {"breaks at", (gpu.tenants[tenant].breaks_later ? "over " : "") +
                               rounded_text(gpu.tenants[tenant].breaking_rate, 2)}});
  });
  return result;
}

table batch_table(const analysis::report& report, const placement_outcome& outcome) {
  table result{.caption = "Batch work"};
  for_each_seat(report, outcome, [&](const gpu_outcome& gpu, std::size_t tenant, table_row labels) {
    const point_summary& shown = report.points[gpu.shown_point];
    const model::settings settings = shown.settings(tenant);
    if (settings.paced()) {
      return;
    }
    add_row(
        result, std::move(labels),
        {{"predicted [range]", estimate_text(report.points[gpu.point].tenants[tenant].qps), "QPS"},
         {"measured", gpu.is_measured() ? estimate_text(shown.tenants[tenant].qps) : "-", "QPS"},
         text_cell("target", limits_text(settings)),
         text_cell("verdict",
                   settings.has_target() ? verdict_name(meets_needs(shown, tenant)) : "")});
  });
  return result;
}

table replica_table(const analysis::report& report, const placement_outcome& outcome) {
  table result{.caption = "Replicas and their settings"};
  for_each_seat(report, outcome, [&](const gpu_outcome& gpu, std::size_t tenant, table_row labels) {
    const model::settings settings = report.points[gpu.point].settings(tenant);
    if (settings.procs > 1 || !way_text(settings).empty()) {
      add_row(result, std::move(labels),
              {{"replicas", std::to_string(settings.procs)},
               text_cell("each has", way_text(settings))});
    }
  });
  return result;
}

}  // namespace

std::vector<table> placement_tables(const analysis::report& report,
                                    const placement_outcome& outcome) {
  std::vector<table> all;
  for (const auto make : {gpu_table, service_table, batch_table, replica_table}) {
    if (table made = make(report, outcome); !made.rows.empty()) {
      made.drop_what_is_empty();
      all.push_back(std::move(made));
    }
  }
  return all;
}

}  // namespace cotenant::analysis
