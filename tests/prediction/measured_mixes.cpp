#include "tests/prediction/measured_mixes.hpp"

#include <algorithm>
#include <fstream>
#include <set>

#include <fmt/format.h>

#include "analysis/lists.hpp"
#include "analysis/statistics/number_text.hpp"
#include "launcher/commands/cli/command_line.hpp"
#include "launcher/commands/common/measuring.hpp"
#include "model/support/input_file.hpp"
#include "model/support/json.hpp"

namespace cotenant::testing {
namespace {

constexpr std::string_view folder = COTENANT_SOURCE_DIR "/tests/data/mixes";

/// The arrivals that the tenant in this place had.
std::string trace_file(const std::filesystem::path& scratch, std::size_t place, double rate) {
  static const json gaps =
      parse_json(read_input_file(fmt::format("{}/gaps.json", folder), SIZE_MAX));
  const std::filesystem::path path = scratch / fmt::format("{}-{}.csv", place, rate);
  std::ofstream file{path};
  file << "time_s\n";
  for (double time_s = 0; const double gap : gaps[place]) {
    file << fmt::format("{:.6f}\n", time_s += gap / rate);
  }
  return path;
}

/// A window with a warm-up was measured by `launcher`, whose seeded arrivals a prediction has too
/// if the tenants have the same names.
std::vector<std::string> arguments_for(const json& window, const std::filesystem::path& scratch) {
  const std::string mode = window["mode"];
  const bool has_arrivals = window["tenants"][0]["rate"] > 0;
  const bool is_seeded = window.contains("warmup_s");
  std::vector<std::string> words{
      mode == "sliced" ? "--sharing=processes" : "--sharing=mps",
      fmt::format("--warmup={}s", has_arrivals ? window.value("warmup_s", 0.0) : 0.05),
      fmt::format("--duration={}s", has_arrivals ? window["window_s"].get<double>() : 0.5)};
  for (std::size_t place = 0; const json& each : window["tenants"]) {
    std::string tenant =
        fmt::format("--tenant=name={},profile={}", each.value("name", fmt::format("t{}", place)),
                    profile_of(each["model"]));
    if (const double rate = each["rate"]; rate > 0) {
      tenant +=
          is_seeded ? fmt::format(",rate={}", rate) : ",replay=" + trace_file(scratch, place, rate);
    }
    tenant += mode == "mps-64" ? ",cus=64" : "";
    tenant += mode == "mps-50%" ? ",mps-percent=50" : "";
    tenant += mode == "mps-priority" && place > 0 ? ",mps-priority=low" : "";
    words.push_back(tenant);
    ++place;
  }
  return words;
}

std::string sharing_of(const std::string& mode) {
  if (mode == "sliced") {
    return "time-sliced";
  }
  return mode == "mps-64" ? "on SMs of their own" : "under MPS";
}

double quantile_of(std::vector<double> values, double share) {
  std::ranges::sort(values);
  return values.at(static_cast<std::size_t>(std::ceil(share * static_cast<double>(values.size()))) -
                   1);
}

}  // namespace

std::string profile_of(const std::string& model) {
  return fmt::format("{}/{}.profile", folder, model);
}

predicted_point predict(launcher::worker_launcher& launcher, std::vector<std::string> arguments) {
  arguments.emplace_back("--source=predicted");
  launcher::measuring_options options;
  const launcher::subcommand command{.options = launcher::sweep_options(options)};
  options.complete(launcher::parse_arguments(command, arguments).value_or(launcher::invocation{}));
  point planned = launcher::plan_command(launcher, {}, options).points.front();
  const analysis::prediction made = launcher::predict(launcher, planned.scenario);
  planned.trials = {made.trial};
  return {planned, made.events};
}

std::vector<scored_figure> score_measured_mixes(const std::string& set,
                                                const std::filesystem::path& scratch) {
  launcher::worker_launcher launcher;
  std::vector<scored_figure> all;
  std::ifstream windows{fmt::format("{}/{}.jsonl", folder, set)};
  for (std::string line; std::getline(windows, line);) {
    const json window = parse_json(line);
    const point made = predict(launcher, arguments_for(window, scratch)).point;
    const machine_info anywhere;
    const analysis::point_summary summary = analysis::summarise(made, anywhere);
    const std::string sharing = sharing_of(window["mode"]);
    for (std::size_t place = 0; const json& each : window["tenants"]) {
      const analysis::tenant_summary& stats = summary.tenants[place];
      const tenant_prediction& trust = made.trials.front().predicted[place];
      const bool keeps_up = each["rate"] > 0 && each["qps"] > 0.9 * each["rate"].get<double>();
      const double value = keeps_up ? stats.p99_ms().value_or(0) : stats.mean_qps();
      // The arrivals were the same, so no part of the range is for their luck.
      const analysis::interval factors = analysis::factors_of(keeps_up ? trust.latency : trust.qps);
      all.push_back({.kind = (keeps_up ? "p99 at a rate, " : "QPS, ") + sharing,
                     .window = fmt::format(
                         "{} of {} {}", place++, dump_json(window["mode"]),
                         fmt::join(analysis::mapped(window["tenants"],
                                                    [](const json& one) {
                                                      return one["model"].get<std::string>() +
                                                             (one["rate"] > 0 ? "@" : "");
                                                    }),
                                   " ")),
                     .predicted = value,
                     .range = {value * factors.low, value * factors.high},
                     .measured = each[keeps_up ? "p99_ms" : "qps"]});
    }
  }
  return all;
}

error_summary errors_of(const std::vector<scored_figure>& figures, const std::string& kind) {
  const auto own = analysis::filtered(
      figures, [&](const scored_figure& each) { return each.kind.starts_with(kind); });
  const auto errors = analysis::mapped(own, &scored_figure::error);
  const auto widths = analysis::mapped(own, [](const scored_figure& each) {
    return (each.range.high - each.range.low) / each.predicted;
  });
  const double inside = analysis::sum_of(own, [](const scored_figure& each) {
    return each.measured >= each.range.low && each.measured <= each.range.high;
  });
  return {.count = own.size(),
          .median = quantile_of(errors, 0.5),
          .p90 = quantile_of(errors, 0.9),
          .in_range = inside / static_cast<double>(own.size()),
          .median_width = quantile_of(widths, 0.5)};
}

analysis::table error_table(const std::string& set, const std::vector<scored_figure>& figures) {
  analysis::table result{.caption = fmt::format("Errors of prediction on {}.jsonl", set),
                         .columns = {{"figure", false},
                                     {"figures"},
                                     {"median error"},
                                     {"90th percentile"},
                                     {"in range"},
                                     {"median width"}}};
  const auto percent = [](double share) { return fmt::format("{:.1f}%", 100 * share); };
  for (const std::string& kind : analysis::set_of(figures, &scored_figure::kind)) {
    const error_summary errors = errors_of(figures, kind);
    result.rows.push_back({kind, std::to_string(errors.count), percent(errors.median),
                           percent(errors.p90), percent(errors.in_range),
                           percent(errors.median_width)});
  }
  return result;
}

}  // namespace cotenant::testing
