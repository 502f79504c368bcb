#pragma once

#include "model/report.h"

namespace rocmcheck {

// Judges the facts. The same facts give the same report on any machine.
Report build_report(Facts facts, const Selection& selection, Subject subject);

}  // namespace rocmcheck
