#pragma once

#include <cstddef>

#include "device/device.hpp"

namespace cotenant::workloads {

/// How one lane's query reaches the device. Destroying it waits for what is in flight, which after
/// a wrong result would otherwise outlive its buffers.
class submission : public immovable {
 public:
  /// Issues the query without waiting for it.
  virtual void submit() = 0;

  /// Returns when the query's results are in host memory.
  virtual void await() = 0;

  /// Whether `await` would return at once.
  [[nodiscard]] virtual bool finished() = 0;

  /// One of the streams that carry the query.
  [[nodiscard]] virtual device::stream& stream_at(std::size_t index) const = 0;
};

}  // namespace cotenant::workloads
