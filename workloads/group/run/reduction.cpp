#include "workloads/group/run/reduction.hpp"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

namespace cotenant::workloads {

reduction::reduction(reduce_algorithm algorithm, int rank, std::span<void* const> memories,
                     std::size_t input, std::size_t output, std::size_t elements,
                     std::size_t variant_shift)
    : ranks_(static_cast<int>(memories.size())),
      quads_((elements + quad - 1) / quad),
      variant_shift_(variant_shift) {
  std::vector<const float*> inputs;
  std::vector<float*> outputs;
  for (void* const memory : memories) {
    inputs.push_back(at_offset<float>(memory, input));
    outputs.push_back(at_offset<float>(memory, output));
  }
  if (algorithm == reduce_algorithm::direct || ranks_ == 1) {
    const std::uint32_t others = (bit_of(ranks_ - 1) | (bit_of(ranks_ - 1) - 1)) & ~bit_of(rank);
    add_step(others, rank, inputs, ranks_, outputs);
    steps_.push_back({.needs = {.ranks = others, .steps = 2}});
    return;
  }
  const int previous = (rank + ranks_ - 1) % ranks_;
  const int next = (rank + 1) % ranks_;
  const auto own = static_cast<std::size_t>(rank);
  const auto before = static_cast<std::size_t>(previous);

  // The next rank may still be copying an earlier sum from this one's output.
  add_step(bit_of(previous) | bit_of(next), rank - 1, {inputs[own], inputs[before]}, 2,
           {outputs[own]});
  for (int hop = 2; hop < ranks_; ++hop) {
    add_step(bit_of(previous), rank - hop, {inputs[own], outputs[before]}, 1, {outputs[own]});
  }
  for (int hop = 1; hop < ranks_; ++hop) {
    add_step(bit_of(previous), rank + 1 - hop, {outputs[before]}, 0, {outputs[own]});
  }
}

void reduction::add_step(std::uint32_t peers, int chunk, const std::vector<const float*>& sources,
                         int inputs, const std::vector<float*>& targets) {
  // Long chunks begin on 256 bytes, where a warp's accesses are fastest.
  const band part = even_part(quads_, static_cast<std::size_t>(ranks_),
                              static_cast<std::size_t>((chunk + ranks_) % ranks_), 256);
  const std::size_t first = part.first * quad;

  vector_sum sum{.source_count = static_cast<int>(sources.size()),
                 .shifted_sources = inputs,
                 .target_count = static_cast<int>(targets.size()),
                 .quads = part.count};
  const auto chunk_of = [&](auto* vector) { return vector + first; };
  std::ranges::transform(sources, std::begin(sum.sources), chunk_of);
  std::ranges::transform(targets, std::begin(sum.targets), chunk_of);
  witness_step_ = steps_.size();
  witness_index_ = sum.quads > 0 ? std::optional{first + ((sum.quads - 1) * quad)} : std::nullopt;
  steps_.push_back({.needs = {.ranks = peers, .steps = steps_.size() + 1}, .sum = sum});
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
