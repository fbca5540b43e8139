#include "analysis/observation/waiting.hpp"

#include <algorithm>
#include <cmath>
#include <tuple>

#include "analysis/lists.hpp"

namespace cotenant::analysis {
namespace {

delay_kind overlap_kind_of(const activity& operation) {
  return operation.engine == engine::kernel ? delay_kind::kernel_overlap : delay_kind::copy_overlap;
}

double duration_ns(const activity& operation) {
  return static_cast<double>(operation.end_ns - operation.start_ns);
}

/// How long each operation takes alone: as long as its repetitions that had nothing beside them, or
/// else as the fastest. One kernel serves many shapes, so its predecessor helps to tell them apart.
std::vector<double> durations_alone(std::span<const activity> operations,
                                    const delay_account& delays) {
  constexpr std::size_t fewest_undisturbed = 3;
  constexpr double least_overlap = 0.05;
  constexpr std::size_t fastest_one_in = 20;
  const auto shape_of = [](const activity& each) {
    return std::tuple{each.engine, each.name, each.size};
  };
  using shape = decltype(shape_of({}));
  std::map<std::pair<shape, shape>, std::vector<std::size_t>> repetitions;
  std::map<int, shape> last_in_stream;
  for (std::size_t index = 0; const activity& each : operations) {
    const shape before = std::exchange(last_in_stream[each.stream], shape_of(each));
    repetitions[{before, shape_of(each)}].push_back(index++);
  }

  std::vector<double> alone(operations.size());
  for (const auto& [kind, indices] : repetitions) {
    std::vector<double> all;
    std::vector<double> undisturbed;
    for (const std::size_t index : indices) {
      const activity& each = operations[index];
      all.push_back(duration_ns(each));
      if (delays.covers(each) && delays.between(overlap_kind_of(each), each.start_ns, each.end_ns) <
                                     least_overlap * all.back()) {
        undisturbed.push_back(all.back());
      }
    }
    std::ranges::sort(all);
    const double usual =
        undisturbed.size() >= fewest_undisturbed
            ? sum_of(undisturbed, std::identity{}) / static_cast<double>(undisturbed.size())
            : all[all.size() / fastest_one_in];
    for (const std::size_t index : indices) {
      alone[index] = usual;
    }
  }
  return alone;
}

/// The time by which neighbours delayed an operation after `from_ns`, when all earlier ones had
/// ended. It is added to the weights too.
double delay_of(const activity& operation, std::int64_t from_ns, double alone_ns,
                const delay_account& delays, std::map<delay_kind, double>& weights) {
  // Even alone a kernel starts this long after its call, and after the kernel before it.
  constexpr std::int64_t after_call_ns = 12'000;
  constexpr std::int64_t after_kernel_ns = 2'000;
  const std::int64_t start_ns = std::max(operation.start_ns, from_ns);
  const auto late_ns = static_cast<double>(
      start_ns - std::max(operation.issued_ns + after_call_ns, from_ns + after_kernel_ns));
  double sum_ns = 0;
  const auto add = [&](delay_kind kind, std::int64_t first_ns, std::int64_t last_ns, double most) {
    const double time_ns = std::clamp(most, 0.0, delays.between(kind, first_ns, last_ns));
    weights[kind] += time_ns;
    sum_ns += time_ns;
  };
  add(delay_kind::turn, from_ns, operation.end_ns, HUGE_VAL);
  add(delay_kind::switching, from_ns, operation.end_ns, HUGE_VAL);
  add(delay_kind::copy, from_ns, start_ns, late_ns);
  add(delay_kind::units, from_ns, start_ns, late_ns);
  add(overlap_kind_of(operation), start_ns, operation.end_ns, duration_ns(operation) - alone_ns);
  return std::min(sum_ns, static_cast<double>(operation.end_ns - from_ns));
}

/// Tells whether the host was held up between one operation's call and the next.
class host_pauses {
 public:
  host_pauses(std::span<const activity> operations, std::span<const host_wait> waits)
      : operations_(operations), waits_(waits), has_waits_(!waits.empty()) {}

  /// To be asked in order.
  bool is_held_after(std::size_t index) {
    // The driver queues about twice as many operations, and then holds the next call.
    constexpr std::size_t deep_queue = 512;
    // Frameworks issue their next operation sooner than this.
    constexpr std::int64_t least_pause_ns = 100'000;
    if (index + 1 == operations_.size()) {
      return true;
    }
    const std::int64_t from_ns = operations_[index].issued_ns;
    const std::int64_t to_ns = operations_[index + 1].issued_ns;
    for (; !waits_.empty() && waits_.front().from_ns < to_ns; waits_ = waits_.subspan(1)) {
      waits_until_ns_ = std::max(waits_until_ns_, waits_.front().to_ns);
    }
    // A program that polls or has callbacks makes no waiting call.
    const bool waits = has_waits_ ? waits_until_ns_ > from_ns : to_ns - from_ns >= least_pause_ns;
    return waits || (index >= deep_queue && operations_[index - deep_queue].end_ns > from_ns);
  }

 private:
  std::span<const activity> operations_;
  std::span<const host_wait> waits_;  ///< Those that have not begun yet.
  bool has_waits_;
  std::int64_t waits_until_ns_ = INT64_MIN;
};

}  // namespace

void delay_account::add(delay_kind kind, std::int64_t to_ns, double time_ns) {
  std::vector<total>& totals = totals_[kind];
  totals.push_back({to_ns, time_ns + (totals.empty() ? 0 : totals.back().time_ns)});
}

double delay_account::between(delay_kind kind, std::int64_t from_ns, std::int64_t to_ns) const {
  const auto found = totals_.find(kind);
  if (found == totals_.end()) {
    return 0;
  }
  const auto until = [&](std::int64_t time_ns) {
    const auto after = std::ranges::upper_bound(found->second, time_ns, {}, &total::until_ns);
    return after == found->second.begin() ? 0 : std::prev(after)->time_ns;
  };
  return until(to_ns) - until(from_ns);
}

waiting waiting_of(std::span<const activity> operations, std::span<const host_wait> waits,
                   const delay_account& delays) {
  const std::vector<double> alone = durations_alone(operations, delays);
  host_pauses pauses{operations, waits};
  waiting found;
  std::int64_t done_ns = INT64_MIN;
  double replayed_done_ns = -HUGE_VAL;
  for (std::size_t index = 0; index < operations.size(); ++index) {
    const activity& each = operations[index];
    replayed_done_ns = std::max(replayed_done_ns, static_cast<double>(each.issued_ns));
    if (const std::int64_t from_ns = std::max(done_ns, each.issued_ns); each.end_ns > from_ns) {
      replayed_done_ns += static_cast<double>(each.end_ns - from_ns) -
                          delay_of(each, from_ns, alone[index], delays, found.weights);
      done_ns = each.end_ns;
    }
    const auto resumed_ns = static_cast<double>(
        index + 1 < operations.size() ? std::min(done_ns, operations[index + 1].issued_ns)
                                      : done_ns);
    if (pauses.is_held_after(index) && resumed_ns > replayed_done_ns) {
      found.time_ns += resumed_ns - std::exchange(replayed_done_ns, resumed_ns);
    }
  }
  return found;
}

}  // namespace cotenant::analysis
