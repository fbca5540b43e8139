#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include <fmt/format.h>

#include "model/settings/declare.hpp"
#include "model/support/quantities.hpp"
#include "workloads/catalog.hpp"

namespace cotenant::workloads {

/// The text form of `size`.
struct vector_size {
  static constexpr std::int64_t highest = 64LL << 30;

  static std::int64_t parse(std::string_view text) {
    return codec::within<std::int64_t>(parse_size(text), 1, highest);
  }
  static std::string text(std::int64_t value) { return count_text(value); }
  static std::string allowed() {
    return fmt::format("1 to {} elements (4096, 16Ki, 1M, 1e6), or bytes (64MiB)", text(highest));
  }
};

/// Declares `size` for one of the workloads that have it, each of which keeps it in its own block.
template <class Block>
setting_spec declare_size(std::int64_t Block::* member) {
  return declare(
      member, vector_size{},
      {.name = "size",
       .default_text = "1Mi",
       .help = "Length of each of a query's vectors. Bytes stand for elements of 4 bytes.",
       .needs = "workload add, matmul or all-reduce",
       .effect = work_effect::changes,
       .axis = {.down_rank = 30},
       .shown = shown_when::always,
       .gloss = [](const model::settings& settings) {
         return bytes_text(query_of(settings).vector_bytes) + " per vector";
       }});
}

}  // namespace cotenant::workloads
