// The stages workload: each rank computes some layers of a chain, and writes its result into the
// next rank's memory. Every query in flight has a buffer of its own there.

#include <cstddef>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "workloads/products/run/layer_chain.hpp"
#include "workloads/stages/stage_layers.hpp"

namespace cotenant::workloads::stages {
namespace {

class stage_work final : public group_work {
 public:
  explicit stage_work(const run_site& site)
      : rank_(site.rank),
        is_last_(rank_ + 1 == site.settings.procs),
        first_layer_(layers_before(site.settings, rank_)),
        chain_(site.settings.own<product_settings>(), site.context.facts(),
               layers_before(site.settings, rank_ + 1), [&] { site.group->beat(); }) {
    // The first rank's inboxes come from no one, so they take the last rank's results.
    while (std::ssize(inboxes_) < site.settings.own<group_settings>().inflight) {
      inboxes_.push_back(layout_.add(chain_.matrix_bytes()));
    }
    input_ = layout_.add(rank_ == 0 ? chain_.input_bytes() : 0);
    sums_ = layout_.add(chain_.sums_bytes());
    for (int layer = first_layer_; layer < layers_before(site.settings, rank_ + 1); ++layer) {
      weights_.push_back(layout_.add(chain_.matrix_bytes()));
    }
  }

  [[nodiscard]] std::size_t shared_bytes() const override { return layout_.bytes(); }

  void load(device::stream& queue, void* own_memory) override {
    own_ = own_memory;
    if (rank_ == 0) {
      chain_.upload_input(queue, at_offset<void>(own_, input_));
    }
    for (int layer = first_layer_; const std::size_t offset : weights_) {
      chain_.upload_weights(queue, at_offset<void>(own_, offset), layer++, chain_.whole());
    }
  }

  [[nodiscard]] std::vector<group_step> steps(std::span<void* const> memories) override {
    next_ = memories[is_last_ ? 0 : static_cast<std::size_t>(rank_) + 1];
    group_step step{
        .issue = [this](device::stream& queue, const group_query& query) { issue(queue, query); }};
    if (rank_ > 0) {
      step.needs = {.ranks = bit_of(rank_ - 1), .steps = 1};
    }
    return {step};
  }

  [[nodiscard]] std::optional<known_element> witness(const group_query& query) const override {
    return chain_.witness(query);
  }

  void check_output(device::stream& queue, const group_query& query) const override {
    chain_.check(queue, output_of(query), query);
  }

 private:
  [[nodiscard]] void* output_of(const group_query& query) const {
    return at_offset<void>(next_, inboxes_[query.lane]);
  }

  void issue(device::stream& queue, const group_query& query) const {
    auto* const sums = at_offset<float>(own_, sums_);
    void* x = rank_ == 0 ? chain_.input_of(at_offset<void>(own_, input_), query)
                         : at_offset<void>(own_, inboxes_[query.lane]);
    for (const std::size_t& weights : weights_) {
      queue.launch(chain_.product(x, at_offset<void>(own_, weights), chain_.whole(), sums));
      x = output_of(query);
      queue.launch(
          chain_.activation(sums, x, &weights == &weights_.back() ? query.witness : nullptr));
    }
  }

  int rank_;
  bool is_last_;
  int first_layer_;
  layer_chain chain_;
  memory_layout layout_;
  std::vector<std::size_t> inboxes_;
  std::size_t input_ = 0;
  std::size_t sums_ = 0;
  std::vector<std::size_t> weights_;
  void* own_ = nullptr;
  void* next_ = nullptr;
};

}  // namespace

// NOLINTNEXTLINE(misc-use-internal-linkage): the generated catalog declares it
std::unique_ptr<workload_run> make_run(const run_site& site) {
  return make_group_run(site, std::make_unique<stage_work>(site),
                        site.settings.own<group_settings>().inflight);
}

}  // namespace cotenant::workloads::stages
