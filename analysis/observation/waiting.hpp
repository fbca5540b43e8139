#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <vector>

#include "model/results/observation.hpp"
#include "model/results/recording.hpp"

// What its neighbours cost a worker that was never seen alone.
//
// A delayed operation costs nothing while the host has more to issue. So the worker's operations
// are replayed without their delays, and only the time by which the host would have gone on sooner
// counts as waiting:
//
//     host       issue issue issue |------ waits ------| issue
//     recorded     [a] ..delayed.. [b] ..delayed.. [ c ]
//     replayed     [a]   [b]   [ c ]
//                                  |<---- waiting ---->|
namespace cotenant::analysis {

/// The times that the reader charged to one worker's neighbours.
class delay_account {
 public:
  /// It covers a window that begins at 0.
  explicit delay_account(std::int64_t length_ns) : length_ns_(length_ns) {}

  [[nodiscard]] bool covers(const activity& operation) const {
    return operation.start_ns >= 0 && operation.end_ns <= length_ns_;
  }

  /// In the order of time.
  void add(delay_kind kind, std::int64_t to_ns, double time_ns);

  /// Both ends have to be times at which one of the worker's operations changed its state.
  [[nodiscard]] double between(delay_kind kind, std::int64_t from_ns, std::int64_t to_ns) const;

 private:
  struct total {
    std::int64_t until_ns = 0;
    double time_ns = 0;
  };
  std::int64_t length_ns_;
  std::map<delay_kind, std::vector<total>> totals_;
};

struct waiting {
  double time_ns = 0;
  std::map<delay_kind, double> weights;  ///< How much each kind delayed its operations.
};

/// For one worker's operations and waits, each in the order in which they began on the host.
waiting waiting_of(std::span<const activity> operations, std::span<const host_wait> waits,
                   const delay_account& delays);

}  // namespace cotenant::analysis
