#include <algorithm>
#include <array>
#include <variant>

#include "device/instruments.hpp"
#include "workloads/sliced/run/schedule.hpp"
#include "workloads/sliced/run/submission.hpp"

namespace cotenant::workloads {
namespace {

/// One call on one stream, with all its arguments worked out before the clock starts.
struct operation {
  struct record {
    device::event* marker;
  };
  struct wait {
    const device::event* marker;
  };

  device::stream* target = nullptr;
  std::variant<device::transfer, device::kernel_call, record, wait> what;

  void issue() const {
    if (const auto* copied = std::get_if<device::transfer>(&what)) {
      target->copy(*copied);
    } else if (const auto* kernel = std::get_if<device::kernel_call>(&what)) {
      target->launch(*kernel);
    } else if (const auto* recorded = std::get_if<record>(&what)) {
      target->record(*recorded->marker);
    } else {
      target->wait_for(*std::get<wait>(what).marker);
    }
  }
};

class stream_submission final : public submission {
 public:
  stream_submission(device::context& context, const workloads::arithmetic& arithmetic,
                    const pipeline_settings& settings, const query_memory& memory,
                    std::span<const int> priorities)
      : device_(&context) {
    for (const int priority : priorities) {
      streams_.push_back(context.create_stream(settings.kind, priority));
    }
    if (settings.null_op != null_stream_op::none) {
      null_stream_ = context.create_stream(stream_kind::null_stream, 0);
      null_source_ = context.allocate(sizeof(float), device::memory_place::pinned);
      null_target_ = context.allocate(sizeof(float), device::memory_place::device);
      *null_source_.on_host<float>() = 0;
    }
    add_operations(arithmetic, settings, memory);
    if (settings.submit == submit_mode::graph) {
      capture_graph();
    }
    choose_ending(settings);
  }

  ~stream_submission() override {
    try {
      await();
      // NOLINTNEXTLINE(bugprone-empty-catch): the first failure is reported
    } catch (const std::exception&) {
    }
  }

  void submit() override {
    if (!graph_) {
      issue_operations();
      return;
    }
    graph_->launch();
    if (graph_end_ != nullptr) {
      streams_.front()->record(*graph_end_);
    }
  }

  void await() override {
    for (device::stream* each : final_streams_) {
      each->synchronize();
    }
    for (device::event* each : final_events_) {
      each->synchronize();
    }
  }

  [[nodiscard]] bool finished() override {
    return std::ranges::all_of(final_streams_, &device::stream::idle) &&
           std::ranges::all_of(final_events_, &device::event::reached);
  }

  [[nodiscard]] device::stream& stream_at(std::size_t index) const override {
    return *streams_.at(index);
  }

 private:
  device::event& new_event() {
    return *events_.emplace_back(device_->create_event(device::event_use::ordering));
  }

  void add_null_operation(const pipeline_settings& settings) {
    if (settings.null_op == null_stream_op::kernel) {
      operations_.push_back({null_stream_.get(), device::empty_kernel()});
    } else {
      operations_.push_back(
          {null_stream_.get(),
           device::transfer{null_target_.on_device<float>(), null_source_.on_host<float>(),
                            sizeof(float), device::copy_direction::upload}});
    }
  }

  void finish_with_event(device::stream& last) {
    device::event* const end = final_events_.emplace_back(&new_event());
    if (graph_) {
      graph_end_ = end;  // inside a graph it would only order the graph's own nodes
    } else {
      operations_.push_back({&last, operation::record{end}});
    }
  }

  void add_operations(const workloads::arithmetic& arithmetic, const pipeline_settings& settings,
                      const query_memory& memory) {
    const std::array hand_overs{&new_event(), &new_event()};
    for (const step& each : schedule_of(settings)) {
      const auto index = static_cast<std::size_t>(each.stream);
      device::stream* const queue = streams_.at(index).get();
      const auto [first, count] = memory.slices().at(static_cast<std::size_t>(each.slice));
      const vectors host = memory.on_host().part(first, count);
      const vectors device_vectors = memory.on_device().part(first, count);
      const std::size_t bytes = count * sizeof(float);
      switch (each.what) {
        case stage::upload:
          operations_.push_back({queue, device::transfer{device_vectors.a, host.a, bytes,
                                                         device::copy_direction::upload,
                                                         memory.bytes_between_inputs()}});
          if (memory.bytes_between_inputs() == 0) {
            operations_.push_back({queue, device::transfer{device_vectors.b, host.b, bytes,
                                                           device::copy_direction::upload}});
          }
          break;
        case stage::kernel:
          operations_.push_back({queue, arithmetic.kernel(device_vectors, each.pass)});
          break;
        case stage::download:
          operations_.push_back({queue, device::transfer{host.c, device_vectors.c, bytes,
                                                         device::copy_direction::download}});
          break;
        case stage::hand_over:
          operations_.push_back({queue, operation::record{hand_overs.at(index)}});
          operations_.push_back(
              {streams_.at(index + 1).get(), operation::wait{hand_overs.at(index)}});
          break;
        case stage::null_op:
          add_null_operation(settings);
          // Nothing else waits for these beside non-blocking streams, and they would pile up.
          if (each.slice + 2 == settings.slice_count() && !queue->blocking()) {
            finish_with_event(*null_stream_);
          }
          break;
      }
    }
  }

  /// A graph begins and ends on one stream, so the others branch off the first and join it again.
  void capture_graph() {
    device::stream* const origin = streams_.front().get();
    std::vector<operation> branching;
    for (const auto& other : std::span{streams_}.subspan(1)) {
      device::event* const branch = &new_event();
      device::event* const join = &new_event();
      branching.push_back({origin, operation::record{branch}});
      branching.push_back({other.get(), operation::wait{branch}});
      operations_.push_back({other.get(), operation::record{join}});
      operations_.push_back({origin, operation::wait{join}});
    }
    operations_.insert(operations_.begin(), branching.begin(), branching.end());
    graph_ = origin->capture([this] { issue_operations(); });
  }

  void choose_ending(const pipeline_settings& settings) {
    // Synchronising a stream that others share would wait for their queries too.
    if (!settings.creates_streams() &&
        (settings.inflight > 1 || settings.sharing == sharing_mode::threads)) {
      finish_with_event(*streams_.front());
    } else if (graph_) {
      final_streams_.push_back(streams_.front().get());
    } else if (settings.order == issue_order::by_engine) {
      final_streams_.push_back(streams_.back().get());
    } else {
      for (const auto& each : streams_) {
        final_streams_.push_back(each.get());
      }
    }
  }

  void issue_operations() const {
    for (const operation& each : operations_) {
      each.issue();
    }
  }

  device::context* device_;
  device::buffer null_source_;  ///< For a copy on the null stream.
  device::buffer null_target_;
  std::vector<std::unique_ptr<device::event>> events_;
  std::vector<std::unique_ptr<device::stream>> streams_;
  std::unique_ptr<device::stream> null_stream_;
  std::vector<operation> operations_;
  std::unique_ptr<device::graph> graph_;

  // A query is complete when all of these are.
  std::vector<device::stream*> final_streams_;
  std::vector<device::event*> final_events_;
  device::event* graph_end_ = nullptr;  ///< The final event of a graph, recorded after a launch.
};

}  // namespace

std::unique_ptr<submission> make_stream_submission(device::context& context,
                                                   const workloads::arithmetic& arithmetic,
                                                   const pipeline_settings& settings,
                                                   const query_memory& memory,
                                                   std::span<const int> priorities) {
  return std::make_unique<stream_submission>(context, arithmetic, settings, memory, priorities);
}

}  // namespace cotenant::workloads
