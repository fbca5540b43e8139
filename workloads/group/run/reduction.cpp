#include "workloads/group/run/reduction.hpp"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

namespace cotenant::workloads {

reduction::reduction(reduce_algorithm algorithm, int rank, const std::vector<buffers>& ranks,
                     std::size_t elements, std::size_t variant_shift)
    : ranks_(static_cast<int>(ranks.size())),
      quads_((elements + quad - 1) / quad),
      variant_shift_(variant_shift) {
  if (algorithm == reduce_algorithm::ring && ranks_ > 1) {
    plan_ring(rank, ranks);
  } else {
    plan_direct(rank, ranks);
  }
}

void reduction::add_step(std::uint32_t peers, int chunk, const std::vector<const float*>& sources,
                         int inputs, const std::vector<float*>& targets) {
  // Long chunks begin on 256 bytes, where a warp's accesses are fastest.
  const auto ranks = static_cast<std::size_t>(ranks_);
  const std::size_t grain = quads_ / ranks >= 256 ? 16 : 1;
  const auto edge = [&](std::size_t index) {
    return index == ranks ? quads_ : quads_ / grain * index / ranks * grain;
  };
  const auto index = static_cast<std::size_t>((chunk + ranks_) % ranks_);
  const std::size_t first = edge(index) * quad;

  vector_sum sum{.source_count = static_cast<int>(sources.size()),
                 .shifted_sources = inputs,
                 .target_count = static_cast<int>(targets.size()),
                 .quads = edge(index + 1) - edge(index)};
  const auto chunk_of = [&](auto* vector) { return vector + first; };
  std::ranges::transform(sources, std::begin(sum.sources), chunk_of);
  std::ranges::transform(targets, std::begin(sum.targets), chunk_of);
  witness_step_ = steps_.size();
  witness_index_ = sum.quads > 0 ? std::optional{first + ((sum.quads - 1) * quad)} : std::nullopt;
  steps_.push_back({.needs = {.ranks = peers, .steps = steps_.size() + 1}, .sum = sum});
}

void reduction::plan_ring(int rank, const std::vector<buffers>& ranks) {
  const int previous = (rank + ranks_ - 1) % ranks_;
  const int next = (rank + 1) % ranks_;
  const buffers& own = ranks[static_cast<std::size_t>(rank)];
  const buffers& before = ranks[static_cast<std::size_t>(previous)];

  // The next rank may still be copying an earlier sum from this one's output.
  add_step(bit_of(previous) | bit_of(next), rank - 1, {own.input, before.input}, 2, {own.output});
  for (int hop = 2; hop < ranks_; ++hop) {
    add_step(bit_of(previous), rank - hop, {own.input, before.output}, 1, {own.output});
  }
  for (int hop = 1; hop < ranks_; ++hop) {
    add_step(bit_of(previous), rank + 1 - hop, {before.output}, 0, {own.output});
  }
}

void reduction::plan_direct(int rank, const std::vector<buffers>& ranks) {
  const std::uint32_t others = (bit_of(ranks_ - 1) | (bit_of(ranks_ - 1) - 1)) & ~bit_of(rank);
  std::vector<const float*> inputs;
  std::vector<float*> outputs;
  for (const buffers& each : ranks) {
    inputs.push_back(each.input);
    outputs.push_back(each.output);
  }
  add_step(others, rank, inputs, ranks_, outputs);
  steps_.push_back({.needs = {.ranks = others, .steps = 2}});
}

void reduction::append_to(std::vector<group_step>& steps, bool writes_witness) const {
  const std::size_t earlier = steps.size() - 1;
  for (const planned_step& planned : steps_) {
    group_step& step = steps.emplace_back(group_step{.needs = planned.needs});
    step.needs.steps += earlier;
    if (planned.sum.quads > 0) {
      step.can_wait = planned.sum.quads <= quads_in_one_block;
      step.can_signal = true;
      step.issue = [sum = &planned.sum, shift = variant_shift_,
                    is_witness = writes_witness && &planned == &steps_[witness_step_]](
                       device::stream& queue, const group_query& query) {
        queue.launch(sum_call({.sum = sum,
                               .shift = shift * query.variant,
                               .witness = is_witness ? query.witness : nullptr,
                               .counters = query.counters}));
      };
    }
  }
}

}  // namespace cotenant::workloads
