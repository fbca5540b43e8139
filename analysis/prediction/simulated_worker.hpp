#pragma once

#include <atomic>
#include <deque>
#include <optional>
#include <random>
#include <vector>

#include "analysis/observation/reader.hpp"
#include "analysis/profiles/behaviour.hpp"
#include "analysis/simulation/machine.hpp"
#include "ipc/arrivals.hpp"

namespace cotenant::analysis {

inline double ns_of(nanoseconds time) { return static_cast<double>(time.count()); }

/// All that a simulation has to know of one worker.
struct worker_plan {
  const analysis::behaviour* behaviour = nullptr;
  simulation::worker_setup setup;
  ipc::contract contract;
  std::size_t tenant = 0;
  int clients = 1;         ///< The queries that it is given at once in a closed loop.
  double rate_factor = 1;  ///< On the rate at which its arrivals are drawn.

  [[nodiscard]] ipc::contract contract_of_arrivals() const {
    ipc::contract drawn = contract;
    drawn.rate = contract.rate.value_or(0) * rate_factor;
    return drawn;
  }
};

/// When a query arrived, and for how long it took a lane.
struct served_query {
  double arrival_ns = 0;
  double service_ns = 0;
};

/// Gives a simulated worker its queries and counts them, with the arrivals and counters of a real
/// one.
class simulated_worker final : public immovable {
 public:
  simulated_worker(simulation::machine& machine, std::size_t number, const worker_plan& plan,
                   const ipc::window& window, std::atomic<std::uint64_t>& tickets);

  /// Whether every query of the window has been answered or given up.
  [[nodiscard]] bool has_counted_all() const;
  /// Its figures. A query of the window that is still running counts as starved.
  [[nodiscard]] worker_result finish();

  /// Its queries, of which so many lie in the window's first `length`.
  [[nodiscard]] double queries_within(nanoseconds length) const;
  /// The mean time for which a query took a lane. Null if none ended.
  [[nodiscard]] std::optional<double> service_ns() const;
  /// At a rate: the first queries that it served.
  [[nodiscard]] const std::vector<served_query>& served() const { return served_; }

 private:
  struct running_query {
    ipc::query_times times;
    ipc::instant admitted;
    bool counts = true;
  };

  [[nodiscard]] ipc::instant now() const;
  [[nodiscard]] double idle_threads() const;
  [[nodiscard]] std::size_t draw_rank();
  void admit();
  void start(const ipc::query_times& times);
  void complete(std::size_t lane);

  simulation::machine* machine_;
  std::size_t number_;
  const worker_plan* plan_;
  ipc::window window_;
  std::mt19937_64 random_;
  std::vector<std::size_t> deck_;
  std::optional<ipc::arrivals> arrivals_;
  std::deque<ipc::instant> sent_;  ///< The waiting queries of a closed loop.
  std::vector<std::optional<running_query>> lanes_;
  std::vector<std::size_t> free_lanes_;
  ipc::instant last_completed_;
  bool awaits_arrival_ = false;
  bool has_taken_all_ = false;  ///< No query of the window is left to start.
  ipc::tally counters_;
  service_record service_;
  std::vector<served_query> served_;
  std::vector<ipc::query_times> earliest_;  ///< The first queries that ended in the window.
};

}  // namespace cotenant::analysis
