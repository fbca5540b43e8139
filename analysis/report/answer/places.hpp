#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "analysis/runs/dimensions.hpp"

namespace cotenant::analysis {

/// "procs 4", or a case's name in quotes, since that may have commas of its own.
std::string value_text(const dimension& of, std::size_t point);

/// "procs 4 with sharing mps and size 1Mi". Empty if nothing else varies.
std::string point_text(const analysis::design& design, std::size_t point,
                       std::initializer_list<std::string_view> except = {});

/// "For procs 4: sentence", or just the sentence if it holds everywhere.
std::string at_place(const std::string& where, const std::string& sentence);

/// Names sets of points in few words.
class place_names {
 public:
  /// `whole` are the points that a sentence without a place would be taken to be about.
  place_names(const analysis::design& design, std::vector<std::size_t> whole);

  /// "procs 2 and 4 with size 16Ki", "every point but cus all", "7 of the 24 points, such as ...".
  /// Empty for all of them.
  [[nodiscard]] std::string of(const std::vector<std::size_t>& points) const;

 private:
  /// Empty unless they are all the points that have certain values.
  [[nodiscard]] std::string by_values(const std::vector<std::size_t>& points) const;

  const analysis::design* design_;
  std::vector<std::size_t> whole_;
  std::vector<std::map<std::string, std::vector<std::size_t>>>
      by_value_;  ///< For each varying dimension.
};

}  // namespace cotenant::analysis
