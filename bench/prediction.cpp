// How far predictions are from the measured mixes of tests/data, and how long they take.

#include <algorithm>
#include <ctime>
#include <filesystem>

#include <unistd.h>

#include <fmt/format.h>

#include "analysis/statistics/number_text.hpp"
#include "bench/support.hpp"
#include "tests/prediction/measured_mixes.hpp"

namespace cotenant::bench {
namespace {

analysis::table measure_errors(const std::string& set) {
  const std::filesystem::path scratch = built(fmt::format("bench/arrivals-{}", getpid()));
  std::filesystem::create_directory(scratch);
  const auto figures = testing::score_measured_mixes(set, scratch);
  std::filesystem::remove_all(scratch);
  return testing::error_table(set, figures);
}

/// Three services and a batch tenant.
analysis::table measure_speed() {
  analysis::table result{.caption = "Predicting four tenants, with ranges",
                         .columns = {{"sharing", false},
                                     {"duration", false},
                                     {"events"},
                                     {"CPU seconds"},
                                     {"ns an event"},
                                     {"with reading and fitting"}}};
  for (const std::string sharing : {"processes", "mps"}) {
    for (const std::string duration : {"default", "10s", "100s"}) {
      std::vector<std::string> words{"--sharing=" + sharing};
      for (const auto& [model, rate] : {std::pair{"resnet-1-graph", "100"},
                                        {"bert-1-graph", "100"},
                                        {"decode", "50"},
                                        {"bert-32", "closed"}}) {
        words.push_back(fmt::format("--tenant=name={},rate={},profile={}", model, rate,
                                    testing::profile_of(model)));
      }
      if (duration != "default") {
        words.push_back("--duration=" + duration);
      }
      launcher::worker_launcher launcher;
      double events = 0;
      const auto seconds_to_predict = [&] {
        const std::clock_t began = std::clock();
        events = static_cast<double>(testing::predict(launcher, words).events);
        return static_cast<double>(std::clock() - began) / CLOCKS_PER_SEC;
      };
      const double first = seconds_to_predict();
      // Other work on the machine only ever adds time.
      double again = first;
      for (int run = 0; run < (duration == "default" ? 7 : 1); ++run) {
        again = std::min(again, seconds_to_predict());
      }
      result.rows.push_back(
          {sharing, duration, analysis::rounded_text(events), analysis::rounded_text(again),
           analysis::rounded_text(1e9 * again / events), analysis::rounded_text(first)});
    }
  }
  return result;
}

}  // namespace
}  // namespace cotenant::bench

int main() {
  using cotenant::bench::print_benchmark;
  int status = print_benchmark(cotenant::bench::measure_speed);
  for (const char* set : {"models", "programs", "sealed"}) {
    status |= print_benchmark([&] { return cotenant::bench::measure_errors(set); });
  }
  return status;
}
