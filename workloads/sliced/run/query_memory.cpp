#include "workloads/sliced/run/query_memory.hpp"

#include <span>

namespace cotenant::workloads {
namespace {

device::memory_place host_place(memory_kind memory) {
  switch (memory) {
    case memory_kind::pinned:
      return device::memory_place::pinned;
    case memory_kind::mapped:
      return device::memory_place::mapped;
    default:
      return device::memory_place::pageable;
  }
}

/// Whole pages, so that b is aligned as a and c are.
std::size_t joined_stride(const pipeline_settings& settings) {
  constexpr std::size_t page = 4096;
  const auto bytes = static_cast<std::size_t>(settings.size * element_bytes);
  return settings.uploads == upload_mode::joined && settings.makes_copies()
             ? (bytes + page - 1) / page * page
             : 0;
}

/// `buffers` ends with those of a, b and c; or of both inputs, and c.
template <class Address>
vectors view_of(std::span<const device::buffer> buffers, std::size_t count, std::size_t stride,
                Address address) {
  const auto own = buffers.last(stride == 0 ? 3 : 2);
  float* const a = (own.front().*address)();
  return {.a = a,
          .b = stride == 0 ? (own[1].*address)() : a + (stride / sizeof(float)),
          .c = (own.back().*address)(),
          .count = count};
}

}  // namespace

query_memory::query_memory(device::context& context, const pipeline_settings& settings)
    : bytes_between_inputs_(joined_stride(settings)),
      slices_(cut_into_slices(static_cast<std::size_t>(settings.device_elements()),
                              static_cast<std::size_t>(settings.slice_count()),
                              static_cast<std::size_t>(settings.grain), settings.taper)),
      host_(
          allocate(context, host_place(settings.memory), static_cast<std::size_t>(settings.size))),
      device_(settings.memory == memory_kind::mapped
                  ? view_of(buffers_, host_.count, 0, &device::buffer::on_device<float>)
                  : allocate(context, device::memory_place::device, host_.count)) {}

vectors query_memory::allocate(device::context& context, device::memory_place place,
                               std::size_t count) {
  const std::size_t bytes = count * sizeof(float);
  if (bytes_between_inputs_ == 0) {
    buffers_.push_back(context.allocate(bytes, place));
  }
  buffers_.push_back(
      context.allocate(bytes_between_inputs_ == 0 ? bytes : 2 * bytes_between_inputs_, place));
  buffers_.push_back(context.allocate(bytes, place));
  return view_of(buffers_, count, bytes_between_inputs_,
                 place == device::memory_place::device ? &device::buffer::on_device<float>
                                                       : &device::buffer::on_host<float>);
}

}  // namespace cotenant::workloads
