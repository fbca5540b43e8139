#pragma once

#include <cstdint>
#include <vector>

#include "analysis/observation/reader.hpp"

namespace cotenant::analysis {

/// A moment in the life of an operation. It is ready once it has been issued and the one before it
/// in its stream has ended:
///
///     issued ........ ready ---------- start ========== end
///            (its own stream)  (delayed)       (running)
enum class edge_kind : std::uint8_t { ready, start, end };

struct edge {
  std::int64_t time_ns = 0;
  edge_kind kind = edge_kind::ready;
  const activity* operation = nullptr;

  [[nodiscard]] std::size_t worker() const { return static_cast<std::size_t>(operation->worker); }

  /// Whether it proves that its process had the device at that moment.
  [[nodiscard]] bool shows_holder() const {
    return kind != edge_kind::ready && operation->is_kernel();
  }
};

/// The edges of all the operations on one device, in order of time. They point into the recording.
std::vector<edge> edges_on(int device, const recording& recorded, const recording_setup& setup);

}  // namespace cotenant::analysis
