#pragma once

#include <memory>
#include <span>
#include <variant>
#include <vector>

#include "workloads/sliced/run/query_memory.hpp"
#include "workloads/sliced/run/submission.hpp"

namespace cotenant::workloads {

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

/// A query as operations on streams of its own, issued call by call or as one graph.
class stream_submission final : public submission {
 public:
  /// `priorities` has one entry for each stream in use.
  stream_submission(device::context& context, const workloads::arithmetic& arithmetic,
                    const pipeline_settings& settings, const query_memory& memory,
                    std::span<const int> priorities);
  ~stream_submission() override;

  void submit() override;
  void await() override;
  [[nodiscard]] bool finished() override;
  [[nodiscard]] device::stream& stream_at(std::size_t index) const override {
    return *streams_.at(index);
  }

 private:
  device::event& new_event();
  void add_operations(const workloads::arithmetic& arithmetic, const pipeline_settings& settings,
                      const query_memory& memory);
  void add_null_operation(const pipeline_settings& settings);
  void finish_with_event(device::stream& last);
  void choose_ending(const pipeline_settings& settings);
  void capture_graph();
  void issue_operations() const;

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

}  // namespace cotenant::workloads
