#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "client/observer/cupti.hpp"
#include "ipc/control.hpp"
#include "ipc/observer_messages.hpp"
#include "model/support/immovable.hpp"

namespace cotenant::client {

/// What is to be recorded. Its functions are called from any thread.
struct recording_scope {
  std::function<std::optional<ipc::window>()> window;
  std::vector<std::size_t> workers{0};  ///< The slots of the process.
  std::function<std::size_t()> calling_worker = [] { return std::size_t{0}; };
  /// The program runs on meanwhile. Its streams are then not listed, and each launch of a graph is
  /// kept as a wait, so that the time which recording adds to it is known.
  bool is_burst = false;
};

/// Records one process's kernels, copies and waits in a window, in bounded memory. A
/// process has one, which lives as long as the process does.
class recorder final : public immovable {
 public:
  recorder(driver_calls& calls, recording_scope scope);

  /// Throws std::runtime_error.
  void start();
  /// False if records were lost.
  bool stop();

  /// Stops, and hands over what was recorded. Kernels of any context but `masked` are counted as
  /// outside the mask. Throws std::runtime_error.
  void deliver(ipc::observer_message& answer, std::optional<std::uint32_t> masked);

 private:
  struct issuing_call {
    int worker = 0;
    std::int64_t time_ns = 0;
  };

  /// All that belongs to one window.
  struct contents {
    std::unordered_map<std::uint32_t, issuing_call> calls;  ///< By CUPTI's correlation id.
    /// The number of kernels, by worker and context.
    std::map<std::pair<std::size_t, std::uint32_t>, std::int64_t> kernels;
    std::map<int, int> priorities;
    std::map<std::string, int, std::less<>> names;
    std::vector<activity> activities;
    std::vector<host_wait> waits;
    std::int64_t complete_until_ns = INT64_MAX;

    /// Whether a list of this size can take an entry of that time. If not, the record ends there.
    bool has_room(std::size_t size, std::int64_t time_ns);
  };

  // CUPTI's buffer callbacks carry no pointer of ours.
  static inline std::atomic<recorder*> instance{nullptr};
  static void lend_buffer(std::uint8_t** memory, std::size_t* bytes, std::size_t* most_records);
  static void take_buffer(CUcontext context, std::uint32_t stream, std::uint8_t* memory,
                          std::size_t bytes, std::size_t filled);

  void note_call(const CUpti_CallbackData& call);
  void note_record(const CUpti_Activity& record, const ipc::window& window);
  void note_kernel(const CUpti_ActivityKernel9& kernel, const ipc::window& window);

  /// Null if the operation lies outside the window, or there is no room for it.
  template <class Record>
  activity* keep(const Record& record, const ipc::window& window);

  recording_scope scope_;
  std::int64_t cupti_to_monotonic_ns_ = 0;
  std::atomic<bool> recording_ = false;
  std::atomic<int> buffers_lent_ = 0;
  std::mutex guard_;
  contents contents_;
};

}  // namespace cotenant::client
