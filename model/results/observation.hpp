#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "model/support/json_fwd.hpp"
#include "model/support/names.hpp"

namespace cotenant::inline model {

struct observed_stream {
  int id = 0;
  std::optional<int> priority;
  std::vector<int> queues;  ///< The hardware queues that its kernels went through.
};

struct observed_kernel {
  std::string name;
  double per_s = 0;
  double share = 0;  ///< Share of the time of all the tenant's kernels.
};

/// Why work that had been issued was not running, or what ran beside it.
enum class delay_kind : std::uint8_t {
  turn,            ///< Another process had its time slice.
  switching,       ///< The device was changing from one process to another.
  copy,            ///< The copy engine was busy with another worker's copy.
  units,           ///< Another worker's kernels were running on the device.
  stream,          ///< Another thread's work was ahead in the same stream.
  queue,           ///< Another of the worker's streams held the same hardware queue.
  kernel_overlap,  ///< No delay in itself: both workers had kernels running.
  copy_overlap,    ///< No delay in itself: both were copying in the same direction.
};
constexpr auto names_of(delay_kind) {
  return names("turn", "switching", "copy", "units", "stream", "queue", "kernel-overlap",
               "copy-overlap");
}

struct observed_delay {
  std::size_t tenant = 0;  ///< The tenant that caused it, which may be the same one.
  delay_kind kind = delay_kind::turn;
  double time = 0;
};

/// Bytes a second.
struct copied_bytes {
  double pinned_up = 0;
  double pinned_down = 0;
  double pageable_up = 0;
  double pageable_down = 0;
  double within_device = 0;
};

/// What one tenant did in the observed window. Counts and times are per second of the window,
/// summed over the tenant's workers. Divide by `qps` to get them per query.
struct tenant_observation {
  std::optional<std::string> problem;  ///< Why it could not be seen. Nothing else is then set.
  bool used_cuda = true;               ///< False if none of its processes initialised CUDA.
  double qps = 0;

  double kernels = 0;
  double launches = 0;  ///< Calls that launched kernels. A graph is one.
  double waits = 0;
  double turns = 0;             ///< Times that one of its processes was given the device.
  double unmasked_kernels = 0;  ///< Kernels that ran outside the worker's mask.
  copied_bytes copied;

  double busy = 0;  ///< A kernel was running, not counting other processes' time slices.
  double uploading = 0;
  double downloading = 0;
  double active = 0;    ///< A kernel or a copy was running, with the same exception.
  double pending = 0;   ///< Something had been issued and had not finished.
  double awaited = 0;   ///< The host had nothing more to issue until the device had finished.
  double any_busy = 0;  ///< As `busy`, but workers that run side by side count once.
  double width = 0;     ///< Share of its units that its kernels had thread blocks for.

  std::vector<observed_stream> streams;  ///< The first few streams of its first worker.
  int unlisted_streams = 0;
  std::vector<observed_kernel> top_kernels;
  std::vector<observed_delay> delays;

  [[nodiscard]] std::size_t stream_count() const {
    return streams.size() + static_cast<std::size_t>(unlisted_streams);
  }

  /// False for figures that no tenant could have.
  [[nodiscard]] bool plausible(std::size_t tenants) const;
};

COTENANT_DECLARE_JSON(observed_stream, observed_kernel, observed_delay, copied_bytes,
                      tenant_observation)

}  // namespace cotenant::inline model
