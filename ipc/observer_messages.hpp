#pragma once

// How the observer, which the CUDA driver loads into a worker's processes, talks to the launcher.
// Requests come through the segment's control block. Every process appends its answers to one file:
//
//     a line of JSON | its operations and waits, raw | a line of JSON | ...
//
// In a program that the launcher did not start, the observer listens on a socket for `launcher
// watch`. A request is then one byte, an observer_order, and each gets one such answer. A
// connection carries `describe`, or else `record` and `deliver`.

#include <chrono>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/results/recording.hpp"

namespace cotenant::ipc {

constexpr const char* injection_variable = "CUDA_INJECTION64_PATH";
constexpr const char* observer_file_variable = "COTENANT_OBSERVER_FILE";
/// The units that the observer is to confine its process to, as ranges. Empty for all.
constexpr const char* observer_mask_variable = "COTENANT_OBSERVER_MASK";

/// Not empty if the observer is to count kernel launches in its worker's slot, in every window.
constexpr const char* observer_counting_variable = "COTENANT_OBSERVER_COUNTS";

/// What `launcher watch` calls a process.
constexpr const char* process_name_variable = "COTENANT_NAME";

/// Programs outlive an upgrade of cotenant, so its number changes with the layout of the messages.
constexpr std::string_view observer_socket_prefix = "cotenant-observer-1-";
static_assert(sizeof(activity) == 80 && sizeof(host_wait) == 24);

/// An observer stops recording by itself if a watcher is silent for this long.
constexpr std::chrono::seconds longest_burst{4};

/// The most operations that one process keeps of a window, and the most waits. With what it
/// takes to match and send them, that is under 100 MB.
constexpr std::size_t most_recorded_operations = 400'000;

/// A device as one process sees it.
struct seen_device {
  std::string uuid_digits;
  int units = 0;         ///< An MPS share counts, and a mask does not.
  bool is_open = false;  ///< The process has its primary context.
};

struct observer_message {
  int pid = 0;
  std::size_t worker = 0;     ///< The first slot of the process.
  std::uint32_t answers = 0;  ///< The word of a request, or 0 for a process that has just attached.
  bool parting = false;  ///< The process is exiting, and this is its answer to the coming `deliver`
                         ///< or `describe`.
  std::optional<std::string> problem;  ///< Why the request could not be met.

  // The answer to `describe`.
  std::optional<bool> mps_client;
  std::optional<int> units_granted;  ///< Null until a mask has been applied.
  std::optional<int> units_counted;
  std::string name;
  std::vector<seen_device> devices;

  // The answer to `deliver`, in which workers are slots.
  std::map<std::size_t, worker_recording> workers;
  std::vector<std::string> names;
  std::vector<activity> activities;
  std::vector<host_wait> waits;
};

std::string encode(const observer_message& message);

/// Takes the first message off the front of `bytes`. Null if it is not all there yet. Throws
/// input_error or json::exception if it is damaged.
std::optional<observer_message> take_message(std::string_view& bytes);

}  // namespace cotenant::ipc
