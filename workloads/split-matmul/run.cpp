// The split-matmul workload: each rank multiplies some columns of x by the same rows of W, and an
// all-reduce adds up the partial products. Every rank then has the whole result.

#include <cstddef>
#include <memory>
#include <span>
#include <vector>

#include "workloads/group/run/reduction.hpp"
#include "workloads/products/run/layer_chain.hpp"

namespace cotenant::workloads::split_matmul {
namespace {

band band_of(const run_site& site) {
  // Kernels are fastest on multiples of 16.
  return even_part(static_cast<std::size_t>(site.settings.own<product_settings>().side),
                   static_cast<std::size_t>(site.settings.procs),
                   static_cast<std::size_t>(site.rank), 64);
}

class split_work final : public layer_chain {
 public:
  explicit split_work(const run_site& site)
      : layer_chain(site, 0, site.settings.own<group_settings>().layers.value_or(1), band_of(site)),
        algorithm_(site.settings.own<group_settings>().algorithm),
        rank_(site.rank),
        partial_(reserve(sums_bytes())),
        sums_(site.settings.procs > 1 ? reserve(sums_bytes()) : partial_),
        output_(reserve(matrix_bytes())) {
    reserve_inputs();
  }

  [[nodiscard]] std::vector<group_step> steps(std::span<void* const> memories) override {
    if (memories.size() == 1) {
      return {{.issue = [this](device::stream& queue, const group_query& query) {
        for (std::size_t layer = 0; layer <= layers(); ++layer) {
          issue_between_sums(queue, query, layer);
        }
      }}};
    }
    reduction_ = std::make_unique<reduction>(algorithm_, rank_, memories, partial_, sums_,
                                             sums_bytes() / sizeof(float), 0);
    std::vector<group_step> all;
    for (std::size_t layer = 0; layer <= layers(); ++layer) {
      all.push_back({.issue = [this, layer](device::stream& queue, const group_query& query) {
        issue_between_sums(queue, query, layer);
      }});
      if (layer < layers()) {
        reduction_->append_to(all, false);
      }
    }
    return all;
  }

 protected:
  [[nodiscard]] void* output_of(const group_query& /*query*/) const override {
    return own(output_);
  }

 private:
  /// The activation that ends the layer before, and this layer's partial product.
  void issue_between_sums(device::stream& queue, const group_query& query,
                          std::size_t layer) const {
    if (layer > 0) {
      queue.launch(activation(sums_, layer - 1, query));
    }
    if (layer < layers()) {
      queue.launch(product(layer == 0 ? input_of(query) : own(output_), layer, partial_));
    }
  }

  reduce_algorithm algorithm_;
  int rank_;
  std::size_t partial_;
  std::size_t sums_;
  std::size_t output_;
  std::unique_ptr<reduction> reduction_;
};

}  // namespace

// NOLINTNEXTLINE(misc-use-internal-linkage): the generated catalog declares it
std::unique_ptr<workload_run> make_run(const run_site& site) {
  return make_group_run(site, std::make_unique<split_work>(site));
}

}  // namespace cotenant::workloads::split_matmul
