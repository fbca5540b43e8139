#pragma once

#include <deque>
#include <map>
#include <vector>

#include "analysis/simulation/power.hpp"
#include "analysis/simulation/sms.hpp"
#include "analysis/simulation/time_slicer.hpp"

namespace cotenant::analysis::simulation {

/// Workers whose kernels run side by side: one process, or all the clients of an MPS server.
///
/// Kernels place their thread blocks in their order of arrival, and a block keeps its room until it
/// ends. So a kernel that fills the SMs many times over holds up all that come after it:
///
///     SMs   [ a ][ a ][ a ][ a ][ a ][ a|b ]      b arrived during a's first wave
class context final : public immovable {
 public:
  /// `workers` are by their numbers.
  context(event_queue& events, time_slicer& slicer, power_model& power, const card& constants,
          const std::map<std::size_t, sm_user>& workers);

  void submit(operation& kernel);

 private:
  [[nodiscard]] bool is_low(const operation* kernel) const;
  [[nodiscard]] double hindrance_ns(const operation& kernel) const;
  [[nodiscard]] double longest_wave_ns(const wave& placed) const;
  void enqueue(operation& kernel);
  void place_blocks(double hole);
  void start(wave& placed);
  void run_rounds(const wave& placed);
  void run_once(wave& placed);
  /// Returns the wave's number.
  std::size_t run(const wave& placed, double time_ns);
  void finish(operation& kernel);
  void end(std::size_t number);
  void draw_power();
  void occupy(const wave& placed, int sign);

  event_queue* events_;
  time_slicer* slicer_;
  power_model* power_;
  clock clock_;
  double sms_;
  std::deque<zone> zones_;
  std::vector<client> clients_;
  memory_model memory_{clients_.size()};
  std::vector<operation*> waiting_;
  std::vector<wave> waves_;
  std::vector<std::size_t> ended_waves_;  ///< Places in `waves_` to use again.
  double drawing_ = 0;                    ///< The power of all its blocks.
  double drawn_until_ns_ = 0;
  int kernels_ = 0;
};

}  // namespace cotenant::analysis::simulation
