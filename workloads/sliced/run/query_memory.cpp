#include "workloads/sliced/run/query_memory.hpp"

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

}  // namespace

query_memory::query_memory(device::context& context, const pipeline_settings& settings)
    : bytes_between_inputs_(joined_stride(settings)),
      slices_(cut_into_slices(static_cast<std::size_t>(settings.device_elements()),
                              static_cast<std::size_t>(settings.slice_count()),
                              static_cast<std::size_t>(settings.grain), settings.taper)),
      host_(
          allocate(context, host_place(settings.memory), static_cast<std::size_t>(settings.size))),
      device_(settings.memory == memory_kind::mapped
                  ? vectors{buffers_[0].on_device<float>(), buffers_[1].on_device<float>(),
                            buffers_[2].on_device<float>(), host_.count}
                  : allocate(context, device::memory_place::device, host_.count)) {}

vectors query_memory::allocate(device::context& context, device::memory_place place,
                               std::size_t count) {
  const auto new_buffer = [&](std::size_t floats) {
    const device::buffer& made =
        buffers_.emplace_back(context.allocate(floats * sizeof(float), place));
    return place == device::memory_place::device ? made.on_device<float>() : made.on_host<float>();
  };
  const std::size_t stride = bytes_between_inputs_ / sizeof(float);
  float* const a = new_buffer(stride == 0 ? count : 2 * stride);
  float* const b = stride == 0 ? new_buffer(count) : a + stride;
  return {.a = a, .b = b, .c = new_buffer(count), .count = count};
}

}  // namespace cotenant::workloads
