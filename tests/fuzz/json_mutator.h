#pragma once

#include <optional>
#include <string>

namespace rocmcheck {

// Another well-formed document, which gets past the syntax to the code that trusts the values. Nothing for no JSON.
std::optional<std::string> mutate_json(std::string_view document, unsigned seed);

}  // namespace rocmcheck
