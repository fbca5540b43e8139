#include "model/scenario.hpp"

#include <fmt/format.h>

#include "model/json.hpp"

namespace cotenant {
namespace {

// A worker lays out every operation of every query in flight beforehand, at about 150 bytes each.
constexpr std::int64_t max_kernels_in_flight = 1 << 20;
constexpr int max_streams_per_worker = 16384;

void require(bool holds, const std::string& otherwise) {
  if (!holds) {
    throw input_error(otherwise);
  }
}

void check_pipeline(const settings& values) {
  require(values.slice_count() <= values.size,
          fmt::format("slices: {} slices (one per stream, unless set) are more than the {} "
                      "elements of size; allowed: 1 to {}",
                      values.slice_count(), values.size, values.size));
  const std::int64_t kernels =
      std::int64_t{values.slice_count()} * values.kernels * values.inflight;
  require(kernels <= max_kernels_in_flight,
          fmt::format(
              "slices x kernels x inflight is {} kernels in flight per worker; allowed: up to {}",
              kernels, max_kernels_in_flight));
  require(values.streams * values.inflight <= max_streams_per_worker,
          fmt::format("streams x inflight is {} streams per worker; allowed: up to {}",
                      values.streams * values.inflight, max_streams_per_worker));
  require(!values.refill || values.memory != memory_kind::resident,
          "refill: with memory resident the inputs never leave the device; allowed with memory "
          "pinned, pageable or mapped");
  require(values.order != issue_order::by_engine || values.memory == memory_kind::pinned ||
              values.memory == memory_kind::pageable,
          fmt::format("order: by-engine needs copies, and memory {} makes none; allowed: "
                      "depth-first, breadth-first",
                      name_of(values.memory)));
  require(values.null_op == null_stream_op::none || values.slice_count() > 1 ||
              !values.creates_streams(),
          "null-stream-op: it goes between slices, and there is only one; allowed with slices 2 or "
          "more");
}

void check_units(const settings& values) {
  require(values.cus.rule == unit_rule::all || values.cu_masks.empty(),
          "cus and cu-mask both choose the compute units; give only one");
  require(!values.masked() || values.mps_percent == 100,
          "mps-percent: under 100 it would widen a CU mask; give either it or cus / cu-mask");
  require(!values.masked() || values.kind != stream_kind::null_stream ||
              values.sharing != sharing_mode::threads,
          "cus / cu-mask: threads share one null stream, which cannot have a mask for each; use "
          "stream-kind custom or sharing processes");
}

}  // namespace

int scenario::worker_count() const {
  int count = 0;
  for (const auto& each : tenants) {
    count += each.values.procs;
  }
  return count;
}

scenario single_tenant(const settings& values) {
  return {.tenants = {{.name = "main", .values = values}}};
}

void check_consistency(const scenario& whole) {
  for (const auto& each : whole.tenants) {
    check_pipeline(each.values);
    check_units(each.values);
  }
}

std::string identity_of(const scenario& whole) {
  json identity = json::array();
  for (const auto& each : whole.tenants) {
    identity.push_back(each.name);
    for (const auto& spec : setting_table()) {
      if (spec.scope != setting_scope::method && spec.applies(each.values)) {
        identity.push_back(spec.get_json(each.values));
      }
    }
  }
  return dump_json(identity);
}

void to_json(json& object, const tenant& value) {
  object = {{"name", value.name}, {"settings", value.values}};
}

void from_json(const json& object, tenant& value) {
  object.at("name").get_to(value.name);
  object.at("settings").get_to(value.values);
}

void to_json(json& array, const scenario& value) { array = value.tenants; }

void from_json(const json& array, scenario& value) {
  array.get_to(value.tenants);
  require(!value.tenants.empty(), "a scenario has no tenant");
}

}  // namespace cotenant
