#pragma once

#include <string>
#include <utility>
#include <variant>
#include <vector>

// What a report says, free of any format. All text in it is plain: each printer escapes it.
namespace cotenant::analysis {

struct heading {
  std::string text;
};

struct paragraph {
  std::string text;
};

struct bullet_list {
  std::vector<std::string> items;
};

struct fact_list {
  std::vector<std::pair<std::string, std::string>> items;
};

struct command_line {
  std::string text;
};

struct column {
  std::string heading;
  bool numeric = true;
  std::string group;  ///< A heading over this and its neighbours of the same group.
};

struct table {
  std::string caption;
  std::vector<column> columns;
  std::vector<std::vector<std::string>> rows;
  bool last_row_is_total = false;
  std::vector<std::string> notes;

  /// Each group's heading and how many columns it spans; empty if no column has a group.
  [[nodiscard]] std::vector<std::pair<std::string, std::size_t>> groups() const;
};

/// Drawn figures. Only a page shows them.
struct gallery {
  struct picture {
    std::string caption;
    std::string svg;
  };
  std::vector<picture> pictures;
};

using block = std::variant<analysis::heading, paragraph, bullet_list, fact_list, command_line,
                           table, gallery>;

struct document {
  std::string title;
  std::vector<block> blocks;
};

}  // namespace cotenant::analysis
