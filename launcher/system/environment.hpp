#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "model/scenario/variables.hpp"

namespace cotenant::launcher {

/// The variable that gives a supervisor its tenant's secrets. The program does not inherit it.
constexpr const char* secrets_variable = "COTENANT_SECRETS";

environment inherited_environment();

/// The variables that steer a GPU runtime. No others are recorded, because results get shared.
environment gpu_variables(const environment& all);

/// Where a program is on the PATH.
std::optional<std::filesystem::path> find_program(const std::string& name,
                                                  const environment& variables);

/// Where the client library and its Python module are.
std::filesystem::path library_folder();

/// One of the launcher's own helper programs, if it was built.
std::optional<std::filesystem::path> find_helper(const std::string& name);

}  // namespace cotenant::launcher
