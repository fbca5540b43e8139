#pragma once

#include <cstddef>
#include <memory>
#include <span>

#include "workloads/sliced/run/query_memory.hpp"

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

/// A query as operations on streams of its own, issued call by call or as one graph. `priorities`
/// has one entry for each stream in use.
std::unique_ptr<submission> make_stream_submission(device::context& context,
                                                   const workloads::arithmetic& arithmetic,
                                                   const pipeline_settings& settings,
                                                   const query_memory& memory,
                                                   std::span<const int> priorities);

}  // namespace cotenant::workloads
