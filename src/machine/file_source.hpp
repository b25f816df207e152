// Where a machine's files come from. Links are followed by Files, so a source sees only real paths.
#pragma once

#include <memory>

#include "system/files.hpp"

namespace cuload::impl {

class FileSource {
 public:
  virtual ~FileSource() = default;
  virtual Node node(const std::string& path) = 0;

  /// Returns at most `most` names, in any order.
  virtual Strings list(const std::string& path, size_t most) = 0;
  virtual bool allows(const std::string& path, Access access) = 0;
  virtual std::shared_ptr<const File> open(const std::string& path) = 0;

  /// Returns whether the files are those of an image, and not of the computer that this runs on.
  [[nodiscard]] virtual bool is_image() const = 0;
  [[nodiscard]] virtual bool is_replay() const { return false; }
};

/// The files under a folder of this computer. An empty root gives the computer's own.
class FolderSource : public FileSource {
 public:
  explicit FolderSource(std::string root) : root_(std::move(root)) {}
  Node node(const std::string& path) override { return read_node(root_ + path); }
  Strings list(const std::string& path, size_t most) override {
    return read_folder(root_ + path, most);
  }
  bool allows(const std::string& path, Access access) override {
    return can_access(root_ + path, access);
  }
  std::shared_ptr<const File> open(const std::string& path) override {
    return std::make_shared<const File>(root_ + path);
  }
  [[nodiscard]] bool is_image() const override { return !root_.empty(); }

 private:
  std::string root_;
};

}  // namespace cuload::impl
