#pragma once

#include <cstddef>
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

/// An item without a name continues the one before.
struct fact_list {
  std::vector<std::pair<std::string, std::string>> items;
  bool is_prominent = false;
};

struct command_line {
  std::string text;
};

struct column {
  std::string heading;
  bool numeric = true;
  std::string banner;  ///< A heading over all neighbouring columns that have the same banner.
};

struct table {
  std::string caption;
  std::vector<column> columns;
  std::vector<std::vector<std::string>> rows;
  bool last_row_is_total = false;
  std::vector<std::string> notes;

  /// Each banner and the number of columns that it spans. Empty if no column has one.
  [[nodiscard]] std::vector<std::pair<std::string, std::size_t>> banners() const;

  /// Drops the empty columns. Takes "± 95%" or "[95%]" off a heading if no cell has an interval.
  void drop_what_is_empty();

  /// Calls the intervals of predictions ranges, and says in the caption if all figures are such.
  void mark_as_predicted(bool wholly);
};

/// Drawn charts.
struct gallery {
  struct picture {
    std::string caption;
    std::string svg;   ///< For a page.
    std::string path;  ///< Relative to the document, and without an extension.
  };
  std::vector<picture> pictures;
};

/// A format that can fold hides the blocks from here to the next fold_end.
struct fold {
  std::string summary;
  bool is_open = false;
};
struct fold_end {};

using block = std::variant<analysis::heading, study_heading, paragraph, bullet_list, fact_list,
                           command_line, table, gallery, fold, fold_end>;

struct document {
  std::string title;
  std::vector<block> blocks;
  std::string verdict;  ///< Goes first, even before the title.

  [[nodiscard]] bool has_studies() const;

  /// Takes away what is folded. False if nothing was.
  bool drop_folds();
};

}  // namespace cotenant::analysis
