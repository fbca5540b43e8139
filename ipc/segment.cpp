#include "ipc/segment.hpp"

#include <algorithm>
#include <cstring>
#include <fstream>
#include <new>
#include <stdexcept>

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include <boost/interprocess/file_mapping.hpp>

#include "model/support/text.hpp"

namespace cotenant::ipc {
namespace {

constexpr std::uint64_t segment_magic = 0x746e616e65746f63;  // "cotenant"
// The build derives this from the sources of ipc/, so no change to the layout or to its meaning can
// go unnoticed by a client library that was built earlier.
constexpr std::uint64_t segment_layout_version = COTENANT_IPC_FINGERPRINT;
constexpr std::size_t control_offset = cache_line_bytes;
constexpr std::size_t job_offset = control_offset + sizeof(control);

constexpr std::size_t whole_lines(std::size_t bytes) {
  return (bytes + cache_line_bytes - 1) / cache_line_bytes * cache_line_bytes;
}

}  // namespace

std::vector<std::size_t> parse_slots(std::string_view list) {
  std::vector<std::size_t> slots;
  for (const std::string& number : split(list, ',')) {
    slots.push_back(static_cast<std::size_t>(parse_count(number)));
  }
  return slots;
}

std::size_t segment::header::slot_offset(std::size_t worker) const {
  return job_offset + whole_lines(job_bytes) +
         (worker * (sizeof(slot_state) + whole_lines(text_bytes) + sizeof(group_seat)));
}

segment::segment(std::string path) : path_(std::move(path)) {
  namespace bip = boost::interprocess;
  try {
    region_ =
        bip::mapped_region(bip::file_mapping(path_.c_str(), bip::read_write), bip::read_write);
  } catch (const bip::interprocess_exception& error) {
    throw std::runtime_error("cannot map the shared segment " + path_ + ": " + error.what());
  }
}

segment segment::create(std::string_view job_text, std::size_t workers, std::size_t text_bytes) {
  const header layout{.magic = segment_magic,
                      .layout_version = segment_layout_version,
                      .creator_pid = static_cast<std::uint64_t>(getpid()),
                      .workers = workers,
                      .job_bytes = job_text.size(),
                      .text_bytes = text_bytes};
  const std::string doing = "cannot create the shared segment";
  descriptor memory{checked(memfd_create("cotenant", MFD_CLOEXEC | MFD_ALLOW_SEALING), doing)};
  checked(fchmod(memory.get(), S_IRUSR | S_IWUSR), doing);
  // Allocated now and sealed, so that neither a shortage nor a worker can cause SIGBUS later.
  if (const int error =
          posix_fallocate(memory.get(), 0, static_cast<off_t>(layout.slot_offset(workers)));
      error != 0) {
    throw std::system_error(error, std::generic_category(), doing);
  }
  checked(fcntl(memory.get(), F_ADD_SEALS, F_SEAL_SHRINK | F_SEAL_GROW), doing);

  segment created{"/proc/" + std::to_string(getpid()) + "/fd/" + std::to_string(memory.get())};
  created.memory_ = std::move(memory);
  created.header_ = layout;
  std::memcpy(created.at(0), &layout, sizeof layout);
  new (created.at(control_offset)) control;
  std::ranges::copy(job_text, created.at(job_offset));
  for (std::size_t worker = 0; worker < workers; ++worker) {
    new (created.at(layout.slot_offset(worker))) slot_state;
    new (created.at(layout.slot_offset(worker + 1) - sizeof(group_seat))) group_seat;
  }
  return created;
}

segment segment::attach(const std::string& path) {
  segment attached{path};
  header& layout = attached.header_;
  const std::size_t size = attached.region_.get_size();
  if (size >= job_offset) {
    std::memcpy(&layout, attached.at(0), sizeof layout);
  }
  if (layout.magic != segment_magic) {
    throw std::runtime_error(path + " is not a cotenant segment");
  }
  if (layout.layout_version != segment_layout_version) {
    throw std::runtime_error(other_version_message);
  }
  if (std::max({layout.workers, layout.job_bytes, layout.text_bytes}) > size ||
      layout.slot_offset(layout.workers) != size) {
    throw std::runtime_error("the shared segment " + path + " is damaged");
  }
  return attached;
}

char* segment::at(std::size_t offset) const {
  return static_cast<char*>(region_.get_address()) + offset;
}

std::string_view segment::job_text() const { return {at(job_offset), header_.job_bytes}; }

void segment::replace_job_text(std::string_view text) const {
  if (text.size() > header_.job_bytes) {
    throw std::length_error("the next window's job does not fit the shared segment");
  }
  std::fill(std::ranges::copy(text, at(job_offset)).out, at(job_offset + header_.job_bytes), ' ');
}

bool segment::has_lost_its_creator() const {
  if (access(path_.c_str(), F_OK) == 0) {
    return false;
  }
  if (errno == ENOENT) {
    return true;
  }
  // Access is denied if the creator is a zombie, but also if this program has changed its user.
  std::string status;
  std::getline(std::ifstream{"/proc/" + std::to_string(header_.creator_pid) + "/status"}, status,
               '\0');
  return status.find("\nState:\tZ") != std::string::npos;
}

void segment::watch_creator() const {
  if (has_lost_its_creator()) {
    controls().advance(directive::abandon);
  }
}

control& segment::controls() const {
  return *std::launder(reinterpret_cast<control*>(at(control_offset)));
}

slot segment::slot_of(std::size_t worker) const {
  if (worker >= header_.workers) {
    throw std::out_of_range("the shared segment has no such worker");
  }
  char* const start = at(header_.slot_offset(worker));
  return {*std::launder(reinterpret_cast<slot_state*>(start)),
          {start + sizeof(slot_state), header_.text_bytes}};
}

group_seat& segment::seat_of(std::size_t worker) const {
  static_cast<void>(slot_of(worker));  // throws if there is none
  return *std::launder(
      reinterpret_cast<group_seat*>(at(header_.slot_offset(worker + 1) - sizeof(group_seat))));
}

}  // namespace cotenant::ipc
