#pragma once

#include <memory>
#include <span>
#include <vector>

#include "workloads/sliced/run/operation.hpp"
#include "workloads/sliced/run/query_memory.hpp"
#include "workloads/sliced/run/submission.hpp"

namespace cotenant {

/// A query as operations on streams of its own, issued call by call or as one graph.
class stream_submission final : public submission {
 public:
  /// `priorities` has one entry for each stream in use.
  stream_submission(device& on, const workload& work, const settings& values,
                    const query_memory& memory, std::span<const int> priorities);
  ~stream_submission() override;

  void submit() override;
  void await() override;
  [[nodiscard]] bool finished() override;
  [[nodiscard]] stream& stream_at(std::size_t index) const override { return *streams_.at(index); }

 private:
  event& new_event();
  void add_operations(const workload& work, const settings& values, const query_memory& memory);
  void add_null_operation(const settings& values);
  void finish_with_event(stream& last);
  void choose_ending(const settings& values);
  void capture_graph();
  void issue_operations() const;

  device* device_;
  buffer null_source_;  ///< For a copy on the null stream.
  buffer null_target_;
  std::vector<std::unique_ptr<event>> events_;
  std::vector<std::unique_ptr<stream>> streams_;
  std::unique_ptr<stream> null_stream_;
  std::vector<operation> operations_;
  std::unique_ptr<graph> graph_;

  // A query is complete when all of these are.
  std::vector<stream*> final_streams_;
  std::vector<event*> final_events_;
  event* graph_end_ = nullptr;  ///< Recorded after each launch of the graph, if it is one of them.
};

}  // namespace cotenant
