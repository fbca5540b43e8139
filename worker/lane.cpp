#include "worker/lane.hpp"

#include <algorithm>

#include "worker/kernels/instruments.hpp"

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

lane::lane(device& on, const workload& work, const settings& values,
           std::span<const int> priorities, std::uint64_t seed)
    : memory_(values.memory),
      slices_(cut_into_slices(static_cast<std::size_t>(values.size),
                              static_cast<std::size_t>(values.slice_count()), work.grain())),
      host_(allocate(on, host_place(memory_), static_cast<std::size_t>(values.size))),
      device_(memory_ == memory_kind::mapped
                  ? view_of(buffers_, host_.count, &buffer::on_device<float>)
                  : allocate(on, memory_place::device, host_.count)),
      verifier_(work, host_, slices_, values.refill, seed) {
  for (const int priority : priorities) {
    streams_.push_back(on.create_stream(values.kind, priority));
  }
  if (values.null_op != null_stream_op::none) {
    null_stream_ = on.create_stream(stream_kind::null_stream, 0);
    scratch_.a =
        buffers_.emplace_back(on.allocate(sizeof(float), memory_place::pinned)).on_host<float>();
    scratch_.c =
        buffers_.emplace_back(on.allocate(sizeof(float), memory_place::device)).on_device<float>();
    *scratch_.a = 0;
  }
  add_operations(on, work, values);
}

lane::~lane() {
  // After a wrong result other queries are still in flight, and must not outlive their buffers.
  try {
    await();
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): the first failure is reported
  }
}

vectors lane::allocate(device& on, memory_place place, std::size_t count) {
  for (int i = 0; i < 3; ++i) {
    buffers_.push_back(on.allocate(count * sizeof(float), place));
  }
  return view_of(
      std::span{buffers_}.last(3), count,
      place == memory_place::device ? &buffer::on_device<float> : &buffer::on_host<float>);
}

event& lane::new_event(device& on) {
  return *events_.emplace_back(on.create_event(event_use::ordering));
}

void lane::add_null_operation(const settings& values) {
  if (values.null_op == null_stream_op::kernel) {
    operations_.push_back({null_stream_.get(), empty_kernel()});
  } else {
    operations_.push_back({null_stream_.get(), transfer{scratch_.c, scratch_.a, sizeof(float),
                                                        copy_direction::upload}});
  }
}

void lane::add_operations(device& on, const workload& work, const settings& values) {
  const auto finish_with_event = [&](stream& last) {
    operations_.push_back({&last, operation::record{final_events_.emplace_back(&new_event(on))}});
  };
  const std::array hand_overs{&new_event(on), &new_event(on)};
  for (const step& each : schedule_of(values)) {
    const auto index = static_cast<std::size_t>(each.stream);
    stream* const queue = streams_.at(index).get();
    const auto [first, count] = slices_.at(static_cast<std::size_t>(each.slice));
    const vectors host = host_.part(first, count);
    const vectors there = device_.part(first, count);
    const std::size_t bytes = count * sizeof(float);
    switch (each.what) {
      case stage::upload:
        operations_.push_back({queue, transfer{there.a, host.a, bytes, copy_direction::upload}});
        operations_.push_back({queue, transfer{there.b, host.b, bytes, copy_direction::upload}});
        break;
      case stage::kernel:
        operations_.push_back({queue, work.kernel(there, each.pass)});
        break;
      case stage::download:
        operations_.push_back({queue, transfer{host.c, there.c, bytes, copy_direction::download}});
        break;
      case stage::hand_over:
        operations_.push_back({queue, operation::record{hand_overs.at(index)}});
        operations_.push_back(
            {streams_.at(index + 1).get(), operation::wait{hand_overs.at(index)}});
        break;
      case stage::null_op:
        add_null_operation(values);
        // Nothing else waits for these beside non-blocking streams, and they would pile up.
        if (each.slice + 2 == values.slice_count() && !queue->blocking()) {
          finish_with_event(*null_stream_);
        }
        break;
    }
  }
  // Synchronising a stream that others share would wait for their queries too.
  if (!values.creates_streams() &&
      (values.inflight > 1 || values.sharing == sharing_mode::threads)) {
    finish_with_event(*streams_.front());
  } else if (values.order == issue_order::by_engine) {
    final_streams_.push_back(streams_.back().get());
  } else {
    for (const auto& each : streams_) {
      final_streams_.push_back(each.get());
    }
  }
}

void lane::copy_whole(float* to, const float* from, copy_direction direction) {
  streams_.front()->copy({to, from, host_.count * sizeof(float), direction});
  streams_.front()->synchronize();
}

void lane::poison_outputs() {
  verifier_.poison_output();
  if (memory_ != memory_kind::mapped) {
    copy_whole(device_.c, host_.c, copy_direction::upload);
  }
}

void lane::verify() {
  if (memory_ == memory_kind::resident) {
    copy_whole(device_.a, host_.a, copy_direction::upload);
    copy_whole(device_.b, host_.b, copy_direction::upload);
  }
  poison_outputs();
  submit();
  await();
  check_everything();
  poison_outputs();
}

void lane::prepare() {
  if (memory_ != memory_kind::resident) {
    verifier_.prepare_query();
  }
}

void lane::await() {
  for (stream* each : final_streams_) {
    each->synchronize();
  }
  for (event* each : final_events_) {
    each->synchronize();
  }
}

bool lane::finished() const {
  return std::ranges::all_of(final_streams_, &stream::idle) &&
         std::ranges::all_of(final_events_, &event::reached);
}

void lane::check_everything() {
  if (memory_ == memory_kind::resident) {
    copy_whole(host_.c, device_.c, copy_direction::download);
  }
  verifier_.check_everything();
}

}  // namespace cotenant
