#pragma once

#include <array>
#include <deque>

#include "analysis/simulation/card.hpp"
#include "analysis/simulation/operation.hpp"

namespace cotenant::analysis::simulation {

/// One engine for each direction, which serves whole copies in their order of arrival. The engines
/// take no part in time slicing.
class copy_engines final : public immovable {
 public:
  copy_engines(event_queue& events, const card& constants)
      : events_(&events),
        duplex_speed_(constants.duplex_speed),
        directions_{{{.time = clock{events, 0}}, {.time = clock{events, 0}}}} {}

  void submit(operation& copy);

  [[nodiscard]] bool uploads_for_other_than(std::size_t worker) const {
    const auto& uploads = directions_.front().queue;
    return !uploads.empty() && uploads.front()->worker != worker;
  }

 private:
  struct direction {
    clock time;
    std::deque<operation*> queue;  ///< The first is running.
  };

  void start_next(direction& own);
  void share_link();

  event_queue* events_;
  double duplex_speed_;
  std::array<direction, 2> directions_;
};

}  // namespace cotenant::analysis::simulation
