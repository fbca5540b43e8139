#include "analysis/search/in_parallel.hpp"

#include <algorithm>
#include <atomic>
#include <future>
#include <vector>

#include "ipc/system/affinity.hpp"

namespace cotenant::analysis {

void in_parallel(std::size_t count, const std::function<void(std::size_t)>& work) {
  std::atomic<std::size_t> next = 0;
  const auto take_turns = [&] {
    try {
      for (std::size_t index = next++; index < count; index = next++) {
        work(index);
      }
    } catch (...) {
      next = count;
      throw;
    }
  };
  std::vector<std::future<void>> threads(std::min(ipc::allowed_cpus().size(), count));
  std::ranges::generate(threads, [&] { return std::async(std::launch::async, take_turns); });
  for (std::future<void>& each : threads) {
    each.get();
  }
}

}  // namespace cotenant::analysis
