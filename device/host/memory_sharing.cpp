#include "device/memory_sharing.hpp"

#include <cstddef>
#include <memory>
#include <string>
#include <system_error>
#include <utility>

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <fmt/format.h>

#include "ipc/system/descriptor.hpp"
#include "model/support/quantities.hpp"

namespace cotenant::device {
namespace {

buffer mapping_of(ipc::descriptor file, std::size_t bytes) {
  void* const memory = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, file.get(), 0);
  if (memory == MAP_FAILED) {
    throw std::system_error(errno, std::generic_category(), "cannot map shared memory");
  }
  // Others open it through its descriptor, which therefore has to stay open.
  return {memory,
          [bytes, kept = std::make_shared<ipc::descriptor>(std::move(file))](void* mapped) {
            munmap(mapped, bytes);
          },
          memory};
}

buffer view_of(void* memory) {
  return {memory, [](void* /*borrowed*/) {}, memory};
}

}  // namespace

shared_memory allocate_shared(std::size_t bytes, bool /*for_other_processes*/) {
  const std::string doing =
      fmt::format("cannot allocate {} of shared memory", bytes_text(static_cast<double>(bytes)));
  ipc::descriptor file{ipc::checked(memfd_create("cotenant-rank", MFD_CLOEXEC), doing)};
  if (const int error = posix_fallocate(file.get(), 0, static_cast<off_t>(bytes)); error != 0) {
    throw std::system_error(error, std::generic_category(), doing);
  }
  memory_handle handle{.pid = getpid(), .bytes = bytes};
  fmt::format_to_n(handle.token.data(), handle.token.size() - 1, "/proc/{}/fd/{}", handle.pid,
                   file.get());
  buffer memory = mapping_of(std::move(file), bytes);
  handle.address = memory.on_device<void>();
  return {.memory = std::move(memory), .handle = handle};
}

buffer open_shared(const memory_handle& handle) {
  if (handle.pid == getpid()) {
    return view_of(handle.address);
  }
  return mapping_of(ipc::descriptor{ipc::checked(open(handle.token.data(), O_RDWR | O_CLOEXEC),
                                                 "cannot open another rank's memory")},
                    handle.bytes);
}

buffer map_host_memory(void* first, std::size_t /*bytes*/) { return view_of(first); }

}  // namespace cotenant::device
