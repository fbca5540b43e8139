// Prints the error rates of docs/method.md:  verdict-rates [RUNS] [QUEUE]

#include <algorithm>
#include <exception>
#include <iterator>
#include <span>

#include <fmt/format.h>

#include "model/support/quantities.hpp"
#include "tests/simulation/verdict_rates.hpp"

namespace cotenant::testing {
namespace {

void print_rates(const queue_model& queue, int runs) {
  const auto percent = [](double share) { return fmt::format("{:.1f}%", 100 * share); };
  for (const double load : {0.5, 0.8, 0.9, 0.95}) {
    const double p99 = queue.true_p99_ms(load, load < 0.85 ? 4e6 : 2e7);
    const verdict_rates under = rates_at(queue, load, p99, 0.9 * p99, runs);
    const verdict_rates over = rates_at(queue, load, p99, 1.5 * p99, runs);
    const search_rates search = search_rates_at(queue, load, p99, runs);
    fmt::print(
        "{} at {:.0f}%: p99 {:.4g} ms. 10% under: met {}, covered {}, {:.0f} s. 50% over: met {}, "
        "missed {}, covered {}, overload {}, reopened {}, {:.0f} s. rate max: found {}, too high "
        "{}, median {}, "
        "longest {:.0f} s\n",
        queue.name, 100 * load, p99, percent(under.met), percent(under.covered), under.mean_s,
        percent(over.met), percent(over.missed), percent(over.covered),
        percent(std::max(over.overloaded, under.overloaded)), percent(over.reopened), over.mean_s,
        percent(search.found), percent(search.above_limit), percent(search.median_of_limit),
        search.longest_s);
    for (const double factor : {0.9, 1.0, 1.2, 1.5}) {
      const verdict_rates winner = rates_at(queue, load, p99, factor * p99, runs, true);
      fmt::print("  as tune's winner, with a target of {} times that: met {}, {:.0f} s\n", factor,
                 percent(winner.met), winner.mean_s);
    }
  }
  for (const double load : {0.9, 1.02, 1.1}) {
    const verdict_rates plain = rates_at(queue, load, 0, 0, runs);
    fmt::print("{} at {:.0f}%, no target: overload {}, keeps up {}, {:.0f} s\n", queue.name,
               100 * load, percent(plain.overloaded), percent(plain.keeps_up), plain.mean_s);
  }
}

}  // namespace
}  // namespace cotenant::testing

int main(int count, char** words) try {
  using namespace cotenant;
  const std::span arguments{words, static_cast<std::size_t>(count)};
  std::vector<testing::queue_model> queues = testing::reference_queues();
  std::ranges::copy(testing::slow_queues(), std::back_inserter(queues));
  for (const testing::queue_model& queue : queues) {
    if (count < 3 || queue.name == arguments[2]) {
      testing::print_rates(queue, count > 1 ? static_cast<int>(parse_count(arguments[1])) : 200);
    }
  }
} catch (const std::exception& error) {
  static_cast<void>(std::fputs(error.what(), stderr));
  return 1;
}
