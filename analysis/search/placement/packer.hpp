#pragma once

#include "analysis/search/placement/mix_knowledge.hpp"

namespace cotenant::analysis {

/// One GPU of a placement under way.
struct slot {
  mix held;
  std::set<std::size_t> pinned;  ///< The services that have to stay on it.
  int number = 0;                ///< 0 unless an earlier placement had it.
};

/// What GPUs cost. One beyond its kind's count costs more than any number of others, and a share
/// costs a trifle, so that no service is divided for nothing.
class price_list {
 public:
  /// `in_use` are GPUs that leave fewer of their kind for those that are priced.
  explicit price_list(const fleet& asked, std::vector<int> in_use = {});

  [[nodiscard]] double of(const std::vector<slot>& gpus) const;
  /// The price of one more, when there are so many of its kind.
  [[nodiscard]] double of_next(std::size_t kind, int count) const;
  [[nodiscard]] double of_a_share() const { return of_a_share_; }

 private:
  const fleet* asked_;
  std::vector<int> in_use_;
  double scale_ = 0;
  double of_a_share_ = 1e-6;
};

/// The number of each kind.
std::vector<int> counts_of(const fleet& asked, const std::vector<slot>& gpus);

struct packing_limits {
  double price = 0;     ///< A packing must cost less.
  double risk = 1;      ///< The most for a mix.
  double effort_s = 0;  ///< The most that predicting a mix may cost.
  int steps = 0;
};

struct packing {
  std::optional<std::vector<slot>> gpus;  ///< Null if none was found.
  int steps = 0;
};

/// Packs the shares of some GPUs anew, as cheaply as it can by branch and bound, into mixes that
/// are not known or guessed to fail. A service that lies wholly on them may get another number of
/// shares.
packing repack(const fleet& asked, const fleet_sizes& sizes, const mix_knowledge& known,
               const price_list& prices, const std::vector<slot>& gpus, packing_limits limits);

}  // namespace cotenant::analysis
