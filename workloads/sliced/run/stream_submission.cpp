#include "workloads/sliced/run/stream_submission.hpp"

#include <algorithm>
#include <array>

#include "device/instruments.hpp"
#include "workloads/sliced/run/schedule.hpp"

namespace cotenant {

stream_submission::stream_submission(device& on, const workload& work, const settings& values,
                                     const query_memory& memory, std::span<const int> priorities)
    : device_(&on) {
  for (const int priority : priorities) {
    streams_.push_back(on.create_stream(values.kind, priority));
  }
  if (values.null_op != null_stream_op::none) {
    null_stream_ = on.create_stream(stream_kind::null_stream, 0);
    null_source_ = on.allocate(sizeof(float), memory_place::pinned);
    null_target_ = on.allocate(sizeof(float), memory_place::device);
    *null_source_.on_host<float>() = 0;
  }
  add_operations(work, values, memory);
  if (values.submit == submit_mode::graph) {
    capture_graph();
  }
  choose_ending(values);
}

stream_submission::~stream_submission() {
  try {
    await();
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): the first failure is reported
  }
}

event& stream_submission::new_event() {
  return *events_.emplace_back(device_->create_event(event_use::ordering));
}

void stream_submission::add_null_operation(const settings& values) {
  if (values.null_op == null_stream_op::kernel) {
    operations_.push_back({null_stream_.get(), empty_kernel()});
  } else {
    operations_.push_back({null_stream_.get(),
                           transfer{null_target_.on_device<float>(), null_source_.on_host<float>(),
                                    sizeof(float), copy_direction::upload}});
  }
}

void stream_submission::finish_with_event(stream& last) {
  event* const end = final_events_.emplace_back(&new_event());
  if (graph_) {
    graph_end_ = end;  // inside a graph it would only order the graph's own nodes
  } else {
    operations_.push_back({&last, operation::record{end}});
  }
}

void stream_submission::add_operations(const workload& work, const settings& values,
                                       const query_memory& memory) {
  const std::array hand_overs{&new_event(), &new_event()};
  for (const step& each : schedule_of(values)) {
    const auto index = static_cast<std::size_t>(each.stream);
    stream* const queue = streams_.at(index).get();
    const auto [first, count] = memory.slices().at(static_cast<std::size_t>(each.slice));
    const vectors host = memory.on_host().part(first, count);
    const vectors there = memory.on_device().part(first, count);
    const std::size_t bytes = count * sizeof(float);
    switch (each.what) {
      case stage::upload:
        operations_.push_back({queue, transfer{there.a, host.a, bytes, copy_direction::upload,
                                               memory.bytes_between_inputs()}});
        if (memory.bytes_between_inputs() == 0) {
          operations_.push_back({queue, transfer{there.b, host.b, bytes, copy_direction::upload}});
        }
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
}

/// A graph begins and ends on one stream, so the others branch off the first and join it again.
void stream_submission::capture_graph() {
  stream* const origin = streams_.front().get();
  std::vector<operation> branching;
  for (const auto& other : std::span{streams_}.subspan(1)) {
    event* const branch = &new_event();
    event* const join = &new_event();
    branching.push_back({origin, operation::record{branch}});
    branching.push_back({other.get(), operation::wait{branch}});
    operations_.push_back({other.get(), operation::record{join}});
    operations_.push_back({origin, operation::wait{join}});
  }
  operations_.insert(operations_.begin(), branching.begin(), branching.end());
  graph_ = origin->capture([this] { issue_operations(); });
}

void stream_submission::choose_ending(const settings& values) {
  // Synchronising a stream that others share would wait for their queries too.
  if (!values.creates_streams() &&
      (values.inflight > 1 || values.sharing == sharing_mode::threads)) {
    finish_with_event(*streams_.front());
  } else if (graph_) {
    final_streams_.push_back(streams_.front().get());
  } else if (values.order == issue_order::by_engine) {
    final_streams_.push_back(streams_.back().get());
  } else {
    for (const auto& each : streams_) {
      final_streams_.push_back(each.get());
    }
  }
}

void stream_submission::issue_operations() const {
  for (const operation& each : operations_) {
    each.issue();
  }
}

void stream_submission::submit() {
  if (!graph_) {
    issue_operations();
    return;
  }
  graph_->launch();
  if (graph_end_ != nullptr) {
    streams_.front()->record(*graph_end_);
  }
}

void stream_submission::await() {
  for (stream* each : final_streams_) {
    each->synchronize();
  }
  for (event* each : final_events_) {
    each->synchronize();
  }
}

bool stream_submission::finished() {
  return std::ranges::all_of(final_streams_, &stream::idle) &&
         std::ranges::all_of(final_events_, &event::reached);
}

}  // namespace cotenant
