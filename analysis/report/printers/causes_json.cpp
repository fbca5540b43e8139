#include "analysis/report/printers/causes_json.hpp"

#include <algorithm>
#include <cmath>

#include "analysis/causes/attribution.hpp"
#include "analysis/lists.hpp"
#include "analysis/observation/query_figures.hpp"
#include "analysis/report/wording/wording.hpp"
#include "model/support/json.hpp"

namespace cotenant::analysis {

namespace {

json observed_json(const query_figures& figures, const worker_result& worker) {
  const tenant_observation& seen = *figures.seen;
  const auto each = [&](double per_second) {
    return seen.used_cuda ? as_json(figures.per_query(per_second)) : json(0);
  };
  const copied_bytes& copied = seen.copied;
  const auto kernels = mapped(seen.top_kernels, [&](const observed_kernel& kernel) {
    return json{{"name", kernel.name}, {"per_query", each(kernel.per_s)}, {"share", kernel.share}};
  });
  return {
      {"used_cuda", seen.used_cuda},
      {"gpu_busy", seen.used_cuda ? as_json(figures.gpu_busy) : json(0)},
      {"kernels_per_query", each(seen.kernels)},
      {"launches_per_query", each(seen.launches)},
      {"waits_per_query", each(seen.waits)},
      {"copied_bytes_per_query", each(copied.pinned_up + copied.pinned_down + copied.pageable_up +
                                      copied.pageable_down + copied.within_device)},
      {"copied_bytes_by_kind",
       {{"pinned_up", each(copied.pinned_up)},
        {"pinned_down", each(copied.pinned_down)},
        {"pageable_up", each(copied.pageable_up)},
        {"pageable_down", each(copied.pageable_down)},
        {"within_device", each(copied.within_device)}}},
      {"units", worker.cus.observed.value_or(worker.cus.granted)},
      {"overhead", as_json(figures.overhead)},
      {"streams", seen.streams},
      {"stream_count", seen.stream_count()},
      {"top_kernels", kernels}};
}

}  // namespace

json figure_json(const figure_spec& figure, const figure_value& found) {
  return found.value && figure.unit == figure_unit::count ? json(std::llround(*found.value))
                                                          : as_json(found.value);
}

json interval_json(const std::optional<interval>& range) {
  return range ? json{std::max(range->low, 0.0), range->high} : json();
}

json finding_json(const finding& found, const model::scenario& scenario) {
  const statement said = statement_of(found);
  json object = {{"kind", as_json(found.kind)},
                 {"tenant", scenario.tenants[found.tenant].name},
                 {"share", as_json(found.share)},
                 {"statement", said.text},
                 {"evidence", json::object()},
                 {"advice", advice_text(found.advice)},
                 {"confirmed", nullptr},
                 {"experiment", nullptr},
                 {"untested_reason", found.untested ? json(text_of(*found.untested)) : json()}};
  for (const auto& [name, value] : said.evidence) {
    object["evidence"][name] = value;
  }
  if (found.tested) {
    object["confirmed"] = found.tested->confirmed;
    object["experiment"] = {{"change", found.tested->change},
                            {"ratio", as_json(found.tested->ratio)},
                            {"ratio_ci95", interval_json(found.tested->ratio_ci95)},
                            {"metric", found.tested->by_p99 ? "p99" : "qps"},
                            {"expects_no_change", found.tested->expected_no_change}};
  }
  return object;
}

json tenant_causes_json(const analysis::report& report, std::size_t point, std::size_t tenant) {
  const point_summary& summary = report.points[point];
  const auto& tenants = summary.scenario().tenants;
  const auto& observed = summary.source->observed;
  const blame& lost = report.blames[point][tenant];
  json object = {
      {"observed", nullptr},
      {"unobserved_reason", tenant < observed.size() ? as_json(observed[tenant].problem) : json()},
      {"lost_ms", as_json(lost.lost_ms)},
      {"blame", json::array()},
      {"blame_experiment", nullptr}};
  if (const auto figures = query_figures_of(summary, tenant)) {
    object["observed"] = observed_json(*figures, *summary.worker_of(tenant));
  }
  for (const blame_entry& entry : lost.entries) {
    object["blame"].push_back(
        {{"neighbour", entry.neighbour ? json(tenants[*entry.neighbour].name) : json()},
         {"kind", as_json(entry.kind)},
         {"share", entry.share}});
  }
  if (lost.tested) {
    object["blame_experiment"] = {{"neighbour", tenants[lost.tested->neighbour].name},
                                  {"returned", lost.tested->returned},
                                  {"confirmed", lost.tested->confirmed}};
  }
  return object;
}

json activity_json(const analysis::report& report, std::size_t point) {
  const point_summary& summary = report.points[point];
  const run_header& run = report.source->runs[summary.source->run];
  json devices = json::array();
  for (const device_info& device : run.machine.devices) {
    if (const auto used = summary.activity_on(device)) {
      json& added = devices.emplace_back(json{{"device", device.label()}});
      to_json(added, *used);
      const auto room = room_of(*used, run.probe_of(device));
      added["link_gb_per_s"] = as_json(used->link_gb_per_s());
      added["most_gain"] = room ? json(room->most_gain()) : json();
    }
  }
  return devices;
}

}  // namespace cotenant::analysis
