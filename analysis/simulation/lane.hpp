#pragma once

#include <vector>

#include "analysis/simulation/context.hpp"
#include "analysis/simulation/copy_engines.hpp"
#include "analysis/simulation/cpus.hpp"
#include "model/results/recording.hpp"

namespace cotenant::analysis::simulation {

/// The parts of the machine that one worker uses.
struct equipment {
  event_queue* events = nullptr;
  cpu_pool* cpus = nullptr;
  context* sms = nullptr;
  copy_engines* copies = nullptr;
};

/// How one query departs from its recipe.
struct query_load {
  double pace = 1;      ///< The factor on the recipe's times.
  double cores = 1;     ///< The CPUs that it keeps busy from start to end, waiting included.
  double coldness = 1;  ///< A further factor on the host's times, after a pause.
};

/// Runs a worker's queries one at a time, each by a recipe. Its host thread makes the calls in
/// order and runs ahead of the device, except where the program waits.
class lane final : public immovable {
 public:
  lane(std::size_t worker, const equipment& machine) : worker_(worker), machine_(machine) {}

  void run(const recipe& query, query_load load, event done);

  void record_in(recording* record) { record_ = record; }

 private:
  [[nodiscard]] bool sleeps() const;
  [[nodiscard]] double next_host_ns() const;
  void spend_host_time(double time_ns);
  void make_calls();
  void clear_obstacle(std::size_t number);
  void await_call(std::size_t number);
  void submit(operation& own) const;
  void complete(std::size_t number);
  void finish_if_done();

  std::size_t worker_;
  equipment machine_;
  recording* record_ = nullptr;

  const recipe* query_ = nullptr;
  double pace_ = 1;
  double host_pace_ = 1;
  double cores_ = 1;
  event done_;
  std::vector<operation> operations_;
  std::size_t next_call_ = 0;  ///< One past the last step once the host is done.
  std::size_t unfinished_ = 0;
  std::optional<std::size_t> awaited_;
  double waits_since_ns_ = 0;
};

}  // namespace cotenant::analysis::simulation
