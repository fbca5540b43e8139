// The split-matmul workload: each rank multiplies some columns of x by the same rows of W, and an
// all-reduce adds up the partial products. Every rank then has the whole result.

#include <cstddef>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "workloads/group/run/reduction.hpp"
#include "workloads/products/run/layer_chain.hpp"

namespace cotenant::workloads::split_matmul {
namespace {

layer_chain::band band_of(const run_site& site) {
  const auto side = static_cast<std::size_t>(site.settings.own<product_settings>().side);
  const auto ranks = static_cast<std::size_t>(site.settings.procs);
  // Kernels are fastest on multiples of 16.
  const std::size_t grain = side / ranks >= 64 ? 16 : 1;
  const auto edge = [&](std::size_t rank) {
    return rank == ranks ? side : side / grain * rank / ranks * grain;
  };
  const auto rank = static_cast<std::size_t>(site.rank);
  return {.first = edge(rank), .count = edge(rank + 1) - edge(rank)};
}

class split_work final : public group_work {
 public:
  explicit split_work(const run_site& site)
      : settings_(site.settings.own<group_settings>()),
        rank_(site.rank),
        band_(band_of(site)),
        chain_(site.settings.own<product_settings>(), site.context.facts(),
               settings_.layers.value_or(1), [&] { site.group->beat(); }),
        partial_(layout_.add(chain_.sums_bytes())),
        sums_(site.settings.procs > 1 ? layout_.add(chain_.sums_bytes()) : partial_),
        input_(layout_.add(chain_.input_bytes())),
        output_(layout_.add(chain_.matrix_bytes())) {
    while (std::ssize(weights_) < settings_.layers.value_or(1)) {
      weights_.push_back(layout_.add(chain_.bytes_of(band_.count)));
    }
  }

  [[nodiscard]] std::size_t shared_bytes() const override { return layout_.bytes(); }

  void load(device::stream& queue, void* own_memory) override {
    own_ = own_memory;
    chain_.upload_input(queue, own(input_));
    for (int layer = 0; const std::size_t offset : weights_) {
      chain_.upload_weights(queue, own(offset), layer++, band_);
    }
  }

  [[nodiscard]] std::vector<group_step> steps(std::span<void* const> memories) override {
    if (memories.size() == 1) {
      return {{.issue = [this](device::stream& queue, const group_query& query) {
        for (std::size_t layer = 0; layer <= weights_.size(); ++layer) {
          issue_between_sums(queue, query, layer);
        }
      }}};
    }
    std::vector<reduction::buffers> ranks;
    for (void* const memory : memories) {
      ranks.push_back(
          {.input = at_offset<float>(memory, partial_), .output = at_offset<float>(memory, sums_)});
    }
    reduction_ = std::make_unique<reduction>(settings_.algorithm, rank_, ranks,
                                             chain_.sums_bytes() / sizeof(float), 0);
    std::vector<group_step> all;
    for (std::size_t layer = 0; layer <= weights_.size(); ++layer) {
      all.push_back({.issue = [this, layer](device::stream& queue, const group_query& query) {
        issue_between_sums(queue, query, layer);
      }});
      if (layer < weights_.size()) {
        reduction_->append_to(all, false);
      }
    }
    return all;
  }

  [[nodiscard]] std::optional<known_element> witness(const group_query& query) const override {
    return chain_.witness(query);
  }

  void check_output(device::stream& queue, const group_query& query) const override {
    chain_.check(queue, own(output_), query);
  }

 private:
  [[nodiscard]] void* own(std::size_t offset) const { return at_offset<void>(own_, offset); }

  /// The activation that ends the layer before, and this layer's partial product.
  void issue_between_sums(device::stream& queue, const group_query& query,
                          std::size_t layer) const {
    const bool is_end = layer == weights_.size();
    if (layer > 0) {
      queue.launch(chain_.activation(at_offset<float>(own_, sums_), own(output_),
                                     is_end ? query.witness : nullptr));
    }
    if (!is_end) {
      queue.launch(chain_.product(layer == 0 ? chain_.input_of(own(input_), query) : own(output_),
                                  own(weights_[layer]), band_, at_offset<float>(own_, partial_)));
    }
  }

  group_settings settings_;
  int rank_;
  layer_chain::band band_;
  layer_chain chain_;
  memory_layout layout_;
  std::size_t partial_;
  std::size_t sums_;
  std::size_t input_;
  std::size_t output_;
  std::vector<std::size_t> weights_;
  void* own_ = nullptr;
  std::unique_ptr<reduction> reduction_;
};

}  // namespace

// NOLINTNEXTLINE(misc-use-internal-linkage): the generated catalog declares it
std::unique_ptr<workload_run> make_run(const run_site& site) {
  return make_group_run(site, std::make_unique<split_work>(site));
}

}  // namespace cotenant::workloads::split_matmul
