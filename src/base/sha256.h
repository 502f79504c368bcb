#pragma once

#include <memory>
#include <string>

struct SHA256state_st;  // NOLINT(readability-identifier-naming): OpenSSL's.

namespace rocmcheck {

class Sha256 {
 public:
  Sha256();

  Sha256& add(std::string_view bytes);
  std::string hex_digest() const;

 private:
  std::shared_ptr<SHA256state_st> state_;
};

}  // namespace rocmcheck
