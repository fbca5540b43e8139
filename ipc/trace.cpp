#include "ipc/trace.hpp"

#include <cstring>

#include <boost/interprocess/file_mapping.hpp>

#include "model/support/error.hpp"

namespace cotenant::ipc {

namespace {

struct image_counts {
  std::uint64_t rows;
  std::uint64_t columns;
};

const char* next_text(const char* text) { return text + std::strlen(text) + 1; }

}  // namespace

trace_builder::trace_builder(std::vector<std::string> columns) : columns_(columns.size()) {
  for (std::string& name : columns) {
    text_ += std::move(name) + '\0';
  }
}

void trace_builder::add(nanoseconds time, std::span<const std::string> cells) {
  rows_.push_back({.time_ns = time.count(), .cells_at = text_.size()});
  for (const std::string& cell : cells) {
    text_.append(cell).push_back('\0');
  }
}

trace_facts trace_builder::facts() const {
  require(rows_.size() >= 2, rows_.empty() ? "it has no arrivals" : "it has only one arrival");
  const auto [first, last] = std::ranges::minmax(rows_, {}, &row::time_ns);
  require(last.time_ns > first.time_ns, "all its arrivals have the same time");
  const auto count = static_cast<double>(rows_.size());
  return {.arrivals = rows_.size(),
          .length_s = to_seconds(nanoseconds{last.time_ns - first.time_ns}) * count / (count - 1)};
}

std::string trace_builder::image() {
  std::ranges::stable_sort(rows_, {}, &row::time_ns);
  const image_counts counts{.rows = rows_.size(), .columns = columns_};
  std::string bytes(reinterpret_cast<const char*>(&counts), sizeof counts);
  bytes.append(reinterpret_cast<const char*>(rows_.data()), rows_.size() * sizeof(row));
  return bytes.append(text_);
}

trace_view::trace_view(const std::string& path) {
  namespace bip = boost::interprocess;
  try {
    region_ = bip::mapped_region(bip::file_mapping(path.c_str(), bip::read_only), bip::read_only);
  } catch (const bip::interprocess_exception& error) {
    throw std::runtime_error(std::string{"cannot map the launcher's copy of the trace: "} +
                             error.what());
  }
  const auto* const counts = static_cast<const image_counts*>(region_.get_address());
  rows_ = {reinterpret_cast<const trace_builder::row*>(counts + 1), counts->rows};
  text_ = reinterpret_cast<const char*>(rows_.data() + rows_.size());
  for (const char* name = text_; columns_.size() < counts->columns; name = next_text(name)) {
    columns_.push_back(canonical_name(name));
  }
}

double trace_view::place_of(std::uint64_t arrival) const {
  const std::uint64_t row = arrival % size();
  const std::int64_t first = rows_.front().time_ns;
  return static_cast<double>(arrival - row) +
         (static_cast<double>(rows_[row].time_ns - first) /
          static_cast<double>(rows_.back().time_ns - first) * static_cast<double>(size() - 1));
}

std::optional<std::size_t> trace_view::column(std::string_view name) const {
  const auto found = std::ranges::find(columns_, canonical_name(name));
  return found != columns_.end() ? std::optional{static_cast<std::size_t>(found - columns_.begin())}
                                 : std::nullopt;
}

const char* trace_view::cell(std::uint64_t arrival, std::size_t column) const {
  const char* text = text_ + rows_[arrival % size()].cells_at;
  for (; column > 0; --column) {
    text = next_text(text);
  }
  return text;
}

}  // namespace cotenant::ipc
