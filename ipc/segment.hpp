#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include <boost/interprocess/mapped_region.hpp>

#include "ipc/control.hpp"
#include "ipc/group/group_seat.hpp"
#include "ipc/slot.hpp"
#include "ipc/system/descriptor.hpp"

namespace cotenant::ipc {

/// How a worker finds the segment, and which of its slots (a comma list) are its own.
constexpr const char* segment_variable = "COTENANT_SEGMENT";
constexpr const char* slots_variable = "COTENANT_SLOTS";

/// The slots in a value of that variable. Throws input_error.
std::vector<std::size_t> parse_slots(std::string_view list);

/// What a process is told if it was built from another version of ipc/ than the launcher.
constexpr const char* other_version_message =
    "the program's client library and the launcher are from different versions of cotenant; "
    "rebuild or reinstall the library from the launcher's version";

/// The memory in which the launcher and the workers of one trial meet:
///
///     header | control | job text | slot 0: state, text, seat | slot 1: ...
///
/// It is a memfd, reached through /proc/PID/fd/N. So it has no name to leak, needs no /dev/shm, is
/// private to the user, and survives wrappers that close descriptors.
class segment {
 public:
  static segment create(std::string_view job_text, std::size_t workers, std::size_t text_bytes);

  /// Throws std::runtime_error if the path is not a segment of this layout version.
  static segment attach(const std::string& path);

  [[nodiscard]] const std::string& path() const { return path_; }
  [[nodiscard]] std::size_t worker_count() const { return header_.workers; }
  [[nodiscard]] std::string_view job_text() const;
  /// Replaces the job text with one of at most the same length. No worker may be reading it.
  void replace_job_text(std::string_view text) const;
  /// Whether the process that created the segment has died.
  [[nodiscard]] bool has_lost_its_creator() const;

  /// Abandons the trial if the creator has died.
  void watch_creator() const;
  [[nodiscard]] control& controls() const;
  [[nodiscard]] slot slot_of(std::size_t worker) const;
  [[nodiscard]] group_seat& seat_of(std::size_t worker) const;
  /// The counter of the queue that a worker of this rank shares with the rest of its tenant.
  [[nodiscard]] std::atomic<std::uint64_t>& tickets_of(std::size_t worker, int rank) const {
    return slot_of(worker - static_cast<std::size_t>(rank)).state().next_ticket;
  }

 private:
  struct header {
    std::uint64_t magic = 0;
    std::uint64_t layout_version = 0;
    std::uint64_t creator_pid = 0;
    std::uint64_t workers = 0;
    std::uint64_t job_bytes = 0;
    std::uint64_t text_bytes = 0;

    [[nodiscard]] std::size_t slot_offset(std::size_t worker) const;
  };

  explicit segment(std::string path);
  [[nodiscard]] char* at(std::size_t offset) const;

  std::string path_;
  boost::interprocess::mapped_region region_;
  descriptor memory_;
  header header_;  ///< A private copy: a worker could overwrite the shared one.
};

}  // namespace cotenant::ipc
