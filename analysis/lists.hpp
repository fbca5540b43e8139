#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <ranges>
#include <set>
#include <type_traits>
#include <utility>
#include <vector>

namespace cotenant::analysis {

/// What `convert` makes of each item.
template <class Items, class Convert>
auto mapped(const Items& items, Convert convert) {
  using result = std::invoke_result_t<Convert, std::ranges::range_reference_t<const Items>>;
  std::vector<std::remove_cvref_t<result>> all;
  all.reserve(items.size());
  for (const auto& each : items) {
    all.push_back(std::invoke(convert, each));
  }
  return all;
}

/// The different things that `convert` makes of the items.
template <class Items, class Convert>
auto set_of(const Items& items, Convert convert) {
  const auto all = mapped(items, convert);
  return std::set(all.begin(), all.end());
}

template <class Item, class Items>
void append(std::vector<Item>& to, const Items& items) {
  to.insert(to.end(), items.begin(), items.end());
}

/// The items of which a condition holds.
template <class Item, class Condition>
std::vector<Item> filtered(std::vector<Item> items, Condition holds) {
  std::erase_if(items, std::not_fn(holds));
  return items;
}

/// The sum of what `amount_of` gives for each item.
template <class Items, class Amount>
double sum_of(const Items& items, Amount amount_of) {
  double sum = 0;
  for (const auto& each : items) {
    sum += static_cast<double>(std::invoke(amount_of, each));
  }
  return sum;
}

/// A map whose entries stay in the order in which their keys first came up.
template <class Key, class Value>
class first_seen_map {
 public:
  Value& operator[](const Key& key) {
    const auto [place, is_new] = places_.emplace(key, entries_.size());
    return (is_new ? entries_.emplace_back(key, Value{}) : entries_[place->second]).second;
  }

  [[nodiscard]] const std::vector<std::pair<Key, Value>>& entries() const { return entries_; }
  [[nodiscard]] std::vector<Value> values() const {
    return mapped(entries_, &std::pair<Key, Value>::second);
  }

 private:
  std::map<Key, std::size_t> places_;
  std::vector<std::pair<Key, Value>> entries_;
};

}  // namespace cotenant::analysis
