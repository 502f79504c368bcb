#pragma once

#include "os/child.h"

// The part of Child that is the same on every system. Each system's child.cpp includes it, after its Child::Process.
// NOLINTBEGIN(misc-definitions-in-headers)
namespace rocmcheck {

Child::Child(std::unique_ptr<Process> process) : process_(std::move(process)) {}
Child::~Child() = default;

Result<std::unique_ptr<Child>> Child::start(const Command& command) {
  auto process = std::make_unique<Process>();
  if (const auto started = process->start(command); !started) return failure(started.error());
  return std::unique_ptr<Child>(new Child(std::move(process)));
}

bool Child::send(std::string_view header, std::string_view payload, Seconds limit) {
  return process_->send(header, payload, limit);
}

std::optional<Frame> Child::receive(Seconds limit) { return process_->receive(limit); }

Ending Child::end(Seconds patience) { return process_->end(patience); }

}  // namespace rocmcheck
// NOLINTEND(misc-definitions-in-headers)
