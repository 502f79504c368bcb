// Routes what programs do with /dev/kfd and the render nodes to the simulated driver.
#include <drm/drm.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cstdarg>

#include "driver.h"
#include "files.h"
#include "script.h"

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): libc's are reserved names.
INTERPOSE int ioctl(int descriptor, unsigned long request, ...) {
  va_list more;
  va_start(more, request);
  void* arguments = va_arg(more, void*);
  va_end(more);
  const bool may_be_gpu = _IOC_TYPE(request) == AMDKFD_IOCTL_BASE || _IOC_TYPE(request) == DRM_IOCTL_BASE;
  const int device = may_be_gpu ? bed::device_behind(descriptor) : bed::kNoDevice;
  if (device == bed::kNoDevice) return static_cast<int>(syscall(SYS_ioctl, descriptor, request, arguments));
  const unsigned number = _IOC_NR(request);
  const int error =
      device == bed::kKfdDevice ? bed::answer_kfd(number, arguments) : bed::answer_drm(device, number, arguments);
  if (error != 0) errno = error;
  return error == 0 ? 0 : -1;
}

INTERPOSE void* mmap(void* address, size_t size, int protection, int flags, int descriptor, off_t offset) noexcept {
  if (descriptor >= 0 && (flags & MAP_ANONYMOUS) == 0 && bed::device_behind(descriptor) != bed::kNoDevice) {
    return mmap(address, size, PROT_READ | PROT_WRITE,
                (flags & MAP_FIXED) | MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  }
  return std::bit_cast<void*>(syscall(SYS_mmap, address, size, protection, flags, descriptor, offset));
}

INTERPOSE void* mmap64(void* address, size_t size, int protection, int flags, int descriptor, off64_t offset) noexcept {
  return mmap(address, size, protection, flags, descriptor, offset);
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
