#pragma once

#include "model/facts.h"

namespace rocmcheck {

// Takes out what identifies a person or a machine. It works on the facts, before the checks, so that no format can
// leak it and a capture gives the same findings. The home folder becomes $HOME and the user's name $USER.
Facts redact(const Facts& facts);

// For text that a program printed or a person typed: masks credentials in URLs, and the values of assignments other
// than GPU settings.
std::string mask_secrets(std::string_view said);

}  // namespace rocmcheck
