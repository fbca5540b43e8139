#include "model/scenario/scenario.hpp"

#include <fmt/format.h>

#include "model/support/json.hpp"
#include "model/support/text.hpp"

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
  require(values.slices_itself() || values.slice_count() <= values.size,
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
  // The stride of a copy has to be under 2 GiB.
  constexpr std::int64_t most_joined_elements = 511 << 20;
  require(values.uploads == upload_mode::separate || !values.makes_copies() ||
              values.size <= most_joined_elements,
          "uploads: one copy cannot span vectors this long; allowed with size up to 511Mi");
  require(!values.refill || values.memory != memory_kind::resident,
          "refill: with memory resident the inputs never leave the device; allowed with memory "
          "pinned, pageable or mapped");
  require(values.order != issue_order::by_engine || values.makes_copies(),
          fmt::format("order: by-engine needs copies, and memory {} makes none; allowed: "
                      "depth-first, breadth-first",
                      name_of(values.memory)));
  require(values.null_op == null_stream_op::none || !values.creates_streams() ||
              (values.slices_itself() ? most_slices(values) : values.slice_count()) > 1,
          "null-stream-op: it goes between slices, and there is only one; allowed with slices 2 or "
          "more");
}

void check_submission(const settings& values) {
  const auto needs = [&](bool holds, std::string_view what) {
    require(holds, fmt::format("submit: {} {}", name_of(values.submit), what));
  };
  if (values.submit == submit_mode::streams) {
    return;
  }
  needs(values.null_op == null_stream_op::none,
        "leaves no room for an operation on the null stream; allowed with null-stream-op none");
  if (values.submit == submit_mode::ring) {
    needs(values.memory == memory_kind::mapped,
          "feeds a kernel that works in host memory; allowed with memory mapped");
    needs(values.workload == workload_kind::add && values.kernels == 1,
          "has one resident kernel, which adds; allowed with workload add and kernels 1");
    needs(values.creates_streams(),
          "keeps its stream busy, so it needs one of its own; allowed with stream-kind custom, "
          "non-blocking or priority");
    return;
  }
  needs(values.kind != stream_kind::null_stream,
        "cannot capture the null stream; allowed with any stream-kind but default");
  needs(values.memory != memory_kind::pageable,
        "cannot capture copies of pageable memory; allowed with memory pinned, mapped or resident");
  needs(values.streams_in_use() == 1 || (values.kind != stream_kind::priority && !values.masked()),
        "runs its branches on streams of the runtime's choice, without their priorities or masks; "
        "allowed with streams 1 and an order other than by-engine");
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

void check_matrices(const settings& values) {
  const std::int64_t area = std::int64_t{values.matrix} * values.matrix;
  require(
      values.size % area == 0,
      fmt::format(
          "size: {} elements are not a whole number of {} x {} matrices; allowed: a multiple of {}",
          values.size, values.matrix, values.matrix, count_text(area)));
  require(values.slices_itself() || values.slice_count() <= values.size / area,
          fmt::format("slices: {} slices are more than the matrices in size; allowed: 1 to {}",
                      values.slice_count(), values.size / area));
}

void check_program(const settings& values) {
  require(values.sharing != sharing_mode::threads,
          "sharing: a program of your own cannot be made a thread; allowed: processes, mps, "
          "mps-existing");
  for (const auto& param : variables_of(values.params)) {
    const std::string placeholder = '{' + param.first + '}';
    require(std::ranges::any_of(values.command,
                                [&](const std::string& each) {
                                  return each.find(placeholder) != std::string::npos;
                                }),
            fmt::format("param: the command has no {} to fill", placeholder));
  }
}

void check_company(const scenario& whole) {
  constexpr int most_workers = 4096;
  require(whole.worker_count() <= most_workers,
          fmt::format("procs: the tenants have {} workers in all; allowed: up to {}",
                      whole.worker_count(), most_workers));
  require(std::ranges::count(whole.tenants, rate_rule::most,
                             [](const tenant& each) { return each.values.rate.rule; }) <= 1,
          "rate: max is allowed for one tenant at a time");
  const auto any_tenant = [&](auto holds) {
    return std::ranges::any_of(whole.tenants, holds, &tenant::values);
  };
  require(
      whole.common().sharing != sharing_mode::threads ||
          !any_tenant([](const settings& each) { return each.submit != submit_mode::streams; }) ||
          !any_tenant([](const settings& each) {
            return each.submit == submit_mode::streams &&
                   (each.kind == stream_kind::null_stream || each.null_op != null_stream_op::none);
          }),
      "submit: one thread's work on the null stream would break another's capture, or wait for its "
      "resident kernel; allowed with sharing processes or mps");
  for (const char* name : {"backend", "hw-queues", "env", "wait"}) {
    const auto as_the_first = [&](const tenant& each) {
      return setting_named(name).get(each.values) == setting_named(name).get(whole.common());
    };
    require(whole.common().sharing != sharing_mode::threads ||
                std::ranges::all_of(whole.tenants, as_the_first),
            fmt::format("{}: threads share one process, so tenants cannot differ in it; allowed "
                        "with sharing processes",
                        name));
  }
}

}  // namespace

std::optional<std::size_t> scenario::tenant_seeking_rate() const {
  const auto found = std::ranges::find(tenants, rate_rule::most,
                                       [](const tenant& each) { return each.values.rate.rule; });
  return found == tenants.end() ? std::nullopt
                                : std::optional{static_cast<std::size_t>(found - tenants.begin())};
}

bool scenario::has_program() const {
  return std::ranges::any_of(tenants, [](const tenant& each) { return each.values.own_program(); });
}

bool scenario::tenants_alike() const {
  const auto work = [](const settings& each) {
    return std::tuple{each.command, each.params,    each.workload, each.matrix,  each.size,
                      each.kernels, each.intensity, each.memory,   each.backend, each.paced()};
  };
  return std::ranges::all_of(
      tenants, [&](const tenant& each) { return work(each.values) == work(common()); });
}

scenario alone_of(const scenario& whole, std::size_t tenant) {
  scenario alone{.tenants = {whole.tenants.at(tenant)}};
  settings& values = alone.tenants.front().values;
  values.cus = {};
  values.cu_masks.clear();
  values.mps_percent = default_settings().mps_percent;
  values.mps_priority = default_settings().mps_priority;
  if (values.under_mps() && values.backend != backend_kind::cuda) {
    values.sharing = sharing_mode::processes;
  }
  return alone;
}

int scenario::worker_count() const {
  int count = 0;
  for (const auto& each : tenants) {
    count += each.values.procs;
  }
  return count;
}

scenario single_tenant(const settings& values) {
  return {.tenants = {{.name = std::string{only_tenant}, .values = values}}};
}

int most_slices(const settings& values) {
  const std::int64_t grain =
      values.workload == workload_kind::matmul ? std::int64_t{values.matrix} * values.matrix : 1;
  return static_cast<int>(
      std::min(values.size / grain, max_kernels_in_flight / values.kernels / values.inflight));
}

void check_consistency(const scenario& whole) {
  check_company(whole);
  for (const auto& each : whole.tenants) {
    const settings& values = each.values;
    if (values.own_program()) {
      check_program(values);
    } else {
      check_pipeline(values);
      check_submission(values);
    }
    if (values.workload == workload_kind::matmul) {
      check_matrices(values);
    }
    require(values.rate.rule != rate_rule::most || values.slo_p99,
            "rate: max seeks the highest rate that meets a target; give one, as in --slo-p99 2ms");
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
