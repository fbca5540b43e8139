#pragma once

// The room on the SMs, and where thread blocks go in it. Room is counted in SMs, and a block takes
// a part of one.

#include <cmath>
#include <vector>

#include "analysis/simulation/memory.hpp"
#include "analysis/simulation/operation.hpp"
#include "model/support/unit_set.hpp"

namespace cotenant::analysis::simulation {

/// Room is added and taken in fractions, so less than this is none.
constexpr double rounding = 1e-6;

/// Shorter blocks end one by one all over the SMs. Longer ones that share an SM end together.
constexpr double long_block_ns = 20'000;

/// The conditions in which a program's thread blocks take their recipe's time, and how they answer
/// to worse ones.
struct block_traits {
  int sms = 1;
  double share_of_sms = 1;
  double clock_slowdown = 1;  ///< What its own power costs it in a closed loop.
  /// The share by which their time grows for each unit of memory queueing.
  double sensitivity = 1;
};

/// How one worker uses the SMs.
struct sm_user {
  unit_set mask;              ///< Empty for all.
  std::optional<int> most;    ///< An MPS share: so many at once, wherever they are.
  bool low_priority = false;  ///< Its kernels wait for those of the others.
  block_traits blocks;
};

/// SMs that the same workers may use.
struct zone {
  double sms = 0;
  double room = 0;
  double thin_room = 0;  ///< What the waves take that are spread thinly over their SMs.
  double thin_sms = 0;   ///< The SMs that those waves are on.
  double busy_sms = 0;   ///< The part of those SMs that they keep busy, though they leave room.
  double scattered = 0;  ///< The sum of its waves' scattered room.
  double luck = 0.5;     ///< How badly that room happens to lie for clusters, from 0 to 1.
  bool is_shared = false;
  bool is_claimed = false;  ///< An earlier kernel waits for its room.
};

/// A worker, and what its blocks hold.
struct client : sm_user {
  std::vector<zone*> zones;
  double room = 0;  ///< What its share still allows.
  double held = 0;
  double scattered = 0;
  double launched_ns = -HUGE_VAL;  ///< When its last kernel came.
};

/// Blocks of one kernel that end together.
struct wave {
  operation* kernel = nullptr;
  client* owner = nullptr;
  zone* place = nullptr;
  std::int64_t blocks = 0;
  double room = 0;
  double sms = 0;        ///< Those that it runs on. More than its room if it is spread thinly.
  double scattered = 0;  ///< The part of its room that keeps others' clusters from finding theirs.
  memory_load load;
  double power = 0;
  double delay_ns = 0;  ///< Before its first blocks start.
  double block_ns = 0;
  double ends_ns = 0;

  [[nodiscard]] wave part(std::int64_t count) const;
  void add(const wave& more);
  /// The part of an SM that it frees at a time, as it ends.
  [[nodiscard]] double hole() const;
  /// Takes its room with a `sign` of 1, and gives it back with -1.
  void occupy(int sign) const;
  /// Sets its scattered room.
  void scatter();
};

/// The blocks of a kernel that can start in this zone now, which may be none. `hole` is that of a
/// wave that has just ended, or 0.
wave next_wave(operation& kernel, client& owner, zone& place, double hole);

}  // namespace cotenant::analysis::simulation
