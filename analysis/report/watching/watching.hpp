#pragma once

#include <span>
#include <string>
#include <vector>

#include "analysis/report/charts/charts.hpp"
#include "analysis/report/decision/decision.hpp"
#include "analysis/report/document.hpp"
#include "model/results/snapshot.hpp"

// What `launcher watch` prints, and the report of what it stored.
namespace cotenant::analysis {

// wording.cpp

/// "2026-03-01 14:05:09", in UTC.
std::string utc_text(double unix_s);

/// "indexing, through its time slices".
std::string cause_text(const waiting_cause& cause);

/// A sentence without its full stop.
std::string drift_text(const drift& found);

// live.cpp

struct watch_circumstances {
  bool samples = false;
  bool has_plan = false;
  std::string observer;  ///< The path of the library.
};

document snapshot_document(const snapshot& now, const watch_circumstances& circumstances);

// incident.cpp

/// For snapshots in the order of time, of which there is at least one.
std::vector<std::string> incident_conclusions(std::span<const snapshot> snapshots);

decision incident_decision(std::span<const snapshot> snapshots);

document incident_document(std::span<const snapshot> snapshots, const std::vector<block>& charts,
                           bool unfolds = false);

std::vector<chart> incident_charts(std::span<const snapshot> snapshots);

}  // namespace cotenant::analysis
