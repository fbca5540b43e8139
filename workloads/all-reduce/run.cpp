// The all-reduce workload: every rank gets the sum of all ranks' vectors.
//
// Rank r holds r + 1 times a common pattern of small whole numbers, so the sum is exact in any
// order and has a closed form.

#include <cstddef>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "workloads/group/run/reduction.hpp"

namespace cotenant::workloads::all_reduce {
namespace {

constexpr std::size_t variant_shift = 64;

float pattern_at(std::size_t index) {
  constexpr std::size_t prime = 8191;
  return static_cast<float>(1 + (index % prime));
}

class all_reduce_work final : public group_work {
 public:
  explicit all_reduce_work(const run_site& site)
      : settings_(site.settings.own<group_settings>()),
        rank_(site.rank),
        ranks_(site.settings.procs),
        elements_(static_cast<std::size_t>(settings_.size)),
        input_elements_(elements_ + (most_variants * variant_shift)),
        input_(reserve(input_elements_ * sizeof(float))),
        output_(reserve(elements_ * sizeof(float))) {}

  void load(device::stream& queue, void* own_memory) override {
    std::vector<float> values(input_elements_);
    for (std::size_t index = 0; index < values.size(); ++index) {
      values[index] = pattern_at(index) * static_cast<float>(rank_ + 1);
    }
    upload(queue, at_offset<float>(own_memory, input_), values);
    own_output_ = at_offset<float>(own_memory, output_);
  }

  [[nodiscard]] std::vector<group_step> steps(std::span<void* const> memories) override {
    reduction_ = std::make_unique<reduction>(settings_.algorithm, rank_, memories, input_, output_,
                                             elements_, variant_shift);
    std::vector<group_step> all(1);  // the input is ready as soon as the rank has begun
    reduction_->append_to(all, true);
    return all;
  }

  [[nodiscard]] std::optional<known_element> witness(const group_query& query) const override {
    const auto index = reduction_->witness_index();
    return index ? std::optional{known_element{.index = *index, .value = answer(*index, query)}}
                 : std::nullopt;
  }

  void check_output(device::stream& queue, const group_query& query) const override {
    const std::vector<float> found = download<float>(queue, own_output_, elements_);
    for (std::size_t index = 0; index < elements_; ++index) {
      check_element(index, found[index], answer(index, query));
    }
  }

 private:
  [[nodiscard]] float answer(std::size_t index, const group_query& query) const {
    return pattern_at(index + (query.variant * variant_shift)) *
           static_cast<float>(ranks_ * (ranks_ + 1)) / 2;
  }

  group_settings settings_;
  int rank_;
  int ranks_;
  std::size_t elements_;
  std::size_t input_elements_;
  std::size_t input_;
  std::size_t output_;
  const float* own_output_ = nullptr;
  std::unique_ptr<reduction> reduction_;
};

}  // namespace

// NOLINTNEXTLINE(misc-use-internal-linkage): the generated catalog declares it
std::unique_ptr<workload_run> make_run(const run_site& site) {
  return make_group_run(site, std::make_unique<all_reduce_work>(site));
}

}  // namespace cotenant::workloads::all_reduce
