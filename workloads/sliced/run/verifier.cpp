#include "workloads/sliced/run/verifier.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <random>

namespace cotenant::workloads {
namespace {

constexpr float poison = std::numeric_limits<float>::quiet_NaN();

// Enough spot checks to cover the slices, and few enough to stay in the CPU's cache.
constexpr std::size_t spots_wanted = 1024;

}  // namespace

verifier::verifier(const workloads::arithmetic& arithmetic, const vectors& host,
                   std::span<const slice> slices, bool refill, std::uint64_t seed)
    : arithmetic_(&arithmetic), host_(host), slice_count_(slices.size()) {
  std::mt19937_64 random{seed};
  for (std::size_t i = 0; i < host.count; ++i) {
    const input_pair inputs = arithmetic.inputs_from(random());
    host.a[i] = inputs.a;
    host.b[i] = inputs.b;
  }
  if (refill) {
    masters_.reserve(2 * host.count);
    masters_.insert(masters_.end(), host.a, host.a + host.count);
    masters_.insert(masters_.end(), host.b, host.b + host.count);
  }
  // Rounds change a and b in turn, so a stale copy of either is found.
  const std::size_t rounds = 2 * std::max<std::size_t>(spots_wanted / slices.size() / 2, 2);
  for (std::size_t round = 0; round < rounds; ++round) {
    for (const slice& each : slices) {
      const std::size_t index = each.first + (random() % each.count);
      float* const input = (round % 2 == 0 ? host.a : host.b) + index;
      const float usual = *input;
      while (*input == usual) {
        const input_pair inputs = arithmetic.inputs_from(random());
        *input = round % 2 == 0 ? inputs.a : inputs.b;
      }
      spots_.push_back({.input = input,
                        .index = index,
                        .usual = usual,
                        .changed = *input,
                        .answer = arithmetic.answer(host, index)});
      *input = usual;
    }
  }
}

void verifier::poison_output() const { std::fill_n(host_.c, host_.count, poison); }

void verifier::prepare_query() {
  for (const spot_check& each : planted_) {
    *each.input = each.usual;
  }
  if (!masters_.empty()) {
    std::copy_n(masters_.data(), host_.count, host_.a);
    std::copy_n(masters_.data() + host_.count, host_.count, host_.b);
  }
  planted_ = std::span{spots_}.subspan(next_round_, slice_count_);
  next_round_ = (next_round_ + slice_count_) % spots_.size();
  for (const spot_check& each : planted_) {
    *each.input = each.changed;
    host_.c[each.index] = poison;
  }
}

void verifier::check_query() const {
  for (const spot_check& each : planted_) {
    check_element(each.index, host_.c[each.index], each.answer);
  }
}

void verifier::check_everything() const {
  constexpr std::size_t steps_in_a_second = 300'000'000;
  const std::size_t affordable = steps_in_a_second / arithmetic_->steps_per_answer();
  const bool sampled = arithmetic_->steps_per_answer() > 1 && host_.count > affordable;
  for (std::size_t index = 0; index < host_.count; ++index) {
    if (!sampled || std::isnan(host_.c[index])) {
      check_element(index, host_.c[index], arithmetic_->answer(host_, index));
    }
  }
  std::mt19937_64 random{spots_[next_round_].index};
  // Answers taken at random miss the cache, and cost several times as much.
  for (std::size_t taken = 0; sampled && taken < affordable / 4; ++taken) {
    const std::size_t index = random() % host_.count;
    check_element(index, host_.c[index], arithmetic_->answer(host_, index));
  }
}

}  // namespace cotenant::workloads
