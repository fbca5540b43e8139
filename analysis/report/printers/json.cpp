#include "model/support/json.hpp"

#include <algorithm>
#include <iterator>
#include <ostream>
#include <utility>

#include "analysis/causes/cautions.hpp"
#include "analysis/causes/rules/rules.hpp"
#include "analysis/lists.hpp"
#include "analysis/report/decision/decision.hpp"
#include "analysis/report/printers/causes_json.hpp"
#include "analysis/report/printers/placement_json.hpp"
#include "analysis/report/printers/printers.hpp"
#include "analysis/report/wording/wording.hpp"
#include "analysis/statistics/occupancy.hpp"
#include "workloads/catalog.hpp"
#include "workloads/scenarios.hpp"
#include "workloads/settings_json.hpp"
#include "workloads/settings_reader.hpp"

namespace cotenant::analysis {
namespace {

json latency_json(const latency_histogram& latency) {
  const auto at = [&](double share) { return as_json(latency.quantile_ms(share)); };
  return {{"min", at(0)},
          {"p50", at(0.5)},
          {"p90", at(0.9)},
          {"p99", at(0.99)},
          {"p999", at(0.999)},
          {"max", at(1)},
          {"mean", as_json(latency.mean_ms())},
          {"samples", latency.count()}};
}

json stalls_json(const std::optional<stall_summary>& stalls) {
  return stalls ? json{{"count", stalls->count},
                       {"share", stalls->share},
                       {"longest_ms", stalls->longest_ms}}
                : json();
}

/// The declared figures, and what else is known of their subject.
json figures_json(const figure_subject& of) {
  json object;
  for (const figure_spec& figure : figure_table()) {
    const bool is_elsewhere = figure.json_path.find('.') != std::string_view::npos;
    if ((figure.is_of_tenants_only && of.run == nullptr) ||
        (is_elsewhere && figure.interval.empty())) {
      continue;
    }
    const figure_value found = figure.read(of);
    if (!is_elsewhere) {
      object[std::string{figure.json_path.empty() ? figure.key : figure.json_path}] =
          figure_json(figure, found);
    }
    if (!figure.interval.empty()) {
      object[std::string{figure.interval} + "_ci95"] = interval_json(found.ci95);
    }
  }
  const tenant_summary& stats = of.summary();
  const auto& tokens = stats.tokens;
  object.update(
      {{"latency_ms", latency_json(stats.latency)},
       {"first_token_ms", tokens ? latency_json(tokens->first_token) : json()},
       {"token_gap_ms", tokens ? latency_json(tokens->gaps) : json()},
       {"tokens", tokens ? json{{"answers", tokens->answers},
                                {"prompt", tokens->prompt_tokens},
                                {"answer", tokens->answer_tokens}}
                         : json()},
       {"predicted", of.point.is_predicted()},
       {"qps_range",
        interval_json(stats.predicted && stats.qps ? stats.qps->ci95() : std::nullopt)},
       {"p99_range", interval_json(stats.predicted ? stats.p99_ci95 : std::nullopt)},
       {"overloaded", stats.overloaded()},
       {"unfinished", stats.unfinished},
       {"late_starts", stats.late_starts},
       {"starved", stats.starved},
       {"stalls", stalls_json(stats.stalls)},
       {"error_details", as_json(stats.errors)},
       {"generator", as_json(stats.generator)},
       {"slo_met", as_json(stats.target_met)},
       {"slo_shown", stats.targets.empty() ? json() : json(stats.target_met == true)},
       {"slo_verdict", stats.targets.empty() ? json() : json(verdict_name(stats.target_met))},
       {"keeps_up", as_json(stats.keeps_up)},
       {"targets", json::object()},
       {"devices", json::array()}});
  for (const auto& [name, verdict] : stats.targets) {
    object["targets"][name] = {{"met", as_json(verdict.met)},
                               {"shown", verdict.met == true},
                               {"verdict", verdict_name(verdict.met)}};
  }
  for (const auto& [name, qps] : stats.qps_by_device) {
    object["devices"].push_back(
        {{"device", name}, {"qps", qps.mean}, {"qps_ci95", interval_json(qps.ci95())}});
  }
  return object;
}

json trial_json(const trial& each) {
  json object = each;
  const bool has_queries =
      !each.error && std::ranges::all_of(each.workers, &worker_result::has_progress);
  object["queries"] = has_queries ? json(each.queries()) : json();
  object["qps"] = has_queries ? json(each.qps()) : json();
  for (std::size_t index = 0; index < each.workers.size(); ++index) {
    json& worker = object["workers"][index];
    worker.erase("latency");
    worker["qps"] =
        each.workers[index].has_progress ? json(each.qps_of(each.workers[index])) : json();
    if (const auto& tokens = each.workers[index].tokens) {
      worker["tokens"].update({{"first_token", latency_json(tokens->first_token)},
                               {"gaps", latency_json(tokens->gaps)}});
    }
    worker["latency_ms"] = latency_json(each.workers[index].latency);
  }
  return object;
}

/// The settings of a scenario. Those in which its tenants differ are null.
json common_settings(const model::scenario& scenario) {
  const auto tenants = scenario.all_settings();
  json common;
  for (const auto table = workloads::settings_in(tenants); const setting_spec& spec : *table) {
    const auto value_of = [&](const model::settings& each) {
      return spec.applies(each) ? workloads::value_json(spec, each) : json();
    };
    const json first = value_of(tenants.front());
    const bool is_common =
        std::all_of(tenants.begin() + 1, tenants.end(),
                    [&](const model::settings& each) { return value_of(each) == first; });
    common[spec.name] = is_common ? first : json();
  }
  return common;
}

json timeline_json(const point& source, const std::optional<occupancy>& occupied) {
  if (!source.timeline || !occupied) {
    return nullptr;
  }
  const occupancy& used = *occupied;
  const bool exact = source.timeline->exact;
  return {{"exact", exact},
          {"engines_busy", exact ? json(used.engines_busy) : json()},
          {"measured_us", as_json(used.measured_us)},
          {"ideal_us", exact ? as_json(used.ideal_us) : json()}};
}

json point_json(const analysis::report& report, std::size_t index) {
  const point_summary& summary = report.points[index];
  const point& source = *summary.source;
  json object = {{"settings", common_settings(source.scenario)},
                 {"case", source.case_name.empty() ? json() : json(source.case_name)},
                 {"run", source.run},
                 {"status", as_json(summary.status)},
                 {"reason", as_json(summary.reason)}};
  object.update(figures_json({summary}));
  const interference& effects = report.interferences[index];
  if (summary.tenants.size() > 1) {
    object["fairness"] = as_json(effects.fairness);
  }
  object["weighted_speedup"] = as_json(effects.weighted_speedup);
  if (const auto seeker = source.scenario.tenant_seeking_rate()) {
    object["max_rate"] = as_json(summary.tenants[*seeker].max_rate);
    object["max_rate_ci95"] = interval_json(summary.tenants[*seeker].max_rate_ci95);
  }
  object["starved"] = std::ranges::any_of(summary.tenants, &tenant_summary::starved);
  const scaling_step& step = report.scaling[index].overall;
  object.update({{"speedup", as_json(step.speedup)},
                 {"speedup_ci95", interval_json(step.speedup_ci95)},
                 {"efficiency", as_json(step.efficiency)}});
  object["overloaded"] = std::ranges::any_of(summary.tenants, &tenant_summary::overloaded);
  if (std::ranges::any_of(source.scenario.tenants, &tenant_settings::has_target,
                          &tenant::settings)) {
    object["slo_verdict"] = summary.measured() ? json(verdict_name(summary.targets_met())) : json();
  }
  for (std::size_t number = 0; const tenant& each : source.scenario.tenants) {
    const model::settings settings = source.scenario.settings_of(number);
    json& added = object["tenants"].emplace_back(
        json{{"name", each.name}, {"settings", workloads::settings_json(settings)}});
    added["hw_queues"] = {{"asked", as_json(each.settings.hw_queues)},
                          {"observed", as_json(source.queues_of(number))}};
    if (const auto pattern = workloads::query_of(settings).pattern) {
      added["slices"] = {
          {"count", workloads::pilots_to_choose(settings) ? json() : json(pattern->slices)},
          {"taper", pattern->taper}};
      added["host_share"] =
          workloads::pilots_to_choose(settings) ? json() : json(pattern->host_percent / 100.0);
    }
    added.update(figures_json(report.subject(index, number)));
    added.update(tenant_causes_json(report, index, number));
    added["slowest_rank"] =
        as_json(summary.tenants[number].ranks.value_or(rank_figures{}).slowest_rank);
    added["inputs"] = workloads::inputs_json(settings.inputs);
    const tenant_slowdown& slowdown = effects.tenants[number++];
    added.update(
        {{"alone", slowdown.baseline != nullptr ? figures_json({*slowdown.baseline}) : json()},
         {"alone_reason",
          slowdown.baseline != nullptr ? as_json(slowdown.baseline->reason) : json()}});
  }
  object["device_activity"] = activity_json(report, index);
  object["warnings"] = caution_sentences(report.cautions[index], source.scenario);
  object["findings"] = mapped(report.findings[index], [&](const finding& each) {
    return finding_json(each, source.scenario);
  });
  object["timeline"] = timeline_json(source, report.occupancies[index]);
  object["trials"] = json::array();

  for (const trial& each : source.trials) {
    json& added = object["trials"].emplace_back(trial_json(each));
    if (!summary.adds_up) {
      added["qps"] = added["queries"] = nullptr;
    }
  }
  return object;
}

json search_json(const std::optional<search_account>& account) {
  json object = as_json(account);
  if (account) {
    object.erase("skipped_steps");
    object["skipped"] =
        mapped(account->skipped_steps, [](const skipped_step& each) { return text_of(each); });
  }
  return object;
}

json tuning_json(const analysis::report& report, const tuning_outcome& outcome) {
  const std::size_t run = report.points[outcome.recommended].source->run;
  json candidates = json::array();
  for (const std::size_t index : search_points_of(*report.source, report.points, run).ranked) {
    const point_summary& summary = report.points[index];
    json& added = candidates.emplace_back(json{{"settings", common_settings(summary.scenario())},
                                               {"status", as_json(summary.status)},
                                               {"reason", as_json(summary.reason)},
                                               {"trials", summary.trials.size()}});
    added.update(figures_json({summary}));
    for (std::size_t tenant = 0; tenant < summary.tenants.size(); ++tenant) {
      const model::scenario& scenario = summary.scenario();
      added["tenants"]
          .emplace_back(json{{"name", scenario.tenants[tenant].name},
                             {"settings", workloads::settings_json(scenario.settings_of(tenant))}})
          .update(figures_json({summary, tenant}));
    }
  }
  const auto deployment = mapped(outcome.deployment, [](const tenant_deployment& each) {
    return json{{"name", each.name},
                {"replicas", each.replicas},
                {"environment", each.variables},
                {"unit_prefixes", each.unit_prefixes},
                {"replica_bytes", as_json(each.replica_bytes)},
                {"replicas_in_memory", as_json(each.replicas_in_memory)}};
  });
  return {{"recommended", report.number_of(outcome.recommended)},
          {"slo_met", as_json(outcome.target_met)},
          {"command", outcome.command},
          {"environment",
           outcome.deployment.size() == 1 ? json(outcome.deployment.front().variables) : json()},
          {"goal", as_json(outcome.goal)},
          {"deployment", deployment},
          {"search", search_json(report.source->runs[run].search)},
          {"candidates", candidates}};
}

json division_json(const analysis::report& report, const divided_study& study) {
  json odd_ranks = json::array();
  for (const odd_rank& rank : study.odd_ranks) {
    json figures = json::array();
    for (const odd_figure& each : rank.figures) {
      figures.push_back({{"point", report.number_of(each.point)},
                         {"tenant", report.points[each.point].scenario().tenants[each.tenant].name},
                         {"metric", each.by_p99 ? "p99" : "qps"},
                         {"ratio", each.ratio},
                         {"ratio_ci95", interval_json(each.ratio_ci95)}});
    }
    odd_ranks.push_back({{"run", rank.run},
                         {"hostname", report.source->runs[rank.run].machine.hostname},
                         {"figures", figures},
                         {"differences", rank.differences}});
  }
  return {{"count", study.division.count},
          {"whole_study", study.division.whole_study},
          {"runs", study.runs},
          {"missing", study.missing},
          {"unfinished", study.unfinished},
          {"failed", study.failed},
          {"odd_ranks", odd_ranks}};
}

json comparison_json(const analysis::report& report, const comparison& each) {
  return {{"baseline", report.number_of(each.request.baseline)},
          {"candidate", report.number_of(each.request.candidate)},
          {"by", each.request.by},
          {"tenant", report.points[each.request.candidate].scenario().tenants[each.tenant].name},
          {"metric", each.metric->name()},
          {"ratio", as_json(each.ratio)},
          {"ratio_ci95", interval_json(each.ratio_ci95)},
          {"margin", each.request.margin},
          {"verdict", each.outcome_name()},
          {"paired", each.paired},
          {"lower_bound", each.lower_bound},
          {"repeats_needed", as_json(each.repeats_needed)},
          {"also_changed", mapped(each.also_changed, &side_effect::name)},
          {"also_changed_details", mapped(each.also_changed, [](const side_effect& effect) {
             return text_of(effect.detail);
           })}};
}

json gate_json(const analysis::report& report, const gate_outcome& gate) {
  return {{"verdict", gate_verdict(report)},
          {"passed", as_json(gate.passed())},
          {"tolerated_loss", gate.tolerated_loss},
          {"misses", mapped(gate.misses, [&](const gate_miss& each) {
             return json{{"proven", each.is_proven}, {"text", miss_text(report, each)}};
           })}};
}

json decision_json(const analysis::report& report) {
  const decision made = decision_of(report);
  return {{"result", made.result},    {"do", made.action}, {"gain", made.gain},
          {"cost", made.cost},        {"why", made.why},   {"how_sure", made.certainty},
          {"next", made.next.command}};
}

/// The file and the name of each.
std::set<std::pair<std::string, std::string>> unused_inputs(const model::results& results) {
  std::set<std::pair<std::string, std::string>> all;
  for (const point& each : results.points) {
    for (const tenant& one : each.scenario.tenants) {
      for (const auto& [setting, names] : one.settings.inputs.unused) {
        for (const std::string file = file_of(setting, one.settings);
             const std::string& name : names) {
          all.emplace(file, name);
        }
      }
    }
  }
  return all;
}

/// Writes `"name": [...]` with one element a line.
template <class Items, class Convert>
void write_array(std::ostream& out, std::string_view name, const Items& items, Convert convert) {
  out << ",\n  \"" << name << "\": [";
  for (std::string_view separator = "\n    "; const auto& item : items) {
    out << std::exchange(separator, ",\n    ") << dump_json(convert(item));
  }
  out << (items.empty() ? "]" : "\n  ]");
}

}  // namespace

void write_json(std::ostream& out, const analysis::report& report,
                std::span<const analysis::report> studies, const std::string& title) {
  const run_header& first = report.source->runs.front();
  out << '{' << (report.gate ? "\"gate\": " + dump_json(gate_json(report, *report.gate)) + ',' : "")
      << "\n  \"schema\": " << results_schema
      << ",\n  \"title\": " << dump_json(title.empty() ? first.title : title)
      << ",\n  \"machine\": " << dump_json(first.machine);
  const dimension* const axis = main_axis(report.design);
  out << ",\n  \"speedup_axis\": "
      << dump_json(axis != nullptr && axis->resource() != resource_kind::none ? json(axis->name)
                                                                              : json());
  studies = studies.empty() ? std::span{&report, 1} : studies;
  write_array(out, "decisions", studies, decision_json);
  std::vector<std::string> conclusions;
  for (const analysis::report& each : studies) {
    std::ranges::move(conclusions_of(each), std::back_inserter(conclusions));
  }
  write_array(out, "conclusions", conclusions, [](const std::string& each) { return json(each); });
  const auto won =
      filtered(report.contests, [](const target_contest& each) { return each.meeting > 0; });
  write_array(out, "best_points", won,
              [&](const target_contest& each) { return json(report.number_of(each.best)); });
  write_array(out, "runs", report.source->runs, [&](const run_header& run) {
    json object = run;
    object["probes"] = run.probes;
    if (const auto notes = later_release_notes(run); !notes.empty()) {
      object["left_out"] = notes;
    }
    return object;
  });
  write_array(out, "unused_inputs", unused_inputs(*report.source),
              [](const auto& each) { return json{{"file", each.first}, {"name", each.second}}; });
  write_array(out, "points", report.design.points,
              [&](std::size_t index) { return point_json(report, index); });
  write_array(out, "comparisons", report.comparisons,
              [&](const comparison& each) { return comparison_json(report, each); });
  write_array(out, "tunings", report.tunings,
              [&](const tuning_outcome& each) { return tuning_json(report, each); });
  write_array(out, "parts", report.divisions,
              [&](const divided_study& each) { return division_json(report, each); });
  out << ",\n  \"placement\": " << dump_json(placement_json(report)) << "\n}\n";
}

}  // namespace cotenant::analysis
