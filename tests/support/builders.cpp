#include "tests/support/builders.hpp"

#include <cstdlib>
#include <memory>

#include "launcher/commands/cli/command_line.hpp"
#include "launcher/planning/expansion.hpp"
#include "model/support/text.hpp"
#include "tests/support/catch.hpp"
#include "workloads/catalog.hpp"
#include "workloads/sliced/spec/sliced_spec.hpp"

namespace cotenant::testing {

std::vector<std::string> words_of(const std::string& line) {
  auto words = split(line, ' ');
  std::erase(words, "");
  return words;
}

model::settings settings_from(const std::string& assignments) {
  model::settings settings = workloads::default_settings();
  for (const auto& word : words_of(assignments)) {
    const auto equals = word.find('=');
    workloads::setting_named(word.substr(0, equals))
        .set(settings, split(word.substr(equals + 1), '/'));
  }
  return settings;
}

workloads::pipeline_settings pipeline_of(const model::settings& settings) {
  return dynamic_cast<const workloads::sliced_spec&>(workloads::workload_of(settings))
      .pipeline_of(settings);
}

launcher::measuring_options options_from(const std::vector<std::string>& arguments) {
  launcher::measuring_options stored;
  const launcher::subcommand command{
      .takes_program = true,
      .options = launcher::concatenated(
          {launcher::sweep_options(stored), launcher::comparing_options(stored)})};
  stored.complete(launcher::parse_arguments(command, arguments).value_or(launcher::invocation{}));
  return stored;
}

results plan_from(const std::string& command_line) {
  const bool compares = command_line.starts_with("compare");
  const auto options = options_from(words_of(compares ? command_line.substr(7) : command_line));
  launcher::study plan{.tenants = options.tenants,
                       .choices = options.choices,
                       .by = options.by,
                       .metric = options.metric};
  if (compares) {
    launcher::set_up_comparison(plan);
  }
  results planned = launcher::expand(plan);
  planned.runs.front().machine = {.hostname = "node", .cpus = 16, .devices = {gpu_like_h100()}};
  for (point& each : planned.points) {
    for (tenant& one : each.scenario.tenants) {
      one.settings.backend = backend_kind::cuda;
    }
  }
  return planned;
}

void add_baselines(results& planned) {
  const model::scenario company = planned.points.front().scenario;
  for (std::size_t tenant = 0; tenant < company.tenants.size(); ++tenant) {
    planned.points.push_back({.role = point_role::alone, .scenario = alone_of(company, tenant)});
  }
}

device_info gpu_like_h100() {
  return {.backend = backend_kind::cuda,
          .name = "Test GPU",
          .architecture = "sm_90",
          .uuid = "GPU-1",
          .driver = "580",
          .memory_bytes = 80LL << 30,
          .units = 132,
          .mask_granularity = 2,
          .maskable_units = 132,
          .masks_null_stream = true,
          .masks_with_stream_options = true,
          .max_hw_queues = 32};
}

trial trial_of(const model::scenario& scenario, int repeat, double qps) {
  trial made{.repeat = repeat,
             .verified = true,
             .window_s = 1,
             .seed = trial_seed(scenario.common.seed, repeat)};
  const double each = qps / scenario.worker_count();
  const auto recorder = std::make_unique<latency_recorder>();
  for (int i = 0; i < 200; ++i) {
    recorder->record(from_seconds((0.9 + (i / 1000.0)) / each));
  }
  for (int index = 0; const tenant& one : scenario.tenants) {
    const int streams = one.settings.own<workloads::sliced_settings>().streams;
    const worker_result worker{.tenant = index++,
                               .device = "cuda:0",
                               .queries = each,
                               .cus = {.asked = 132, .granted = 132},
                               .streams = {.asked = streams, .granted = streams},
                               .mps_client = scenario.common.under_mps(),
                               .latency = latency_histogram{*recorder}};
    if (one.settings.paced()) {
      made.courses.resize(scenario.tenants.size(), {.trend = latency_trend::level});
    }
    made.workers.insert(made.workers.end(), static_cast<std::size_t>(one.settings.procs), worker);
  }
  return made;
}

void add_trials(point& to, const std::vector<double>& qps) {
  for (const double each : qps) {
    to.trials.push_back(trial_of(to.scenario, static_cast<int>(to.trials.size()), each));
  }
  to.repeats = static_cast<int>(to.trials.size());
}

void overload(point& measured, std::size_t tenant) {
  for (trial& each : measured.trials) {
    each.courses.at(tenant).trend = latency_trend::swamped;
  }
}

}  // namespace cotenant::testing
