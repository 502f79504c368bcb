#pragma once

#include "catalog/error_search.h"
#include "model/report.h"

// Ranks the causes of a pasted error by what is known of a machine.
namespace rocmcheck {

struct Explanation {
  std::vector<ErrorMatch> errors;       // The one to act on comes first. There may be none.
  Report report;                        // Its findings are only those that could be the cause, the likeliest first.
  std::vector<ErrorCause> open_causes;  // The machine neither shows them nor rules them out.
  std::vector<CheckId> ruled_out;
  std::string advice;                            // That of the first error, where it suits the system.
  std::optional<std::string> doubt_about_build;  // Where nothing else explains it.
  bool is_from_paste = false;
};

// Of a machine that is known from a paste, the lack of a finding rules nothing out.
Explanation explain_errors(const ErrorSearch& search, Report report, bool is_from_paste);

}  // namespace rocmcheck
