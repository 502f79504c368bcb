#include "engine/download.h"

#include "base/lists.h"
#include "catalog/config_file.h"
#include "formats/tar_reader.h"
#include "host/host.h"
#include "os/files.h"
#include "os/helper_program.h"
#include "os/sha256.h"
#include "workloads/data/dataset.h"

namespace rocmcheck {
namespace {

constexpr size_t kLargestDownload = 256 << 20;

struct Source {
  std::string name;
  std::string mirror;
  std::string source;
  std::map<std::string, std::string> sha256;
  ROCMCHECK_FIELDS(name, mirror, source, sha256)
};

struct DatasetsFile {
  std::vector<Source> dataset;
  ROCMCHECK_FIELDS(dataset)
};

const std::vector<Source>& sources() { return config_file<DatasetsFile>("datasets.toml").dataset; }

void fetch_url(const std::string& url, const std::string& path, bool shows_progress) {
  const int status =
      or_reject(run_attached({"curl", "--fail", "--location", "--show-error", "--connect-timeout", "30",
                              "--max-filesize", std::to_string(kLargestDownload),
                              shows_progress ? "--progress-bar" : "--silent", "--output", path, "--url", url}));
  if (status != 0) reject("curl failed with status {}. --mirror names another place.", status);
}

void unpack_batches(std::string_view tar, const std::string& folder) {
  TarReader reader([&] { return std::exchange(tar, {}); });
  while (const auto entry = reader.next_entry()) {
    if (entry->path.ends_with(".bin"))
      or_reject(write_atomically(path_in(folder, file_name(entry->path)), reader.rest_of_entry()));
  }
}

void verify_and_unpack(const std::string& download, const std::string& name, const std::string& checksum,
                       const std::string& folder) {
  const auto host = live_host();
  const bool is_archive = name.ends_with(".tar.gz");
  const Bytes file(or_reject(host->open(download)));
  const std::string checked =
      is_archive ? file.read(0, file.size(), name) : read_plain_or_gzipped(*host, download, kLargestDownload);
  if (const std::string actual = Sha256().add(checked).hex_digest(); actual != checksum)
    reject("its SHA-256 is {}, and should be {}", actual, checksum);
  if (is_archive) return unpack_batches(read_plain_or_gzipped(*host, download, kLargestDownload), folder);
  or_reject(write_atomically(path_in(folder, replace_all(name, ".gz", "")), checked));
}

}  // namespace

Strings downloadable_datasets() { return mapped(sources(), &Source::name); }

Result<std::string> download_dataset(const std::string& name, const std::string& mirror, const std::string& cache,
                                     bool shows_progress) {
  const Source* source = first_with(sources(), &Source::name, name);
  if (source == nullptr)
    return failure("there is no data set \"{}\".{} There are: {}", name, suggestion(name, downloadable_datasets()),
                   join(downloadable_datasets()));
  std::string folder = path_in(cache, name);
  if (load_datasets(folder, 0)) return folder;
  if (const auto made = make_folders(cache); !made) return failure(made.error());
  const TemporaryFolder staging(cache);
  if (staging.path().empty()) return failure("{}: cannot write there", cache);
  const std::string unpacked = path_in(staging.path(), name);
  const std::string download = path_in(staging.path(), "download");
  for (const auto& entry : source->sha256) {
    const std::string url = path_in(mirror.empty() ? source->mirror : mirror, entry.first);
    const auto fetched = parsing(url, [&] {
      or_reject(make_folders(unpacked));
      fetch_url(url, download, shows_progress);
      verify_and_unpack(download, entry.first, entry.second, unpacked);
      return true;
    });
    if (!fetched) return failure(fetched.error());
  }
  if (const auto moved = replace_folder(unpacked, folder); !moved) return failure(moved.error());
  return folder;
}

}  // namespace rocmcheck
