#pragma once

#include <cmath>
#include <map>
#include <vector>

#include "analysis/simulation/memory.hpp"
#include "analysis/simulation/operation.hpp"
#include "analysis/simulation/time_slicer.hpp"
#include "model/support/unit_set.hpp"

namespace cotenant::analysis::simulation {

/// How one worker uses the SMs.
struct sm_user {
  unit_set mask;              ///< Empty for all.
  std::optional<int> most;    ///< An MPS share: so many at once, wherever they are.
  bool low_priority = false;  ///< Its kernels wait for those of the others.
  memory_traits memory;
};

/// Workers whose kernels run side by side: one process, or all the clients of an MPS server.
///
/// Kernels place their thread blocks in their order of arrival, and a block keeps its room until it
/// ends. So a kernel that fills the SMs many times over holds up all that come after it:
///
///     SMs   [ a ][ a ][ a ][ a ][ a ][ a|b ]      b arrived during a's first wave
class context final : public immovable {
 public:
  /// `workers` are by their numbers.
  context(event_queue& events, time_slicer& slicer, const card& constants,
          const std::map<std::size_t, sm_user>& workers);

  void submit(operation& kernel);

 private:
  /// SMs that the same workers may use. Room is counted in SMs, and a block takes a part of one.
  struct zone {
    double room = 0;
    double thin_room = 0;  ///< What the waves take that are spread thinly over their SMs.
    double busy_sms = 0;   ///< The SMs that those waves keep busy, though they leave room there.
    bool is_shared = false;
    bool is_claimed = false;  ///< An earlier kernel waits for its room.
  };
  struct client {
    std::vector<std::size_t> zones;
    double room = 0;                 ///< What its share still allows.
    double held = 0;                 ///< The room that its blocks have.
    double power = 0;                ///< What they draw.
    double launched_ns = -HUGE_VAL;  ///< When its last kernel came.
    bool low_priority = false;
    memory_traits memory;
  };
  /// Blocks of one kernel that start and end together.
  struct wave {
    operation* kernel = nullptr;
    zone* place = nullptr;
    std::int64_t blocks = 0;
    double room = 0;
    double sms = 0;  ///< Those that it runs on. More than its room if it is spread thinly.
    memory_load load;
    double power = 0;

    [[nodiscard]] wave part(std::int64_t count) const;
  };

  [[nodiscard]] bool is_low(const operation* kernel) const;
  [[nodiscard]] double hindrance_ns(const operation& kernel) const;
  void enqueue(operation& kernel);
  void place_blocks(double hole);
  [[nodiscard]] double time_share_of(const operation& kernel) const;
  [[nodiscard]] wave wave_of(operation& kernel, zone& place, std::int64_t blocks,
                             double hole) const;
  [[nodiscard]] double crowding_of(const wave& placed) const;
  [[nodiscard]] double time_wave(wave& placed) const;
  void start(wave placed);
  void run(const wave& placed, double time_ns);
  void finish(operation& kernel);
  void end(std::size_t number);
  void occupy(const wave& placed, int sign);

  event_queue* events_;
  time_slicer* slicer_;
  clock clock_;
  std::vector<zone> zones_;
  std::vector<client> clients_;
  memory_model memory_{clients_.size()};
  std::vector<operation*> waiting_;
  std::vector<wave> waves_;
  std::vector<std::size_t> ended_waves_;  ///< Places in `waves_` to use again.
  double power_ = 0;                      ///< What the blocks of all clients draw.
  int kernels_ = 0;
};

}  // namespace cotenant::analysis::simulation
