#include "mending/examiner.h"

#include "checks/proof.h"
#include "engine/measure.h"
#include "os/interrupts.h"

namespace rocmcheck {

Examiner::Examiner(Inspect inspect, Measure measure, Selection selection)
    : inspect_(std::move(inspect)), measure_(std::move(measure)), selection_(std::move(selection)) {}

void Examiner::note_change(const std::string& key) {
  add_once(consented_, key);
  runs_.erase(key);
}

Look Examiner::look(const NextStart& next_start) {
  Record record = inspect_(next_start);
  const Request& request = record.request;
  for (size_t i = 0; i < record.inspection.applications.size() && request.level > Level::passive; ++i) {
    const std::string key = key_of(record.inspection.applications[i]);
    const bool is_main = i == 0;
    if (!is_main && !((request.all_apps || contains(consented_, key)) && can_be_measured(record, i))) continue;
    if (!runs_.contains(key)) {
      if (has_hung_ || was_interrupted()) continue;
      Record view = record.of_application(i);
      view.request = request;
      view.request.all_apps = false;
      runs_[key] = measure_(view);
      has_hung_ =
          std::ranges::any_of(runs_[key], [&](const Run& run) { return bars_more_work(run, request.retry_hangs); });
    }
    if (is_main) {
      record.runs = runs_[key];
    } else {
      record.runs_of_others.push_back({i, runs_[key]});
    }
  }
  record.complete = record.complete && !was_interrupted();
  std::vector<Assessment> all = assess_all(record, selection_);
  return {std::move(record), probe_reader(next_start), std::move(all)};
}

}  // namespace rocmcheck
