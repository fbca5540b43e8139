#pragma once

#include <string>
#include <vector>

#include "analysis/report/report.hpp"

namespace cotenant::analysis {

/// "Parts 2,5-6 of 8 are missing.", or nothing.
std::string missing_parts_sentence(const divided_study& study);

/// Where each divided study ran, what it lacks, and which ranks differ from their fellows.
std::vector<std::string> part_sentences(const analysis::report& report);

}  // namespace cotenant::analysis
