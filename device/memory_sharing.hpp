#pragma once

#include <array>
#include <cstddef>

#include "device/buffer.hpp"

namespace cotenant::device {

// Memory that several workers use. Each back end defines these functions, which act on the device
// that the calling thread has opened. Failures are std::runtime_error.

/// What another worker needs in order to open some device memory.
struct memory_handle {
  int pid = 0;
  int device = 0;
  void* address = nullptr;  ///< For threads of the same process.
  std::size_t bytes = 0;
  std::array<char, 64> token{};  ///< The runtime's own handle, for other processes.
};

struct shared_memory {
  buffer memory;
  memory_handle handle;
};

/// Allocates device memory that other workers can open. Keep it until they have closed it.
shared_memory allocate_shared(std::size_t bytes, bool for_other_processes);

/// Another worker's memory, or the caller's own. Destroying the buffer closes it.
buffer open_shared(const memory_handle& handle);

/// Lets streams and kernels reach host memory that exists already, in whole pages.
buffer map_host_memory(void* first, std::size_t bytes);

}  // namespace cotenant::device
