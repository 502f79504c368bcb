#include "base/sha256.h"

// The newer EVP interface would link all of OpenSSL, and read its configuration at run time.
#define OPENSSL_SUPPRESS_DEPRECATED
#include <openssl/sha.h>

#include <array>

#include "base/text.h"

namespace rocmcheck {

Sha256::Sha256() : state_(std::make_shared<SHA256_CTX>()) { SHA256_Init(state_.get()); }

Sha256& Sha256::add(std::string_view bytes) {
  SHA256_Update(state_.get(), bytes.data(), bytes.size());
  return *this;
}

std::string Sha256::hex_digest() const {
  SHA256_CTX finished = *state_;
  std::array<unsigned char, SHA256_DIGEST_LENGTH> digest{};
  SHA256_Final(digest.data(), &finished);
  std::string hex;
  for (const unsigned byte : digest) hex += text("{:02x}", byte);
  return hex;
}

}  // namespace rocmcheck
