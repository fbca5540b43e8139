#include "launcher/storage/records.hpp"

#include <cmath>
#include <utility>

#include <fmt/format.h>

#include "analysis/figures/figure_spec.hpp"
#include "analysis/runs/joining/score_units.hpp"
#include "launcher/storage/upgrades.hpp"
#include "model/support/json.hpp"
#include "workloads/catalog.hpp"
#include "workloads/settings_json.hpp"

namespace cotenant::launcher {
namespace {

json typed(json head, const json& body) {
  head.update(body);
  return head;
}

model::point& point_of(results& file, const json& record) {
  const auto index = record.at("point").get<std::size_t>();
  require(index < file.points.size(), "it names a point that the file does not have");
  return file.points[index];
}

void apply_header(results& file, const json& record) {
  require(record.is_object() && record.contains("schema"), "this is not a cotenant results file");
  if (const json& schema = record.at("schema"); schema != results_schema) {
    throw input_error(fmt::format(
        "it has schema {}, written by cotenant {}; this version reads schema {}, so use a newer "
        "one",
        dump_json(schema), dump_json(record.value("version", json{"?"})), results_schema));
  }
  require(record.value("type", "") == "header",
          "this is a printed report; give the .jsonl results file");
  const study_part part =
      file.runs.emplace_back(record.get<run_header>()).part.value_or(study_part{});
  require(part.number >= 1 && part.number <= part.count && part.count <= most_parts,
          "its part is impossible");
  for (const device_info& device : file.runs.front().machine.devices) {
    check_plausible(device);
  }
}

void apply_point(results& file, const json& record) {
  require(record.at("point") == file.points.size(), "a point is out of order");
  model::point planned{.scenario = workloads::read_scenario(record.at("tenants"))};
  upgrade(planned.scenario, record.at("tenants"));
  const std::string role = record.value("role", "main");
  planned.role = enum_named<point_role>(role).value_or(point_role::later);
  if (planned.role == point_role::later) {
    ++file.runs.front().unknown_roles[role];
  }
  read_field(record, "case", planned.case_name);
  read_field(record, "refusal", planned.refusal);
  read_field(record, "repeats", planned.repeats);
  read_field(record, "place_in_study", planned.place_in_study);
  read_field(record, "mirrors", planned.mirrors);
  read_field(record, "planned_s", planned.planned_s);
  require(!planned.mirrors || *planned.mirrors < file.points.size(),
          "it mirrors a point that the file does not have");
  file.points.push_back(std::move(planned));
}

trial read_trial(const model::point& owner, const json& record) {
  auto measured = record.get<trial>();
  if (!measured.error) {
    require(measured.window_s > 0 &&
                std::cmp_equal(measured.workers.size(), owner.scenario.worker_count()),
            "a trial lacks its window or some of its workers");
    auto worker = measured.workers.cbegin();
    for (int index = 0; const auto& each : owner.scenario.tenants) {
      for (int rank = 0; rank < each.settings.procs; ++rank, ++worker) {
        require(worker->tenant == index && worker->plausible() &&
                    worker->delay_s < measured.window_s && std::isfinite(measured.qps_of(*worker)),
                "a worker's figures are impossible");
      }
      ++index;
    }
    const auto is_amount = [](double value) { return std::isfinite(value) && value >= 0; };
    require(is_amount(measured.warmup_s) && is_amount(measured.draining_s) &&
                std::ranges::all_of(measured.courses,
                                    [&](const course_record& each) {
                                      return is_amount(each.settled_s) &&
                                             is_amount(each.holdup_clustering) &&
                                             std::ranges::all_of(each.clustering, is_amount);
                                    }),
            "a trial's times are impossible");
    const auto is_band = [](const error_band& each) {
      return each.low >= 0 && each.low <= 1 && each.high.value_or(1) >= 1;
    };
    require(measured.predicted.size() ==
                    (owner.scenario.common.is_predicted() ? owner.scenario.tenants.size() : 0) &&
                std::ranges::all_of(measured.predicted, is_band, &tenant_prediction::qps) &&
                std::ranges::all_of(measured.predicted, is_band, &tenant_prediction::latency),
            "a prediction's ranges are impossible");
  }
  return measured;
}

void apply_trial(results& file, const json& record) {
  model::point& owner = point_of(file, record);
  trial measured = read_trial(owner, record);
  require(measured.error || !owner.has_measured(measured.repeat), "a trial is there twice");
  if (const auto& search = measured.rate_search) {
    require(search->rate > 0 && search->limit > 0, "a search's rates are impossible");
  }
  upgrade(measured, owner, record);
  analysis::unify_score_units(file, owner.scenario, measured);
  owner.trials.push_back(std::move(measured));
}

void apply_choices(results& file, const json& record) {
  model::scenario& scenario = point_of(file, record).scenario;
  const auto tenant = record.at("tenant").get<std::size_t>();
  require(tenant < scenario.tenants.size(), "it names a tenant that the point does not have");
  setting_changes chosen;
  for (const auto& [name, value] : record.get_ref<const json::object_t&>()) {
    if (workloads::find_setting(name) != nullptr) {
      chosen.emplace_back(name, workloads::scalar_text(value));
    }
  }
  model::settings settings = scenario.settings_of(tenant);
  if (const auto* const chooser = workloads::workload_of(settings).chooser()) {
    chooser->adopt(settings, chosen);
  } else {
    require(!workloads::traits_of(settings).is_known,
            "settings are chosen for a tenant that did not ask for that");
  }
  scenario.assign(tenant, settings);
}

void apply_method(results& file, const json& record) {
  model::scenario& scenario = point_of(file, record).scenario;
  model::settings settings = scenario.settings_of(0);
  for (const setting_spec& spec : workloads::setting_table()) {
    if (spec.may_change_on_resume && record.contains(spec.name)) {
      spec.set(settings, {record.at(spec.name).get<std::string>()});
    }
  }
  scenario.assign(0, settings);
}

void apply_experiment(results& file, const json& record) {
  const auto test = record.get<experiment>();
  require(std::max(test.control, test.treated) < file.points.size() &&
              test.tenant < file.points[test.control].scenario.tenants.size() &&
              file.points[test.treated].scenario.tenant_named(
                  file.points[test.control].scenario.tenants[test.tenant].name),
          "an experiment names a point that the file does not have");
  point_of(file, record).experiments.push_back(test);
}

void apply_observation(results& file, const json& record) {
  model::point& owner = point_of(file, record);
  auto tenants = record.at("tenants").get<std::vector<tenant_observation>>();
  require(tenants.size() == owner.scenario.tenants.size() &&
              std::ranges::all_of(
                  tenants,
                  [&](const tenant_observation& each) { return each.plausible(tenants.size()); }),
          "an observation's figures are impossible");
  owner.observed = std::move(tenants);
}

void apply_comparison(results& file, const json& record) {
  const auto request = record.get<comparison_request>();
  require(std::max(request.baseline, request.candidate) < file.points.size(),
          "it compares a point that the file does not have");
  if (file.points[request.baseline].role == point_role::later ||
      file.points[request.candidate].role == point_role::later) {
    throw unknown_name("it compares a point of an unknown role");
  }
  if (request.metric && analysis::find_figure(*request.metric) == nullptr) {
    throw unknown_name("it compares by an unknown figure");
  }
  file.comparisons.push_back(request);
}

/// The points of the placement become the main ones, and are named by their GPUs.
void apply_placement(results& file, const json& record) {
  const auto decided = record.get<fleet_placement>();
  require(decided.dedicated_counts.size() == decided.kinds.size(),
          "a placement lacks a kind of GPU");
  std::map<std::size_t, unit_set> gpus_of_point;
  for (const placed_gpu& gpu : decided.gpus) {
    for (const std::size_t index : {gpu.point, gpu.measured_point.value_or(gpu.point)}) {
      require(index < file.points.size() && file.points[gpu.point].has_measured(0) &&
                  file.points[index].scenario.tenants.size() == gpu.tenants.size() &&
                  gpu.number >= 1 && gpu.number <= 1'000'000,
              "a placement names a point that the file does not have");
      gpus_of_point[index].insert(gpu.number);
    }
  }
  for (std::size_t index = 0; model::point & each : file.points) {
    const unit_set& gpus = gpus_of_point[index++];
    each.role = gpus.empty() ? point_role::candidate : point_role::main;
    each.case_name =
        fmt::format("GPU {}, {}", unit_set_text(gpus), name_of(each.scenario.common.source));
  }
  file.runs.front().placement = decided;
}

void apply_snapshot(results& file, const json& record) {
  auto seen = record.get<snapshot>();
  require(seen.plausible(), "a snapshot's figures are impossible");
  file.runs.front().snapshots.push_back(std::move(seen));
}

void apply_typed(results& file, const json& record) {
  const auto& type = record.at("type").get_ref<const std::string&>();
  if (type == "trial") {
    apply_trial(file, record);
  } else if (type == "step") {
    model::point& owner = point_of(file, record);
    owner.rate_steps.push_back(read_trial(owner, record));
  } else if (type == "point") {
    apply_point(file, record);
  } else if (type == "repeats") {
    model::point& owner = point_of(file, record);
    record.at("repeats").get_to(owner.repeats);
    record.at("piloted").get_to(owner.piloted);
  } else if (type == "admission") {
    point_of(file, record).refusal.reset();
  } else if (type == "method") {
    apply_method(file, record);
  } else if (type == "rate") {
    point_of(file, record).found_rate = record.at("qps").get<double>();
  } else if (type == "slices") {
    apply_choices(file, record);
  } else if (type == "probe") {
    file.runs.front().probes.push_back(record.get<device_probe>());
  } else if (type == "search") {
    upgrade(file.runs.front().search.emplace(record.get<search_account>()), record);
  } else if (type == "placement") {
    apply_placement(file, record);
  } else if (type == "snapshot") {
    apply_snapshot(file, record);
  } else if (type == "queues") {
    require(record.at("observed") >= 1, "a count of queues is impossible");
    point_of(file, record).queues[record.at("tenant")] = record.at("observed");
  } else if (type == "counters") {
    const auto alone = record.get<profiled_counters>();
    require(alone.qps > 0, "a profile's QPS is impossible");
    point_of(file, record).counters_alone[alone.tenant] = alone;
  } else if (type == "experiment") {
    apply_experiment(file, record);
  } else if (type == "untested") {
    point_of(file, record).untested.push_back(record.get<untested_finding>());
  } else if (type == "observation") {
    apply_observation(file, record);
  } else if (type == "queries") {
    auto& queries = point_of(file, record).recorded_queries;
    record.at("queries").get_to(queries);
    require(queries.size() <= 16 && std::ranges::all_of(queries, &recorded_query::plausible),
            "a recorded query is too long, or its times are impossible");
  } else if (type == "trace") {
    point_of(file, record).timeline = record.get<timeline>();
  } else if (type == "outputs") {
    file.runs.front().outputs.merge(record.at("checksums").get<std::set<std::string>>());
  } else if (type == "comparison") {
    apply_comparison(file, record);
  } else {
    // Types that a later release adds to this schema can be skipped.
    require(type != "header", "a second header: give `report` the files one by one, not joined");
  }
}

}  // namespace

json header_record(const run_header& header) {
  return typed({{"type", "header"}, {"schema", results_schema}}, header);
}

json point_record(std::size_t index, const model::point& planned) {
  return {{"type", "point"},
          {"point", index},
          {"role", as_json(planned.role)},
          {"case", planned.case_name},
          {"repeats", planned.repeats},
          {"refusal", as_json(planned.refusal)},
          {"place_in_study", as_json(planned.place_in_study)},
          {"mirrors", as_json(planned.mirrors)},
          {"planned_s", as_json(planned.planned_s)},
          {"tenants", workloads::scenario_json(planned.scenario)}};
}

json comparison_record(const comparison_request& request) {
  return typed({{"type", "comparison"}}, request);
}

json repeats_record(std::size_t point, int repeats, bool piloted) {
  return {{"type", "repeats"}, {"point", point}, {"repeats", repeats}, {"piloted", piloted}};
}

json admission_record(std::size_t point) { return {{"type", "admission"}, {"point", point}}; }

json trial_record(std::size_t point, const trial& measured) {
  return typed({{"type", "trial"}, {"point", point}}, measured);
}

json step_record(std::size_t point, const trial& measured) {
  return typed({{"type", "step"}, {"point", point}}, measured);
}

std::optional<json> method_record(std::size_t point, const model::scenario& from,
                                  const model::scenario& to) {
  const model::settings before = from.settings_of(0);
  const model::settings after = to.settings_of(0);
  const json heading = {{"type", "method"}, {"point", point}};
  json record = heading;
  for (const setting_spec& spec : workloads::setting_table()) {
    if (spec.may_change_on_resume && spec.display(before) != spec.display(after)) {
      record[spec.name] = spec.display(after);
    }
  }
  if (record == heading) {
    return std::nullopt;
  }
  return record;
}

json rate_record(std::size_t point, double qps) {
  return {{"type", "rate"}, {"point", point}, {"qps", qps}};
}

json choices_record(std::size_t point, std::size_t tenant, const setting_changes& chosen) {
  json record = {{"type", "slices"}, {"point", point}, {"tenant", tenant}};
  model::settings settings = workloads::default_settings();
  for (const auto& [name, value] : chosen) {
    const setting_spec& spec = workloads::setting_named(name);
    spec.set(settings, {value});
    record[name] = workloads::value_json(spec, settings);
  }
  return record;
}

json probe_record(const device_probe& measured) { return typed({{"type", "probe"}}, measured); }

json queues_record(std::size_t point, std::size_t tenant, int observed) {
  return {{"type", "queues"}, {"point", point}, {"tenant", tenant}, {"observed", observed}};
}

json counters_record(std::size_t point, const profiled_counters& alone) {
  return typed({{"type", "counters"}, {"point", point}}, alone);
}

json experiment_record(std::size_t point, const experiment& test) {
  return typed({{"type", "experiment"}, {"point", point}}, test);
}

json untested_record(std::size_t point, const untested_finding& finding) {
  return typed({{"type", "untested"}, {"point", point}}, finding);
}

json observation_record(std::size_t point, const std::vector<tenant_observation>& tenants) {
  return {{"type", "observation"}, {"point", point}, {"tenants", tenants}};
}

json queries_record(std::size_t point, const std::vector<recorded_query>& queries) {
  return {{"type", "queries"}, {"point", point}, {"queries", queries}};
}

json search_record(const search_account& account) { return typed({{"type", "search"}}, account); }

json placement_record(const fleet_placement& decided) {
  return typed({{"type", "placement"}}, decided);
}

json snapshot_record(const snapshot& seen) { return typed({{"type", "snapshot"}}, seen); }

json outputs_record(const std::vector<std::string>& checksums) {
  return {{"type", "outputs"}, {"checksums", checksums}};
}

json timeline_record(std::size_t point, const timeline& recorded) {
  return typed({{"type", "trace"}, {"point", point}}, recorded);
}

void apply_record(results& file, const json& record) {
  try {
    if (file.runs.empty()) {
      apply_header(file, record);
    } else {
      apply_typed(file, record);
    }
  } catch (const unknown_name&) {
    // Points and trials never throw this, so only a record of secondary importance is skipped.
    file.runs.front().left_out.insert(record.at("type").get<std::string>());
  } catch (const json::exception& error) {
    throw input_error(fmt::format("a record is damaged ({})", error.what()));
  }
}

}  // namespace cotenant::launcher
