#include "worker/query_memory.hpp"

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

template <class Address>
vectors view_of(std::span<const buffer> three, std::size_t count, Address address) {
  return {.a = (three[0].*address)(),
          .b = (three[1].*address)(),
          .c = (three[2].*address)(),
          .count = count};
}

}  // namespace

query_memory::query_memory(device& on, const workload& work, const settings& values)
    : slices_(cut_into_slices(static_cast<std::size_t>(values.size),
                              static_cast<std::size_t>(values.slice_count()), work.grain(),
                              values.taper)),
      host_(allocate(on, host_place(values.memory), static_cast<std::size_t>(values.size))),
      device_(values.memory == memory_kind::mapped
                  ? view_of(buffers_, host_.count, &buffer::on_device<float>)
                  : allocate(on, memory_place::device, host_.count)) {}

vectors query_memory::allocate(device& on, memory_place place, std::size_t count) {
  for (int i = 0; i < 3; ++i) {
    buffers_.push_back(on.allocate(count * sizeof(float), place));
  }
  return view_of(
      std::span{buffers_}.last(3), count,
      place == memory_place::device ? &buffer::on_device<float> : &buffer::on_host<float>);
}

}  // namespace cotenant
