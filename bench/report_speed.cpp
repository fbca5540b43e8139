// How long `launcher report` takes over large results files, made here from seeded random
// latencies.

#include <fstream>
#include <memory>
#include <random>

#include <unistd.h>

#include <fmt/format.h>

#include "analysis/statistics/number_text.hpp"
#include "bench/support.hpp"
#include "launcher/storage/records.hpp"
#include "model/support/json.hpp"
#include "workloads/catalog.hpp"

namespace cotenant::bench {
namespace {

constexpr int repeats = 20;

/// Its histograms have some 250 buckets in use, as those of a contended GPU do.
trial synthetic_trial(std::mt19937_64& random) {
  trial made{.verified = true, .window_s = 1};
  std::lognormal_distribution<double> seconds{-7, 0.22};
  for (int worker = 0; worker < 4; ++worker) {
    const auto recorder = std::make_unique<latency_recorder>();
    for (int query = 0; query < 3000; ++query) {
      recorder->record(from_seconds(seconds(random)));
    }
    made.workers.push_back({.pid = 100'000 + worker,
                            .device = "host:0",
                            .queries = 1 / seconds(random),
                            .cpu_cores_used = 0.987654321,
                            .submit_share = 0.123456789,
                            .latency = latency_histogram{*recorder}});
  }
  return made;
}

void write_results(const std::string& path, std::size_t trials) {
  std::mt19937_64 random{trials};
  std::vector<trial> pool(37);
  for (trial& each : pool) {
    each = synthetic_trial(random);
  }
  std::ofstream file{path};
  file << dump_json(cotenant::launcher::header_record(
              {.title = "Synthetic", .machine = {.devices = {{.name = "synthetic", .units = 1}}}}))
       << '\n';
  model::settings settings = workloads::default_settings();
  settings.procs = 4;
  settings.backend = backend_kind::host;
  for (std::size_t index = 0; index < trials / repeats; ++index) {
    workloads::setting_named("intensity").set(settings, {std::to_string(index)});
    file << dump_json(cotenant::launcher::point_record(
                index, {.scenario = single_tenant(settings), .repeats = repeats}))
         << '\n';
    for (int repeat = 0; repeat < repeats; ++repeat) {
      trial& each = pool[random() % pool.size()];
      each.repeat = repeat;
      file << dump_json(cotenant::launcher::trial_record(index, each)) << '\n';
    }
  }
  if (!file.flush()) {
    throw std::runtime_error("cannot write " + path);
  }
}

analysis::table measure_report() {
  analysis::table result{
      .columns = {
          {"trials of 4 workers"}, {"file MB"}, {"format", false}, {"seconds"}, {"peak MB"}}};
  const std::string path = built(fmt::format("bench/synthetic-{}.jsonl", getpid()));
  for (const std::size_t trials : {10'000U, 100'000U}) {
    write_results(path, trials);
    for (const char* format : {"table", "json"}) {
      const auto used =
          resources_of(built("launcher"), fmt::format("report {} --format {}", path, format));
      result.rows.push_back(
          {analysis::rounded_text(static_cast<double>(trials)),
           analysis::rounded_text(static_cast<double>(std::filesystem::file_size(path)) / 1e6),
           format, analysis::rounded_text(used.seconds), analysis::rounded_text(used.peak_mb)});
    }
    std::filesystem::remove(path);
  }
  return result;
}

}  // namespace
}  // namespace cotenant::bench

int main() { return cotenant::bench::print_benchmark(cotenant::bench::measure_report); }
