#pragma once

#include <functional>
#include <span>
#include <string>

#include "analysis/report/document.hpp"
#include "analysis/report/report.hpp"

namespace cotenant::analysis {

struct composing_options {
  std::string title;  ///< Empty for the study's own.
  /// The block that shows the charts of one of the studies. Null for a document without charts.
  std::function<block(std::size_t study)> charts;
  bool stands_alone =
      false;  ///< For a reader who was not there: it has a title, the probes and the machine.
};

/// The answer, the table that it comes from, the charts, and then the rest. Several studies are a
/// section each.
document compose(std::span<const analysis::report> studies, const composing_options& options = {});

}  // namespace cotenant::analysis
