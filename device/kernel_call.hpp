#pragma once

#include <array>
#include <cstddef>
#include <cstring>
#include <type_traits>

namespace cotenant::device {

/// A kernel bound to its arguments, small enough to copy through a queue.
///
/// Files with kernels are compiled once per back end. On a GPU the entry launches the kernel on the
/// runtime's stream; on the host it is the kernel, and a queue thread calls it.
class kernel_call {
 public:
  template <auto Entry, class Arguments>
  static kernel_call of(const Arguments& arguments) {
    static_assert(std::is_trivially_copyable_v<Arguments> && sizeof(Arguments) <= capacity);
    kernel_call call;
    std::memcpy(call.arguments_.data(), &arguments, sizeof arguments);
    call.entry_ = [](const void* bytes, void* runtime_stream) {
      Arguments unpacked;
      std::memcpy(&unpacked, bytes, sizeof unpacked);
      Entry(unpacked, runtime_stream);
    };
    return call;
  }

  void operator()(void* runtime_stream) const { entry_(arguments_.data(), runtime_stream); }

 private:
  static constexpr std::size_t capacity = 56;

  void (*entry_)(const void*, void*) = nullptr;
  std::array<std::byte, capacity> arguments_{};
};

}  // namespace cotenant::device
