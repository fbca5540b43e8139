#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "analysis/runs/dimensions.hpp"

namespace cotenant::analysis {

/// "procs 4", or a case's name in quotes, since that may have commas of its own.
std::string value_text(const dimension& of, std::size_t point);

/// "procs 4 with sharing mps and size 1Mi". Empty if nothing varies. `is_named` can leave
/// dimensions out.
std::string point_text(const analysis::design& design, std::size_t point,
                       const std::function<bool(const dimension&)>& is_named = nullptr);

/// "For procs 4: sentence", or just the sentence if it holds everywhere.
std::string at_place(const std::string& where, const std::string& sentence);

/// Names sets of points in few words.
class place_names {
 public:
  /// `whole` are the points that a sentence is about if it names none.
  place_names(const analysis::design& design, std::vector<std::size_t> whole);

  /// "procs 2 and 4 with size 16Ki", "every point but cus all", "7 of the 24 points, such as ...".
  /// Empty for all of them.
  [[nodiscard]] std::string of(const std::vector<std::size_t>& points) const;

  /// Whether a few values tell these points from the rest, so that `of` needs no count or list.
  [[nodiscard]] bool has_name_for(const std::vector<std::size_t>& points) const;

 private:
  /// Empty unless they are all the points but those that have certain values.
  [[nodiscard]] std::string by_exception(const std::vector<std::size_t>& points) const;
  /// Empty unless they are all the points that have certain values.
  [[nodiscard]] std::string by_values(const std::vector<std::size_t>& points) const;

  const analysis::design* design_;
  std::vector<std::size_t> whole_;
  /// The points with each value, for each varying dimension.
  std::vector<std::map<std::string, std::vector<std::size_t>>> by_value_;
};

}  // namespace cotenant::analysis
