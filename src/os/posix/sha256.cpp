#include "os/sha256.h"

// The newer EVP interface would link all of OpenSSL, and read its configuration at run time.
#define OPENSSL_SUPPRESS_DEPRECATED
#include <openssl/sha.h>

namespace rocmcheck {

Sha256::Sha256() : state_(std::make_shared<SHA256_CTX>()) { SHA256_Init(static_cast<SHA256_CTX*>(state_.get())); }

Sha256& Sha256::add(std::string_view bytes) {
  SHA256_Update(static_cast<SHA256_CTX*>(state_.get()), bytes.data(), bytes.size());
  return *this;
}

Sha256::Digest Sha256::digest() const {
  SHA256_CTX finished = *static_cast<const SHA256_CTX*>(state_.get());
  Digest bytes{};
  SHA256_Final(bytes.data(), &finished);
  return bytes;
}

}  // namespace rocmcheck
