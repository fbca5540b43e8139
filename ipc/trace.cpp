#include "ipc/trace.hpp"

#include <cstring>

#include <boost/interprocess/file_mapping.hpp>

#include "model/support/json.hpp"

namespace cotenant::ipc {

namespace {

namespace bip = boost::interprocess;

bip::mapped_region mapping_of(const std::string& path) {
  try {
    return {bip::file_mapping(path.c_str(), bip::read_only), bip::read_only};
  } catch (const bip::interprocess_exception& error) {
    throw std::runtime_error(std::string{"cannot map the launcher's copy of the trace: "} +
                             error.what());
  }
}

}  // namespace

COTENANT_JSON_FIELDS(trace_part, rows_path, cells_path, columns, first_row, rows, begins_ns,
                     length_s, pause_s, is_cut)

trace_view::trace_view(trace_part part)
    : part_(std::move(part)),
      row_region_(mapping_of(part_.rows_path)),
      cell_region_(mapping_of(part_.cells_path)),
      rows_(static_cast<const trace_row*>(row_region_.get_address()) + part_.first_row,
            part_.rows) {
  std::ranges::transform(part_.columns, part_.columns.begin(), canonical_name);
}

double trace_view::place_of(std::uint64_t arrival) const {
  const std::uint64_t row = arrival % size();
  const double time_s = to_seconds(nanoseconds{rows_[row].time_ns - part_.begins_ns});
  return (static_cast<double>(arrival - row) * (1 + (part_.pause_s / part_.length_s))) +
         (time_s / part_.length_s * static_cast<double>(size()));
}

std::optional<std::size_t> trace_view::column(std::string_view name) const {
  const auto found = std::ranges::find(columns(), canonical_name(name));
  return found != columns().end() && !found->empty()
             ? std::optional{static_cast<std::size_t>(found - columns().begin())}
             : std::nullopt;
}

const char* trace_view::cell(std::uint64_t arrival, std::size_t column) const {
  const char* text =
      static_cast<const char*>(cell_region_.get_address()) + rows_[arrival % size()].cells_at;
  for (; column > 0 && *text != end_of_cells; --column) {
    text += std::strlen(text) + 1;
  }
  return *text == end_of_cells ? "" : text;
}

}  // namespace cotenant::ipc
