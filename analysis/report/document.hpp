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

/// Opens one of several studies. The headings that follow belong to it.
struct study_heading {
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

  void drop_column(std::size_t index);

  /// Drops the columns that hold nothing, and from headings the promise of an interval that no cell
  /// has.
  void drop_what_is_empty();
};

/// Drawn figures.
struct gallery {
  struct picture {
    std::string caption;
    std::string svg;  ///< For a page.
    std::string
        path;  ///< Of its saved files, from the document's folder and without the extension.
  };
  std::vector<picture> pictures;
};

using block = std::variant<analysis::heading, study_heading, paragraph, bullet_list, fact_list,
                           command_line, table, gallery>;

struct document {
  std::string title;
  std::vector<block> blocks;

  [[nodiscard]] bool has_studies() const;
};

}  // namespace cotenant::analysis
