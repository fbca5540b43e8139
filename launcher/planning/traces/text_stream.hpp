#pragma once

#include <istream>
#include <string>
#include <string_view>

#include "model/support/checksum.hpp"

namespace cotenant::launcher {

/// A user's text file, of which only a few MiB are in memory at a time. Its functions throw
/// input_error with the cause alone.
class text_stream {
 public:
  text_stream(std::istream& bytes, std::size_t most_bytes);

  /// The text that has not been passed: all of it, or far more than one row.
  [[nodiscard]] std::string_view ahead() const { return std::string_view{text_}.substr(place_); }
  /// Goes on to `rest`, which is an end of ahead().
  void pass_to(std::string_view rest);

  /// The number of the line at which ahead() begins.
  [[nodiscard]] std::size_t line() const;
  /// It is the whole file's once ahead() is empty.
  [[nodiscard]] std::string checksum() const { return checksum_.text(); }

 private:
  void read_until(std::size_t length);

  std::istream* bytes_;
  std::size_t most_bytes_;
  std::size_t bytes_read_ = 0;
  running_checksum checksum_;
  std::string text_;
  std::size_t place_ = 0;
  std::size_t lines_dropped_ = 0;
};

}  // namespace cotenant::launcher
