#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "workloads/group/group_settings.hpp"
#include "workloads/group/kernels.hpp"
#include "workloads/group/run/group_work.hpp"

namespace cotenant::workloads {

/// One rank's steps of an all-reduce: afterwards every rank's output is the sum of all inputs. The
/// vector is cut into a chunk for each rank.
///
///     ring     n - 1 times: add the previous rank's partial sum of a chunk to the own input
///              n - 1 times: copy a finished chunk from the previous rank
///     direct   once: sum the own chunk of every input, and write it to every output
class reduction {
 public:
  /// `input` and `output` are offsets into every rank's memory. Those buffers hold `elements`
  /// rounded up to whole quads. A query reads the inputs from its variant times `variant_shift` on.
  reduction(reduce_algorithm algorithm, int rank, std::span<void* const> memories,
            std::size_t input, std::size_t output, std::size_t elements, std::size_t variant_shift);

  /// Appends its steps. They follow a step in which each rank makes its input ready, and is done
  /// with its output. They refer to this object.
  void append_to(std::vector<group_step>& steps, bool writes_witness) const;

  /// The element that this rank's last kernel writes to the witness. Null if its chunk is empty.
  [[nodiscard]] std::optional<std::size_t> witness_index() const { return witness_index_; }

 private:
  /// A step, with its needs counted from the one that makes the input ready.
  struct planned_step {
    peer_progress needs;
    vector_sum sum{};
  };

  /// Adds a step on one chunk, which begins once `peers` are as far as this rank. The first
  /// `inputs` sources are inputs.
  void add_step(std::uint32_t peers, int chunk, const std::vector<const float*>& sources,
                int inputs, const std::vector<float*>& targets);

  int ranks_;
  std::size_t quads_;
  std::size_t variant_shift_;
  std::vector<planned_step> steps_;
  std::size_t witness_step_ = 0;
  std::optional<std::size_t> witness_index_;
};

}  // namespace cotenant::workloads
