#pragma once

// What the workloads that multiply matrices share.

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "model/settings/setting_spec.hpp"
#include "workloads/query_profile.hpp"

namespace cotenant::workloads {

enum class product_library : std::uint8_t { own, blas };
constexpr auto names_of(product_library) { return names("own", "blas"); }

enum class product_precision : std::uint8_t { fp32, fp16 };
constexpr auto names_of(product_precision) { return names("fp32", "fp16"); }

struct product_settings {
  int side{};
  product_library library{};
  product_precision precision{};

  [[nodiscard]] bool is_half() const { return precision == product_precision::fp16; }
  [[nodiscard]] std::size_t input_bytes() const { return is_half() ? 2 : 4; }
  [[nodiscard]] double area() const { return static_cast<double>(side) * side; }

  /// The demand of so many products that read and write so many bytes in all.
  [[nodiscard]] query_demand demand(int products, double bytes) const;

  /// Throws input_error if they contradict each other.
  void check() const;

  /// The change that leaves an eighth of the arithmetic.
  [[nodiscard]] setting_changes half_the_side() const {
    return {{"matrix", std::to_string(side / 2)}};
  }
};

std::vector<setting_spec> declare_product_settings();

}  // namespace cotenant::workloads
