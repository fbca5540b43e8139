#include "model/scenario/scenario.hpp"

#include <fmt/format.h>

#include "model/support/json.hpp"
#include "model/support/text.hpp"

namespace cotenant::inline model {
namespace {

// A worker lays out every operation of every query in flight beforehand, at about 150 bytes each.
constexpr std::int64_t max_kernels_in_flight = 1 << 20;
constexpr int max_streams_per_worker = 16384;

void require(bool holds, const std::string& otherwise) {
  if (!holds) {
    throw input_error(otherwise);
  }
}

void check_pipeline(const model::settings& settings) {
  require(settings.slices_itself() || settings.slice_count() <= settings.size,
          fmt::format("slices: {} slices (one per stream, unless set) are more than the {} "
                      "elements of size; allowed: 1 to {}",
                      settings.slice_count(), settings.size, settings.size));
  const std::int64_t kernels =
      std::int64_t{settings.slice_count()} * settings.kernels * settings.inflight;
  require(kernels <= max_kernels_in_flight,
          fmt::format(
              "slices x kernels x inflight is {} kernels in flight per worker; allowed: up to {}",
              kernels, max_kernels_in_flight));
  require(settings.streams * settings.inflight <= max_streams_per_worker,
          fmt::format("streams x inflight is {} streams per worker; allowed: up to {}",
                      settings.streams * settings.inflight, max_streams_per_worker));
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
              (settings.slices_itself() ? most_slices(settings) : settings.slice_count()) > 1,
          "null-stream-op: it goes between slices, and there is only one; allowed with slices 2 or "
          "more");
}

void check_submission(const model::settings& settings) {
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
    needs(settings.workload == workload_kind::add && settings.kernels == 1,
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

void check_units(const model::settings& settings) {
  require(settings.cus.rule == unit_rule::all || settings.cu_masks.empty(),
          "cus and cu-mask both choose the compute units; give only one");
  require(!settings.masked() || settings.mps_percent == 100,
          "mps-percent: under 100 it would widen a CU mask; give either it or cus / cu-mask");
  require(!settings.masked() || settings.kind != stream_kind::null_stream ||
              settings.sharing != sharing_mode::threads,
          "cus / cu-mask: threads share one null stream, which cannot have a mask for each; use "
          "stream-kind custom or sharing processes");
}

void check_matrices(const model::settings& settings) {
  const std::int64_t area = std::int64_t{settings.matrix} * settings.matrix;
  require(
      settings.size % area == 0,
      fmt::format(
          "size: {} elements are not a whole number of {} x {} matrices; allowed: a multiple of {}",
          settings.size, settings.matrix, settings.matrix, count_text(area)));
  require(settings.slices_itself() || settings.slice_count() <= settings.size / area,
          fmt::format("slices: {} slices are more than the matrices in size; allowed: 1 to {}",
                      settings.slice_count(), settings.size / area));
}

void check_program(const model::settings& settings) {
  require(settings.sharing != sharing_mode::threads,
          "sharing: a program of your own cannot be made a thread; allowed: processes, mps, "
          "mps-existing");
  for (const auto& param : variables_of(settings.params)) {
    const std::string placeholder = '{' + param.first + '}';
    require(std::ranges::any_of(settings.command,
                                [&](const std::string& each) {
                                  return each.find(placeholder) != std::string::npos;
                                }),
            fmt::format("param: the command has no {} to fill", placeholder));
  }
}

void check_company(const model::scenario& scenario) {
  constexpr int most_workers = 4096;
  require(scenario.worker_count() <= most_workers,
          fmt::format("procs: the tenants have {} workers in all; allowed: up to {}",
                      scenario.worker_count(), most_workers));
  require(
      std::ranges::count(scenario.tenants, rate_rule::most,
                         [](const model::tenant& each) { return each.settings.rate.rule; }) <= 1,
      "rate: max is allowed for one tenant at a time");
  const auto any_tenant = [&](auto holds) {
    return std::ranges::any_of(scenario.tenants, holds, &tenant::settings);
  };
  require(
      scenario.common().sharing != sharing_mode::threads ||
          !any_tenant(
              [](const model::settings& each) { return each.submit != submit_mode::streams; }) ||
          !any_tenant([](const model::settings& each) {
            return each.submit == submit_mode::streams &&
                   (each.kind == stream_kind::null_stream || each.null_op != null_stream_op::none);
          }),
      "submit: one thread's work on the null stream would break another's capture, or wait for its "
      "resident kernel; allowed with sharing processes or mps");
  for (const char* name : {"backend", "hw-queues", "env", "wait"}) {
    const auto as_the_first = [&](const model::tenant& each) {
      return setting_named(name).get(each.settings) == setting_named(name).get(scenario.common());
    };
    require(scenario.common().sharing != sharing_mode::threads ||
                std::ranges::all_of(scenario.tenants, as_the_first),
            fmt::format("{}: threads share one process, so tenants cannot differ in it; allowed "
                        "with sharing processes",
                        name));
  }
}

}  // namespace

std::optional<std::size_t> scenario::tenant_seeking_rate() const {
  const auto found = std::ranges::find(
      tenants, rate_rule::most, [](const model::tenant& each) { return each.settings.rate.rule; });
  return found == tenants.end() ? std::nullopt
                                : std::optional{static_cast<std::size_t>(found - tenants.begin())};
}

bool scenario::has_program() const {
  return std::ranges::any_of(tenants,
                             [](const model::tenant& each) { return each.settings.own_program(); });
}

bool scenario::tenants_alike() const {
  const auto work = [](const model::settings& each) {
    return std::tuple{each.command, each.params,    each.workload, each.matrix,  each.size,
                      each.kernels, each.intensity, each.memory,   each.backend, each.paced()};
  };
  return std::ranges::all_of(
      tenants, [&](const model::tenant& each) { return work(each.settings) == work(common()); });
}

model::scenario alone_of(const model::scenario& scenario, std::size_t tenant) {
  model::scenario alone{.tenants = {scenario.tenants.at(tenant)}};
  model::settings& settings = alone.tenants.front().settings;
  settings.cus = {};
  settings.cu_masks.clear();
  settings.mps_percent = default_settings().mps_percent;
  settings.mps_priority = default_settings().mps_priority;
  if (settings.under_mps() && settings.backend != backend_kind::cuda) {
    settings.sharing = sharing_mode::processes;
  }
  return alone;
}

int scenario::worker_count() const {
  int count = 0;
  for (const auto& each : tenants) {
    count += each.settings.procs;
  }
  return count;
}

model::scenario single_tenant(const model::settings& settings) {
  return {.tenants = {{.name = std::string{only_tenant}, .settings = settings}}};
}

int most_slices(const model::settings& settings) {
  const std::int64_t grain = settings.workload == workload_kind::matmul
                                 ? std::int64_t{settings.matrix} * settings.matrix
                                 : 1;
  return static_cast<int>(std::min(settings.size / grain,
                                   max_kernels_in_flight / settings.kernels / settings.inflight));
}

void check_consistency(const model::scenario& scenario) {
  check_company(scenario);
  for (const auto& each : scenario.tenants) {
    const model::settings& settings = each.settings;
    if (settings.own_program()) {
      check_program(settings);
    } else {
      check_pipeline(settings);
      check_submission(settings);
    }
    if (settings.workload == workload_kind::matmul) {
      check_matrices(settings);
    }
    require(settings.rate.rule != rate_rule::most || settings.slo_p99,
            "rate: max seeks the highest rate that meets a target; give one, as in --slo-p99 2ms");
    check_units(each.settings);
  }
}

std::string identity_of(const model::scenario& scenario) {
  json identity = json::array();
  for (const auto& each : scenario.tenants) {
    identity.push_back(each.name);
    for (const auto& spec : setting_table()) {
      if (spec.scope != setting_scope::method && spec.applies(each.settings)) {
        identity.push_back(spec.get_json(each.settings));
      }
    }
  }
  return dump_json(identity);
}

void to_json(json& object, const model::tenant& value) {
  object = {{"name", value.name}, {"settings", value.settings}};
}

void from_json(const json& object, model::tenant& value) {
  object.at("name").get_to(value.name);
  object.at("settings").get_to(value.settings);
}

void to_json(json& array, const model::scenario& value) { array = value.tenants; }

void from_json(const json& array, model::scenario& value) {
  array.get_to(value.tenants);
  require(!value.tenants.empty(), "a scenario has no tenant");
}

}  // namespace cotenant::inline model
