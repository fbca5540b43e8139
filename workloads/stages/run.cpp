// The stages workload: each rank computes some layers of a chain, and writes its result into the
// next rank's memory. Every query in flight has a buffer of its own there.

#include <cstddef>
#include <memory>
#include <span>
#include <vector>

#include "workloads/products/run/layer_chain.hpp"
#include "workloads/stages/stage_layers.hpp"

namespace cotenant::workloads::stages {
namespace {

class stage_work final : public layer_chain {
 public:
  explicit stage_work(const run_site& site)
      : layer_chain(
            site, layers_before(site.settings, site.rank),
            layers_before(site.settings, site.rank + 1),
            {.count = static_cast<std::size_t>(site.settings.own<product_settings>().side)}),
        rank_(site.rank),
        sums_(reserve(sums_bytes())) {
    // The first rank's inboxes come from no one, so they take the last rank's results.
    while (std::ssize(inboxes_) < site.settings.own<group_settings>().inflight) {
      inboxes_.push_back(reserve(matrix_bytes()));
    }
    reserve_inputs();
  }

  [[nodiscard]] std::vector<group_step> steps(std::span<void* const> memories) override {
    next_ = memories[(static_cast<std::size_t>(rank_) + 1) % memories.size()];
    group_step step{
        .issue = [this](device::stream& queue, const group_query& query) { issue(queue, query); }};
    if (rank_ > 0) {
      step.needs = {.ranks = bit_of(rank_ - 1), .steps = 1};
    }
    return {step};
  }

 protected:
  [[nodiscard]] void* output_of(const group_query& query) const override {
    return at_offset<void>(next_, inboxes_[query.lane]);
  }

 private:
  void issue(device::stream& queue, const group_query& query) const {
    void* const first_x = rank_ == 0 ? input_of(query) : own(inboxes_[query.lane]);
    for (std::size_t layer = 0; layer < layers(); ++layer) {
      queue.launch(product(layer == 0 ? first_x : output_of(query), layer, sums_));
      queue.launch(activation(sums_, layer, query));
    }
  }

  int rank_;
  std::size_t sums_;
  std::vector<std::size_t> inboxes_;
  void* next_ = nullptr;
};

}  // namespace

// NOLINTNEXTLINE(misc-use-internal-linkage): the generated catalog declares it
std::unique_ptr<workload_run> make_run(const run_site& site) {
  return make_group_run(site, std::make_unique<stage_work>(site),
                        site.settings.own<group_settings>().inflight);
}

}  // namespace cotenant::workloads::stages
