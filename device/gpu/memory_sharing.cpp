#include "device/memory_sharing.hpp"

#include <cstddef>
#include <cstring>

#include <unistd.h>

#include <fmt/format.h>

#include "device/gpu/runtime.hpp"
#include "model/support/quantities.hpp"

namespace cotenant::device {
namespace {

static_assert(sizeof(vendor::ipc_handle) == sizeof(memory_handle::token));

int current_device() {
  int index = 0;
  check(vendor::get_device(&index), "asking for the current device");
  return index;
}

void reach_other_device(int index) {
  if (const auto code = vendor::enable_peer_access(index, 0); code != vendor::peer_access_is_on) {
    check(code, "reaching the memory of a rank on another device");
  }
  static_cast<void>(vendor::take_last_error());
}

}  // namespace

shared_memory allocate_shared(std::size_t bytes, bool for_other_processes) {
  void* address = nullptr;
  check(vendor::allocate_device(&address, bytes),
        fmt::format("allocating {} of device memory", bytes_text(static_cast<double>(bytes)))
            .c_str());
  shared_memory made{
      .memory = {address, [](void* owned) { static_cast<void>(vendor::free_device(owned)); },
                 address},
      .handle = {.pid = getpid(), .device = current_device(), .address = address, .bytes = bytes}};
  if (for_other_processes) {
    vendor::ipc_handle exported{};
    check(vendor::export_memory(&exported, address),
          "offering device memory to other processes, which --sharing threads does not need");
    std::memcpy(made.handle.token.data(), &exported, sizeof exported);
  }
  return made;
}

buffer open_shared(const memory_handle& handle) {
  if (handle.pid == getpid()) {
    if (handle.device != current_device()) {
      reach_other_device(handle.device);
    }
    return {handle.address, [](void* /*borrowed*/) {}, handle.address};
  }
  vendor::ipc_handle exported{};
  std::memcpy(&exported, handle.token.data(), sizeof exported);
  void* address = nullptr;
  check(vendor::import_memory(&address, exported, vendor::import_from_any_device),
        "opening another rank's device memory");
  return {address, [](void* opened) { static_cast<void>(vendor::close_imported(opened)); },
          address};
}

buffer map_host_memory(void* first, std::size_t bytes) {
  check(vendor::register_host(first, bytes, vendor::register_as_mapped),
        "pinning the ranks' counters, which --peer-wait host does not need");
  void* address = nullptr;
  const auto mapped = vendor::device_address_of(&address, first, 0);
  buffer registered{first, [](void* pinned) { static_cast<void>(vendor::unregister_host(pinned)); },
                    address};
  check(mapped, "mapping host memory");
  return registered;
}

}  // namespace cotenant::device
