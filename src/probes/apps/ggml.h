#pragma once

#include "host/host.h"
#include "model/ggml.h"
#include "model/origin.h"
#include "model/process.h"
#include "model/software.h"

// The back ends of Ollama, llama.cpp and LM Studio.
namespace rocmcheck {

Ggml probe_ggml(const Host& host, const Origin& origin, const Process& process);

// The libraries that the program starts with, and those that loading the plug-in would add.
std::vector<Library> linked_by(const Host& host, const Environment& variables, const std::string& program,
                               const std::string& plug_in = "");

}  // namespace rocmcheck
