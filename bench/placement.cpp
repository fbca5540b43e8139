// How `launcher place` does on large fleets, beside first fit by utilisation.
// Usage: bench-placement [SERVICES...]

#include <algorithm>
#include <fstream>
#include <random>

#include <unistd.h>

#include <fmt/format.h>

#include "analysis/lists.hpp"
#include "analysis/search/in_parallel.hpp"
#include "analysis/statistics/number_text.hpp"
#include "bench/support.hpp"
#include "ipc/system/clock.hpp"
#include "launcher/procedures/placing/fleet_planner.hpp"
#include "model/support/json.hpp"
#include "tests/prediction/measured_mixes.hpp"

namespace cotenant::bench {
namespace {

/// Writes a fleet of the stored models, each at 5% to 40% of its rate alone, and with a p99 target
/// of 3 to 20 times its latency alone. Returns those utilisations.
std::vector<double> write_fleet(const std::string& path, int services) {
  constexpr auto models = names("bert-1-graph", "bert-32", "chatty", "decode", "dgemm", "fft",
                                "lstm", "mobilenet-32-graph", "recommender", "resnet-1",
                                "resnet-1-graph", "sgemm", "stencil", "upload", "vit");
  launcher::tenant_inputs inputs;
  std::mt19937 random{static_cast<unsigned>(services)};
  const auto between = [&](double low, double high) {
    return low + ((high - low) * static_cast<double>(random()) / std::mt19937::max());
  };
  std::ofstream file{path};
  std::vector<double> utilisations;
  for (int number = 0; number < services; ++number) {
    const std::string profile =
        testing::profile_of(std::string{models.at(random() % models.size())});
    const double qps = launcher::profile_at(profile, inputs).runs.front().qps;
    utilisations.push_back(between(0.05, 0.4));
    file << fmt::format(
        "[[tenant]]\nname = 's{}'\nprofile = '{}'\nrate = {:.1f}\nslo-p99 = '{:.2f}ms'\n", number,
        profile, utilisations.back() * qps, between(3, 20) * 1e3 / qps);
  }
  return utilisations;
}

/// Each service goes to the first GPU whose utilisations then add up to at most `limit`.
std::vector<analysis::gpu_plan> first_fit(const std::vector<double>& utilisations, double limit) {
  std::vector<analysis::gpu_plan> gpus;
  std::vector<double> used;
  for (std::size_t service = 0; service < utilisations.size(); ++service) {
    const auto place = static_cast<std::size_t>(
        std::ranges::find_if(used,
                             [&](double sum) { return sum + utilisations[service] <= limit; }) -
        used.begin());
    used.resize(std::max(used.size(), place + 1));
    gpus.resize(used.size(), {.under_mps = true});
    used[place] += utilisations[service];
    gpus[place].seats.push_back({{service}});
  }
  return gpus;
}

std::vector<std::string> first_fit_cells(const std::string& path,
                                         const std::vector<double>& utilisations, double limit) {
  launcher::worker_launcher launcher;
  launcher::fleet_planner fleet{launcher::read_fleet(path), export_target::shell, launcher, false};
  const std::vector<analysis::gpu_plan> gpus = first_fit(utilisations, limit);
  std::vector<std::ptrdiff_t> missed(gpus.size());
  analysis::in_parallel(gpus.size(), [&](std::size_t index) {
    missed[index] = std::ranges::count_if(fleet.evaluate(gpus[index], 1).seats,
                                          &analysis::seat_figures::is_likely_to_miss);
  });
  return {fmt::format("first fit, to {:.0f}%", 100 * limit), std::to_string(gpus.size()),
          fmt::format("{}", analysis::sum_of(missed, std::identity{})), "-"};
}

std::vector<std::string> place_cells(const std::string& path) {
  const ipc::instant began = ipc::now();
  const json report =
      parse_json(output_of(built("launcher"), "place --no-save --quiet --format json " + path));
  const double seconds = to_seconds(ipc::now() - began);
  const double missed = analysis::sum_of(report["points"], [](const json& point) {
    return std::ranges::count_if(point["tenants"],
                                 [](const json& each) { return each["slo_verdict"] != "met"; });
  });
  return {"place", dump_json(report["placement"]["gpu_count"]), fmt::format("{}", missed),
          analysis::rounded_text(seconds)};
}

analysis::table measure_fleet(int services) {
  const std::string path = built(fmt::format("bench/fleet-{}.toml", getpid()));
  const std::vector<double> utilisations = write_fleet(path, services);
  analysis::table result{.caption = fmt::format("{} services, all figures predicted", services),
                         .columns = {{"method", false}, {"GPUs"}, {"missed targets"}, {"seconds"}},
                         .rows = {place_cells(path), first_fit_cells(path, utilisations, 0.8),
                                  first_fit_cells(path, utilisations, 0.6)},
                         .notes = {"First fit misses if the middle of a predicted range does, and "
                                   "place if its cautious end does."}};
  std::filesystem::remove(path);
  return result;
}

}  // namespace
}  // namespace cotenant::bench

int main(int count, char** words) {
  const std::vector<std::string> given(words + 1, words + count);
  int status = 0;
  for (const std::string& services :
       given.empty() ? std::vector<std::string>{"200", "2000"} : given) {
    status |= cotenant::bench::print_benchmark(
        [&] { return cotenant::bench::measure_fleet(std::stoi(services)); });
  }
  return status;
}
