# cmake -DROOT=dir -DFILES=a,b -DOUTPUT=file.cpp -P Embed.cmake: defines embedded_files() of src/base/embedded.h.
string(REPLACE "," ";" FILES "${FILES}")
set(entries "")
foreach(path IN LISTS FILES)
  file(READ "${ROOT}/${path}" content HEX)
  string(REGEX REPLACE "(..)" "\\\\x\\1" content "${content}")
  string(APPEND entries "    {\"${path}\", \"${content}\"sv},\n")
endforeach()
file(WRITE "${OUTPUT}" "#include \"base/embedded.h\"
using namespace std::literals;
std::span<const rocmcheck::EmbeddedFile> rocmcheck::embedded_files() {
  static constexpr EmbeddedFile kFiles[] = {
${entries}  };
  return kFiles;
}
")
