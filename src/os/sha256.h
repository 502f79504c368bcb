#pragma once

#include <array>
#include <memory>

#include "base/text.h"

namespace rocmcheck {

class Sha256 {
 public:
  Sha256();
  Sha256& add(std::string_view bytes);

  std::string hex_digest() const {
    std::string hex;
    for (const unsigned byte : digest()) hex += text("{:02x}", byte);
    return hex;
  }

 private:
  using Digest = std::array<unsigned char, 32>;
  Digest digest() const;

  std::shared_ptr<void> state_;
};

}  // namespace rocmcheck
