#include "tests/support/builders.hpp"

#include <cstdlib>
#include <memory>

#include "launcher/planning/expansion.hpp"
#include "model/support/text.hpp"
#include "tests/support/catch.hpp"

namespace cotenant::testing {

std::vector<std::string> words_of(const std::string& line) {
  auto words = split(line, ' ');
  std::erase(words, "");
  return words;
}

settings settings_from(const std::string& assignments) {
  settings values = default_settings();
  for (const auto& word : words_of(assignments)) {
    const auto equals = word.find('=');
    setting_named(word.substr(0, equals)).set(values, split(word.substr(equals + 1), '/'));
  }
  return values;
}

results plan_from(const std::string& command_line) {
  const options given = parse_command_line(words_of(command_line)).value_or(options{});
  study plan{
      .tenants = given.tenants, .choices = given.choices, .by = given.by, .metric = given.metric};
  if (given.command == command_kind::compare) {
    set_up_comparison(plan);
  }
  results planned = expand(plan);
  planned.runs.front().machine = {.hostname = "node", .cpus = 16, .devices = {gpu_like_h100()}};
  for (point& each : planned.points) {
    for (tenant& one : each.whole.tenants) {
      one.values.backend = backend_kind::cuda;
    }
  }
  return planned;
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

trial trial_of(const scenario& whole, int repeat, double qps) {
  trial made{.repeat = repeat, .verified = true, .window_s = 1};
  const double each = qps / whole.worker_count();
  const auto recorder = std::make_unique<latency_recorder>();
  for (int i = 0; i < 200; ++i) {
    recorder->record(from_seconds((0.9 + (i / 1000.0)) / each));
  }
  for (int index = 0; const tenant& one : whole.tenants) {
    const worker_result worker{
        .tenant = index++,
        .device = "cuda:0",
        .queries = each,
        .cus = {.asked = 132, .granted = 132},
        .streams = {.asked = one.values.streams, .granted = one.values.streams},
        .mps_client = one.values.under_mps(),
        .latency = latency_histogram{*recorder}};
    made.workers.insert(made.workers.end(), static_cast<std::size_t>(one.values.procs), worker);
  }
  return made;
}

void add_trials(point& to, const std::vector<double>& qps) {
  for (const double each : qps) {
    to.trials.push_back(trial_of(to.whole, static_cast<int>(to.trials.size()), each));
  }
  to.repeats = static_cast<int>(to.trials.size());
}

}  // namespace cotenant::testing
