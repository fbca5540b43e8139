#include "analysis/profiles/recipes.hpp"

#include <algorithm>
#include <cmath>
#include <map>

namespace cotenant::analysis {
namespace {

using simulation::recipe;
using simulation::step;

// The time from a call until an idle device starts its operation.
constexpr std::int64_t launch_ns = 5000;
// The device's own time between two operations, usually and at most. More is the observer's.
constexpr std::int64_t usual_gap_ns = 1200;
constexpr std::int64_t longest_gap_ns = 10'000;

/// Each operation's stream, hardware queue and end, among those that have been issued so far.
class issued_operations {
 public:
  void add(std::size_t number, const activity& operation) {
    last_in_stream_[operation.stream] = number;
    last_in_queue_[operation.queue] = number;
    by_end_.emplace(operation.end_ns, number);
  }

  [[nodiscard]] std::optional<std::size_t> last_in_stream(int stream) const {
    return find(last_in_stream_, stream);
  }

  [[nodiscard]] std::optional<std::size_t> last_in_queue(int queue) const {
    return queue >= 0 ? find(last_in_queue_, queue) : std::nullopt;
  }

  [[nodiscard]] std::optional<std::size_t> last_ended_by(std::int64_t time_ns) const {
    const auto later = by_end_.upper_bound(time_ns);
    return later != by_end_.begin() ? std::optional{std::prev(later)->second} : std::nullopt;
  }

 private:
  static std::optional<std::size_t> find(const std::map<int, std::size_t>& last, int key) {
    const auto found = last.find(key);
    return found != last.end() ? std::optional{found->second} : std::nullopt;
  }

