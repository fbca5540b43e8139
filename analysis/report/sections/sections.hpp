#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "analysis/report/decision/decision.hpp"
#include "analysis/report/document.hpp"
#include "analysis/report/report.hpp"

namespace cotenant::analysis {

// compose.cpp

struct composing_options {
  std::string title;  ///< Empty for the study's own.
  /// The block that shows the charts of one of the studies. Null for a document without charts.
  std::function<block(std::size_t study)> charts;
  bool stands_alone = false;  ///< It has a title, the probes and the machine.
  bool unfolds = false;
};

/// The decision, one chart and one table, and then the rest in a fold. Several studies are a
/// section each.
document compose(std::span<const analysis::report> studies, const composing_options& options = {});

// setup.cpp

/// "NVIDIA H100 (cuda:0), 132 units, 79.2 GiB, driver 580". A CPU is labelled as one.
std::string device_text(const device_info& device);

/// What was measured: the devices, the shared settings, the cases and the window.
fact_list setup_facts(const analysis::report& report);

/// Each run's machine, and the command that reproduces it.
std::vector<block> provenance_of(const model::results& results);

/// Every back end's devices, and why the others have none.
document devices_document(const std::vector<backend_status>& backends);

// tuning_section.cpp

/// The best of the settings that each search tried. Empty if there was none.
std::vector<table> search_tables(const analysis::report& report);

/// What to deploy, for each search.
std::vector<block> tuning_advice(const analysis::report& report, const decision& said);

// prediction_section.cpp

/// Each closed loop's QPS and p99 with their ranges. It has no rows unless all points are
/// predicted.
table range_table(const analysis::report& report);

/// Each prediction beside its measurement.
table check_table(const analysis::report& report);

// explanations.cpp

table probe_table(const device_probe& probe);

/// How busy the engines were in each timeline. It has no rows if there is none.
table occupancy_table(const analysis::report& report);

// finding_sentences.cpp

/// What limits the points, in words: every finding for one point. For several, each tested finding,
/// and the clearest example of each main cause with the other points that have that cause.
std::vector<std::string> finding_sentences(const analysis::report& report);

// part_notes.cpp

/// "Parts 2,5-6 of 8 are missing.", or nothing.
std::string missing_parts_sentence(const divided_study& study);

/// Where each divided study ran, what it lacks, and which ranks differ from their fellows.
std::vector<std::string> part_sentences(const analysis::report& report);

// notes.cpp

struct remarks {
  /// Why points have no figures, and the cautions that bear on the decision.
  std::vector<std::string> pressing;
  std::vector<std::string> other;
};

/// Each remark says where it applies. `decisive` are the points that the decision rests on.
remarks remarks_on(const analysis::report& report, const std::vector<std::size_t>& decisive);

}  // namespace cotenant::analysis
