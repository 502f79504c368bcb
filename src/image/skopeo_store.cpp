#include <mutex>
#include <thread>

#include "base/json_codec.h"
#include "base/paths.h"
#include "image/store.h"
#include "image/streams.h"
#include "os/clock.h"
#include "os/helper_program.h"
#include "os/interrupts.h"

namespace rocmcheck {
namespace {

Strings proxy_command(const std::string& reference, const Strings& platform) {
  Strings command = {"skopeo", "--override-os", platform.at(0), "--override-arch", platform.at(1)};
  if (platform.size() > 2) command.insert(command.end(), {"--override-variant", platform[2]});
  command.emplace_back("experimental-image-proxy");
  // As in Docker, a registry on this machine needs no certificate.
  const std::string host = split(split(replace_all(reference, "docker://", ""), '/').front(), ':').front();
  if (host == "localhost" || host == "127.0.0.1") command.emplace_back("--tls-verify=false");
  return command;
}

// As opposed to a fault of the image, which another try would only repeat.
struct TransferFailed : BadInput {
  using BadInput::BadInput;
};

// Hands over each blob through a pipe. It has the user's logins, mirrors and signature policy, and serves one request
// at a time.
class ImageProxy {
 public:
  ImageProxy(const std::string& reference, const Strings& platform, Seconds idle_limit)
      : program_(proxy_command(reference, platform), HelperProgram::Link::message_socket), idle_limit_(idle_limit) {
    call("Initialize", Json::array());
    image_ = call("OpenImage", Json::array({reference})).first["value"];
  }

  // skopeo closes the pipe only when it is told to finish it, and says then whether the transfer went wrong. So it is
  // told at once, and its answer is read at the pipe's end.
  Chunks open(const char* method, Json arguments) {
    arguments.insert(arguments.begin(), image_);
    auto [reply, pipe] = call(method, arguments);
    ask("FinishPipe", Json::array({reply["pipeid"]}));
    return [this, chunks = chunks_of_stream(std::move(pipe)), has_ended = false]() mutable {
      const std::string_view chunk = over_the_link(chunks);
      if (chunk.empty() && !std::exchange(has_ended, true)) answer();
      return chunk;
    };
  }

 private:
  template <class Step>
  static std::invoke_result_t<Step> over_the_link(const Step& step) {
    try {
      return step();
    } catch (const BadInput& bad) {
      throw TransferFailed(text("skopeo: {}", bad.what()));
    }
  }

  void ask(const char* method, const Json& arguments) const {
    program_.send(dump_json({{"method", method}, {"args", arguments}}));
  }

  std::pair<Json, InputStream> answer() const {
    const Strings lasting = {"*unauthorized*",   "*denied*",      "*authentication required*",
                             "* unknown*",       "*not found*",   "*invalid reference*",
                             "*no image found*", "*unsupported*", "*x509*",
                             "*rejected*"};
    auto [message, pipe] = over_the_link([&] { return program_.receive(idle_limit_); });
    Json reply = parse_json(message);
    if (reply["success"] == true) return {std::move(reply), std::move(pipe)};
    const std::string error = "skopeo: " + reply.value("error", message);
    if (matches_any(lasting, lower(error))) throw BadInput(error);
    throw TransferFailed(error);
  }

  std::pair<Json, InputStream> call(const char* method, const Json& arguments) const {
    ask(method, arguments);
    return answer();
  }

  HelperProgram program_;
  Seconds idle_limit_;
  Json image_;
};

void pause_for(Seconds time) {
  const Stopwatch clock;
  while (clock.elapsed() < time && !was_interrupted()) std::this_thread::sleep_for(std::chrono::milliseconds(50));
}

class SkopeoStore : public Store {
 public:
  SkopeoStore(std::string reference, Strings platform, Seconds idle_limit, ReadProgress progress)
      : reference_(std::move(reference)),
        platform_(std::move(platform)),
        idle_limit_(idle_limit),
        progress_(std::move(progress)) {}

  std::optional<std::string> document(const std::string& name) override {
    if (name != "manifest.json" && !name.starts_with("blobs/")) return std::nullopt;
    return with_retries([&](ImageProxy& proxy) {
      return read_all(proxy.open(name == "manifest.json" ? "GetManifest" : "GetFullConfig", Json::array()),
                      kLargestDocument);
    });
  }

  bool keeps_digests() const override { return false; }

  std::optional<uint64_t> size_of(const std::string& /*name*/) override { return std::nullopt; }

  std::shared_ptr<const Layer> layer(const std::string& name, uint64_t stated_size) override {
    return with_retries([&](ImageProxy& proxy) {
      const Chunks blob = proxy.open("GetBlob", Json::array({"sha256:" + file_name(name), stated_size}));
      return std::make_shared<Layer>(read_layer(counted(blob, progress_), stated_size));
    });
  }

 private:
  // Each new one asks for the manifest again, which registries count as a pull.
  std::unique_ptr<ImageProxy> take_proxy() {
    if (const std::scoped_lock lock(mutex_); !idle_.empty()) {
      auto proxy = std::move(idle_.back());
      idle_.pop_back();
      return proxy;
    }
    return std::make_unique<ImageProxy>(reference_, platform_, idle_limit_);
  }

  template <class Transfer>
  std::invoke_result_t<Transfer, ImageProxy&> with_retries(Transfer transfer) {
    constexpr int kTries = 3;
    for (int tries = 1;; ++tries) {
      try {
        auto proxy = take_proxy();
        auto content = transfer(*proxy);
        const std::scoped_lock lock(mutex_);
        idle_.push_back(std::move(proxy));
        return content;
      } catch (const TransferFailed& failed) {
        if (tries == kTries || was_interrupted())
          reject("{} (tried {})", failed.what(), count_of(static_cast<size_t>(tries), "time"));
        progress_.on_setback(text("{}; trying again", failed.what()));
        pause_for(Seconds(tries * tries));
      }
    }
  }

  std::string reference_;
  Strings platform_;
  Seconds idle_limit_;
  ReadProgress progress_;
  std::mutex mutex_;
  std::vector<std::unique_ptr<ImageProxy>> idle_;
};

}  // namespace

std::unique_ptr<Store> skopeo_store(const std::string& reference, const Strings& platform, Seconds idle_limit,
                                    const ReadProgress& progress) {
  return std::make_unique<SkopeoStore>(reference, platform, idle_limit, progress);
}

}  // namespace rocmcheck
