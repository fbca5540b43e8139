#pragma once

// Gives the records of earlier releases today's form as they are read. No other code knows that
// they had another.

#include "model/results/results.hpp"

namespace cotenant::launcher {

/// `stored` is the array of tenants that the scenario was read from.
void upgrade(model::scenario& scenario, const json& stored);

/// `owner` is the trial's point, as read so far.
void upgrade(trial& measured, const model::point& owner, const json& stored);

void upgrade(search_account& account, const json& stored);

}  // namespace cotenant::launcher
