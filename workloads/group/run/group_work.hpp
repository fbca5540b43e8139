#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "workloads/group/run/group_step.hpp"
#include "workloads/workload_run.hpp"

namespace cotenant::workloads {

/// The most variants that a run has. Inputs are long enough for all of them.
constexpr std::size_t most_variants = 11;

template <class T>
T* at_offset(void* memory, std::size_t offset) {
  return reinterpret_cast<T*>(static_cast<char*>(memory) + offset);
}

template <class T>
void upload(device::stream& queue, void* to, const std::vector<T>& values) {
  queue.copy({to, values.data(), values.size() * sizeof(T), device::copy_direction::upload});
  queue.synchronize();
}

template <class T>
std::vector<T> download(device::stream& queue, const void* from, std::size_t count) {
  std::vector<T> values(count);
  queue.copy({values.data(), from, count * sizeof(T), device::copy_direction::download});
  queue.synchronize();
  return values;
}

/// One element of a result, and its value.
struct known_element {
  std::size_t index = 0;
  float value = 0;
};

/// Some consecutive rows, columns or quads.
struct band {
  std::size_t first = 0;
  std::size_t count = 0;
};

/// One of so many nearly equal parts of `length`. If they are `long_from` or longer, they begin on
/// multiples of 16.
inline band even_part(std::size_t length, std::size_t parts, std::size_t index,
                      std::size_t long_from) {
  const std::size_t grain = length / parts >= long_from ? 16 : 1;
  const auto edge = [&](std::size_t part) {
    return part == parts ? length : length / grain * part / parts * grain;
  };
  return {.first = edge(index), .count = edge(index + 1) - edge(index)};
}

/// What one rank computes. The members are called in this order.
class group_work : public immovable {
 public:
  [[nodiscard]] std::size_t shared_bytes() const { return shared_bytes_; }

  /// Writes the inputs into the rank's own memory, before any peer can read it.
  virtual void load(device::stream& queue, void* own_memory) = 0;

  /// `memories` has every rank's, as this one addresses them.
  [[nodiscard]] virtual std::vector<group_step> steps(std::span<void* const> memories) = 0;

  /// What the steps write to the query's witness. Null if this rank's write nothing.
  [[nodiscard]] virtual std::optional<known_element> witness(const group_query& query) const = 0;

  /// Throws wrong_result unless all of the rank's output is that of this query.
  virtual void check_output(device::stream& queue, const group_query& query) const = 0;

 protected:
  /// Lays a buffer out in the rank's shared memory, and returns its offset. Offsets that peers use
  /// must not depend on the rank.
  std::size_t reserve(std::size_t bytes) {
    constexpr std::size_t alignment = 256;
    return std::exchange(shared_bytes_,
                         shared_bytes_ + ((bytes + alignment - 1) / alignment * alignment));
  }

 private:
  std::size_t shared_bytes_ = 0;
};

/// A run of `lanes` queries in flight, which has met the other ranks.
std::unique_ptr<workload_run> make_group_run(const run_site& site, std::unique_ptr<group_work> work,
                                             int lanes = 1);

}  // namespace cotenant::workloads
