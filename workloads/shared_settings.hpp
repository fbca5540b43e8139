#pragma once

// The settings that unrelated workloads have in common. Each keeps the value in its own block.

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

/// Throws input_error if built-in work is to have more queries in flight than it can.
inline void check_built_in_inflight(int inflight) {
  constexpr int most = 256;
  require(inflight <= most,
          fmt::format("inflight: '{}' is out of range for built-in work; allowed: 1 to {}",
                      inflight, most));
}

template <class Block>
setting_spec declare_inflight(
    int Block::* member,
    std::function<bool(const model::settings&)> applies = setting_spec{}.applies) {
  return declare(member, codec::integer{1, 1024},
                 {.name = "inflight",
                  .default_text = "1",
                  .help = "Queries in flight per worker, or in a chain of stages. In built-in work "
                          "each has its own buffers, and there are at most 256.",
                  .needs = "workload add, matmul or stages, or a server in a closed loop",
                  .applies = std::move(applies),
                  .axis = {.resource = resource_kind::helps, .down_rank = 50}});
}

}  // namespace cotenant::workloads
