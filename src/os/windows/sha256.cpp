#include "os/sha256.h"

#include "os/windows/win32.h"
// It needs windows.h first.
#include <bcrypt.h>

namespace rocmcheck {
namespace {

void require_success(NTSTATUS status) {
  if (!BCRYPT_SUCCESS(status)) reject("Windows cannot compute SHA-256: status {:#x}", static_cast<uint32_t>(status));
}

BCRYPT_ALG_HANDLE open_algorithm() {
  BCRYPT_ALG_HANDLE algorithm = nullptr;
  require_success(BCryptOpenAlgorithmProvider(&algorithm, BCRYPT_SHA256_ALGORITHM, nullptr, 0));
  return algorithm;
}

}  // namespace

Sha256::Sha256() {
  static BCRYPT_ALG_HANDLE algorithm = open_algorithm();
  BCRYPT_HASH_HANDLE hash = nullptr;
  require_success(BCryptCreateHash(algorithm, &hash, nullptr, 0, nullptr, 0, 0));
  state_ = {hash, BCryptDestroyHash};
}

Sha256& Sha256::add(std::string_view bytes) {
  auto* data = reinterpret_cast<UCHAR*>(const_cast<char*>(std::to_address(bytes.begin())));
  require_success(BCryptHashData(state_.get(), data, static_cast<ULONG>(bytes.size()), 0));
  return *this;
}

Sha256::Digest Sha256::digest() const {
  BCRYPT_HASH_HANDLE copy = nullptr;
  require_success(BCryptDuplicateHash(state_.get(), &copy, nullptr, 0, 0));
  const std::shared_ptr<void> finished(copy, BCryptDestroyHash);
  Digest bytes{};
  require_success(BCryptFinishHash(copy, bytes.data(), bytes.size(), 0));
  return bytes;
}

}  // namespace rocmcheck
