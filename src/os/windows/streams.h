#pragma once

#include "os/input_stream.h"
#include "os/windows/win32.h"

// Opening files, and reading and writing through handles that are not overlapped.
namespace rocmcheck {

// Others may go on reading, writing and deleting it.
Result<Handle> open_file(const std::string& path, DWORD access, DWORD disposition = OPEN_EXISTING, DWORD flags = 0);

// As an InputStream does.
size_t read_some(HANDLE source, char* data, size_t size);
// Throws BadInput, also past `limit` bytes.
std::string read_to_end(HANDLE source, size_t limit);
InputStream stream_of(Handle source);

// GetLastError() tells why not.
bool write_all(HANDLE destination, std::string_view content);
// The file then holds that and nothing else, also after a power cut.
bool overwrite(HANDLE file, std::string_view content);

}  // namespace rocmcheck
