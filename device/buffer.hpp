#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <utility>

namespace cotenant::device {

enum class memory_place : std::uint8_t { device, pinned, pageable, mapped };

/// Owns one allocation. Which of its two addresses may be used depends on its place.
class buffer {
 public:
  using release_function = std::function<void(void*)>;

  buffer() = default;
  buffer(void* owned, release_function release, void* device_address)
      : owned_(owned, std::move(release)), device_address_(device_address) {}

  /// Ordinary host memory, aligned to a page. Throws std::runtime_error if there is too little.
  static buffer from_heap(std::size_t bytes);

  template <class T>
  [[nodiscard]] T* on_host() const {
    return static_cast<T*>(owned_.get());
  }

  template <class T>
  [[nodiscard]] T* on_device() const {
    return static_cast<T*>(device_address_);
  }

 private:
  std::unique_ptr<void, release_function> owned_;
  void* device_address_ = nullptr;
};

}  // namespace cotenant::device
