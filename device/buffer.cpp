#include "device/buffer.hpp"

#include <new>
#include <stdexcept>

#include "model/support/quantities.hpp"

namespace cotenant::device {

buffer buffer::from_heap(std::size_t bytes) {
  static constexpr std::align_val_t page{4096};
  void* const memory = ::operator new(bytes, page, std::nothrow);
  if (memory == nullptr) {
    throw std::runtime_error("out of host memory, asking for " +
                             bytes_text(static_cast<double>(bytes)));
  }
  return {memory, [](void* owned) { ::operator delete(owned, page); }, memory};
}

}  // namespace cotenant::device
