#include "workloads/sliced/run/query_memory.hpp"

#include <span>

namespace cotenant {
namespace {

memory_place host_place(memory_kind memory) {
  switch (memory) {
    case memory_kind::pinned:
      return memory_place::pinned;
    case memory_kind::mapped:
      return memory_place::mapped;
    default:
      return memory_place::pageable;
  }
}

/// Whole pages, so that b is aligned as a and c are.
std::size_t joined_stride(const settings& values) {
  constexpr std::size_t page = 4096;
  const auto bytes = static_cast<std::size_t>(values.size * element_bytes);
  return values.uploads == upload_mode::joined && values.makes_copies()
             ? (bytes + page - 1) / page * page
             : 0;
}

/// `buffers` ends with those of a, b and c; or of both inputs, and c.
template <class Address>
vectors view_of(std::span<const buffer> buffers, std::size_t count, std::size_t stride,
                Address address) {
  const auto own = buffers.last(stride == 0 ? 3 : 2);
  float* const a = (own.front().*address)();
  return {.a = a,
          .b = stride == 0 ? (own[1].*address)() : a + (stride / sizeof(float)),
          .c = (own.back().*address)(),
          .count = count};
}

}  // namespace

query_memory::query_memory(device& on, const workload& work, const settings& values)
    : bytes_between_inputs_(joined_stride(values)),
      slices_(cut_into_slices(static_cast<std::size_t>(values.size),
                              static_cast<std::size_t>(values.slice_count()), work.grain(),
                              values.taper)),
      host_(allocate(on, host_place(values.memory), static_cast<std::size_t>(values.size))),
      device_(values.memory == memory_kind::mapped
                  ? view_of(buffers_, host_.count, 0, &buffer::on_device<float>)
                  : allocate(on, memory_place::device, host_.count)) {}

vectors query_memory::allocate(device& on, memory_place place, std::size_t count) {
  const std::size_t bytes = count * sizeof(float);
  if (bytes_between_inputs_ == 0) {
    buffers_.push_back(on.allocate(bytes, place));
  }
  buffers_.push_back(
      on.allocate(bytes_between_inputs_ == 0 ? bytes : 2 * bytes_between_inputs_, place));
  buffers_.push_back(on.allocate(bytes, place));
  return view_of(
      buffers_, count, bytes_between_inputs_,
      place == memory_place::device ? &buffer::on_device<float> : &buffer::on_host<float>);
}

}  // namespace cotenant
