#pragma once

namespace cotenant::client {

/// Starts the observer in a program that runs without the launcher. It applies a mask if there is
/// one, and answers `launcher watch`. Throws std::exception.
void observe_deployed_program();

}  // namespace cotenant::client
