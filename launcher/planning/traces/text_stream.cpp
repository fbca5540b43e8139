#include "launcher/planning/traces/text_stream.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "model/support/input_file.hpp"

namespace cotenant::launcher {

namespace {

constexpr std::size_t longest_row = 8 << 20;

std::size_t lines_in(std::string_view text) {
  const char ending = text.find('\n') == std::string_view::npos ? '\r' : '\n';
  return static_cast<std::size_t>(std::ranges::count(text, ending));
}

}  // namespace

text_stream::text_stream(std::istream& bytes, std::size_t most_bytes)
    : bytes_(&bytes), most_bytes_(most_bytes) {
  read_until(2 * longest_row);
  if (is_utf16(text_)) {
    read_until(SIZE_MAX);
  }
  text_ = as_utf8(std::move(text_));
  require_text(text_);
}

void text_stream::read_until(std::size_t length) {
  for (std::array<char, 1 << 16> block{};
       text_.size() < length && bytes_->read(block.data(), block.size()).gcount() > 0;) {
    const std::string_view piece{block.data(), static_cast<std::size_t>(bytes_->gcount())};
    checksum_.add(piece);
    text_.append(piece);
    require_size(bytes_read_ += piece.size(), most_bytes_);
  }
}

void text_stream::pass_to(std::string_view rest) {
  place_ = text_.size() - rest.size();
  if (rest.size() < longest_row && bytes_->good()) {
    lines_dropped_ = line() - 1;
    text_.erase(0, std::exchange(place_, 0));
    read_until(2 * longest_row);
    require_text(text_);
  }
}

std::size_t text_stream::line() const {
  return lines_dropped_ + lines_in(std::string_view{text_}.substr(0, place_)) + 1;
}

}  // namespace cotenant::launcher
