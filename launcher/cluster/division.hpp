#pragma once

#include "model/results/results.hpp"

namespace cotenant::launcher {

/// The same for the same study on every node, if it is taken before `backend auto` is settled.
std::string fingerprint_of(const results& planned);

/// Keeps only this part's share of a plan of main points. Points that are compared stay together.
void keep_part(results& planned, const study_part& part);

}  // namespace cotenant::launcher