  std::map<int, std::size_t> last_in_stream_;
  std::map<int, std::size_t> last_in_queue_;
  std::multimap<std::int64_t, std::size_t> by_end_;
};

int blocks_per_sm(const block_resources& block, const block_resources& sm) {
  // CUDA limits the blocks too, and keeps some shared memory for each.
  constexpr int least_threads = 64;
  constexpr int reserved_bytes = 1024;
  return std::max(1, std::min({sm.threads / std::max(block.threads, least_threads),
                               sm.registers / std::max(block.registers, 1),
                               sm.shared_bytes / (std::min(block.shared_bytes, sm.shared_bytes) +
                                                  reserved_bytes)}));
}

void divide_into_waves(step& kernel, int sms, const block_resources& sm) {
  const activity& seen = kernel.recorded;
  if (!seen.is_kernel() || seen.block.threads == 0) {
    // A copy or a fill is taken to want the whole device, but a brief fill passes the kernels.
    constexpr double brief_ns = 3000;
    kernel.blocks = seen.is_kernel() || seen.size > 0 || kernel.run_ns > brief_ns ? sms : 0;
    return;
  }
  kernel.blocks_per_sm = blocks_per_sm(seen.block, sm);
  // No block is shorter, so more blocks than that allows are damage.
  constexpr double shortest_block_ns = 100;
  const double at_once = static_cast<double>(sms) * kernel.blocks_per_sm;
  const double blocks = std::clamp(static_cast<double>(seen.size), 1.0,
                                   at_once * std::ceil(kernel.run_ns / shortest_block_ns));
  kernel.blocks = static_cast<std::int64_t>(blocks);
  kernel.waves = std::ceil(blocks / at_once);
}

/// Makes the last step follow those that it waited for. Returns when the last of them ended.
std::int64_t add_dependencies(recipe& made, const issued_operations& earlier) {
  const std::size_t number = made.steps.size() - 1;
  const activity& own = made.steps[number].recorded;
  std::int64_t ready_ns = 0;
  const auto follow = [&](std::size_t first) {
    made.steps[first].followers.push_back(number);
    ++made.steps[number].dependencies;
    ready_ns = std::max(ready_ns, made.steps[first].recorded.end_ns);
  };
  if (const auto previous = earlier.last_in_stream(own.stream)) {
    follow(*previous);
  }
  // Events are not recorded, but an operation that waits for one starts as the other ends.
  if (const auto other = earlier.last_ended_by(own.start_ns);
      other && made.steps[*other].recorded.end_ns >
                   std::max({ready_ns, own.issued_ns + launch_ns, own.start_ns - longest_gap_ns})) {
    follow(*other);
  } else if (number > 0) {
    // A slow host hides such a wait, so work that never overlapped is taken to be in order.
    const activity& before = made.steps[number - 1].recorded;
    if (before.stream != own.stream && before.end_ns <= own.start_ns) {
      follow(number - 1);
    }
  }
  if (const auto ahead = earlier.last_in_queue(own.queue)) {
    step& blocker = made.steps[*ahead];
    if (blocker.recorded.stream != own.stream && blocker.recorded.start_ns <= own.start_ns) {
      blocker.next_in_queue = number;
      ++made.steps[number].dependencies;
      ready_ns = std::max(ready_ns, blocker.recorded.start_ns);
    }
  }
  return ready_ns;
}

/// The observer sees no wait if a program polls, or is woken by a callback as JAX is. Such a host
/// makes no call for long, and goes on soon after the device has run out of work:
///
///     host     call                              call
///     device      |========== work ==========|
bool is_unseen_wait(std::int64_t silent_from_ns, std::int64_t idle_from_ns,
                    std::int64_t next_call_ns, const recorded_query& query) {
  // A busy host's usual pauses are shorter than this.
  const std::int64_t long_ns = std::min<std::int64_t>(500'000, query.length_ns / 10);
  return idle_from_ns <= next_call_ns &&
         idle_from_ns - silent_from_ns > std::max(long_ns, next_call_ns - idle_from_ns);
}

}  // namespace

recipe recipe_of(const recorded_query& query, int sms, const block_resources& sm) {
  std::vector<activity> operations = query.operations;
  std::ranges::stable_sort(operations, {}, [](const activity& each) {
    return std::pair{each.issued_ns, each.start_ns};
  });
  recipe made{.recorded_sms = sms};
  issued_operations issued;
  std::int64_t host_ns = 0;  // how far the host has come
  auto wait = query.waits.begin();
  const auto await = [&](std::size_t number) {
    made.steps.back().awaited = number;
    host_ns = std::max(host_ns, made.steps[number].recorded.end_ns);
  };
  const auto wait_until = [&](std::int64_t next_call_ns) {
    for (; wait != query.waits.end() && wait->to_ns <= next_call_ns; ++wait) {
      if (const auto awaited = issued.last_ended_by(wait->to_ns)) {
        await(*awaited);
      }
    }
    if (const auto last = issued.last_ended_by(INT64_MAX);
        last && is_unseen_wait(host_ns, made.steps[*last].recorded.end_ns,
                               std::min(next_call_ns, query.length_ns), query)) {
      await(*last);
    }
  };
  for (const activity& each : operations) {
    wait_until(each.issued_ns);
    step& added = made.steps.emplace_back(
        step{.recorded = each,
             .run_ns = std::max(static_cast<double>(each.end_ns - each.start_ns), 1.0)});
    divide_into_waves(added, sms, sm);
    const std::int64_t ready_ns = add_dependencies(made, issued);
    // The first step may have waited for the previous query, which is no time of the host's.
    const std::int64_t arrives_ns = std::min(each.issued_ns + launch_ns, each.start_ns);
    const bool waited_for_host = ready_ns <= arrives_ns;
    const std::int64_t gap_ns = std::clamp<std::int64_t>(
        each.start_ns - ready_ns, 0, waited_for_host ? usual_gap_ns : longest_gap_ns);
    constexpr std::int64_t longest_launch_ns = 500'000;
    const std::int64_t called_ns =
        std::max(host_ns, waited_for_host
                              ? std::min(each.start_ns - gap_ns, each.issued_ns + longest_launch_ns)
                              : arrives_ns);
    added.gap_ns = static_cast<double>(gap_ns);
    added.host_ns = static_cast<double>(called_ns - host_ns);
    host_ns = called_ns;
    issued.add(made.steps.size() - 1, each);
  }
  wait_until(INT64_MAX);
  made.closing_host_ns = static_cast<double>(std::max<std::int64_t>(query.length_ns - host_ns, 0));
  return made;
}

}  // namespace cotenant::analysis
