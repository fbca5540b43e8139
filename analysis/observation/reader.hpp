#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "analysis/observation/waiting.hpp"
#include "model/results/observation.hpp"
#include "model/results/recording.hpp"
#include "model/settings/settings.hpp"

namespace cotenant::analysis {

struct recorded_queries {
  double count = 0;  ///< Queries in the window. Those across its edges count pro rata.
  /// What was issued between these two times belongs to exactly so many queries.
  std::uint64_t whole = 0;
  std::int64_t whole_from_ns = 0;
  std::int64_t whole_to_ns = 0;
  std::vector<std::int64_t> first_starts_ns;
};

/// What the reader has to know of a worker beyond its operations.
struct recorded_worker {
  std::size_t tenant = 0;
  int device = 0;
  int units = 1;
  recorded_queries queries;
  bool counts_queries = true;  ///< If not, those are the queries of its group's leader.
};

struct recording_setup {
  std::vector<recorded_worker> workers;
  sharing_mode sharing = sharing_mode::processes;
  nanoseconds timeslice = std::chrono::milliseconds{2};
  nanoseconds switch_time{};  ///< 0 if it was not measured.
};

/// Reduces the operations of one window to a few figures for each tenant. `accounts` is empty,
/// or has one for each worker, which is told when the worker was delayed.
std::vector<tenant_observation> read_recording(const recording& recorded,
                                               const recording_setup& setup,
                                               std::span<delay_account> accounts = {});

/// The time from the start for which every worker's operations are complete.
std::int64_t complete_stretch_ns(const recording& recorded);

/// The start of a recording, short enough to be kept in the results and opened in a viewer.
timeline start_of(const recording& recorded, nanoseconds longest);

}  // namespace cotenant::analysis
