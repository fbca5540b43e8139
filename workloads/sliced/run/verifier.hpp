#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "workloads/sliced/run/arithmetic.hpp"
#include "workloads/sliced/run/slicing.hpp"

namespace cotenant::workloads {

/// Writes the inputs of one query's host vectors and checks their output.
class verifier {
 public:
  /// Fills the inputs with random values. With `refill`, every query rewrites them all.
  verifier(const workloads::arithmetic& arithmetic, const vectors& host,
           std::span<const slice> slices, bool refill, std::uint64_t seed);

  void poison_output() const;

  /// Changes one input in each slice, and poisons the result that depends on it.
  void prepare_query();

  /// Throws wrong_result unless the results that prepare_query poisoned are right.
  void check_query() const;

  /// Throws wrong_result unless every result is right. If that would take over a second, it checks
  /// only that all were written and that a random sample is right.
  void check_everything() const;

 private:
  /// A change to one input, with its answer worked out beforehand.
  struct spot_check {
    float* input;
    std::size_t index;
    float usual;
    float changed;
    float answer;
  };

  const workloads::arithmetic* arithmetic_;
  vectors host_;
  std::vector<float> masters_;  ///< Both inputs, for refilling.
  std::size_t slice_count_;
  std::vector<spot_check> spots_;  ///< Rounds of one spot per slice.
  std::size_t next_round_ = 0;
  std::span<const spot_check> planted_;
};

}  // namespace cotenant::workloads
