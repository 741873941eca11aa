#include "tidemark/impl/storage/file_system.h"

namespace tidemark::impl {

Result<Bytes> read_file(Directory& directory, std::string_view name) {
  auto file = directory.open_file(name, OpenMode::existing);
  TIDEMARK_TRY(file);
  Bytes contents((*file)->size(), '\0');
  TIDEMARK_TRY((*file)->read(0, contents));
  return contents;
}

Status replace_file(Directory& directory, std::string_view name, BytesView contents) {
  constexpr std::string_view suffix = ".tmp";
  std::string temporary;
  temporary.reserve(name.size() + suffix.size());
  temporary.append(name).append(suffix);

  auto file = directory.open_file(temporary, OpenMode::create);
  TIDEMARK_TRY(file);
  TIDEMARK_TRY((*file)->append(contents));
  TIDEMARK_TRY((*file)->sync());
  TIDEMARK_TRY(directory.rename(temporary, name));
  return directory.sync();
}

Status remove_directory(Directory& parent, std::string_view name) {
  auto directory = parent.open_directory(name, OpenMode::existing);
  if (directory.status().failure() == Failure::not_found) return {};
  TIDEMARK_TRY(directory);
  auto names = (*directory)->list();
  TIDEMARK_TRY(names);
  for (const std::string& file : *names) TIDEMARK_TRY((*directory)->remove(file));
  return parent.remove(name);
}

}  // namespace tidemark::impl
