#include <cukiln/build.hpp>
#include <cukiln/inspect.hpp>

#include <gmock/gmock.h>

#include <filesystem>

#include "image/elf.hpp"
#include "support/bytes.hpp"
#include "support/errors.hpp"
#include "support/files.hpp"
#include "support/scratch.hpp"

namespace cukiln {
namespace {

using namespace std::string_literals;
using testing::ElementsAre;
using testing::UnorderedElementsAre;

std::string binary(const std::string& name) { return read_file("image/data/" + name); }

Inspection inspect_bytes(const std::string& bytes, const std::string& name = "unnamed") {
  return inspect(Input::bytes(as_span(bytes), name));
}

void expect_the_sample(const CodeInfo& code) {
  ASSERT_EQ(code.kernels.size(), 2U);
  const std::size_t plain = code.kernels[0].name == "plain" ? 0 : 1;
  EXPECT_EQ(to_string(code.kernels[1 - plain]), "demo::scale<float>(float*, const float*, int)");
  std::vector<std::size_t> sizes;
  for (const Parameter& parameter : code.kernels[plain].parameters) {
    sizes.push_back(parameter.type.size);
  }
  EXPECT_THAT(sizes, ElementsAre(8, 1, 8));
  EXPECT_THAT(code.functions, ElementsAre("twice(int)"));
  EXPECT_THAT(code.variables, UnorderedElementsAre("calls", "gain"));
  EXPECT_THAT(code.imports, ElementsAre("triple(int)"));
}

TEST(Readers, FindTheSameCodeInEveryContainer) {
  const std::vector<std::pair<std::string, InputKind>> containers{
      {"plain.fatbin", InputKind::fatbin},
      {"lz4.fatbin", InputKind::fatbin},
      {"zstd.fatbin", InputKind::fatbin},
      {"sample.o", InputKind::object},
      {"libsample.a", InputKind::archive}};
  for (const auto& [name, kind] : containers) {
    SCOPED_TRACE(name);
    const Inspection found = inspect_bytes(binary(name));
    EXPECT_EQ(found.kind, kind);
    ASSERT_EQ(found.code.size(), 2U);
    EXPECT_THAT((std::vector{found.code[0].target, found.code[1].target}),
                UnorderedElementsAre("compute_75", "sm_90"));
    for (const CodeInfo& code : found.code) expect_the_sample(code);
  }
}

TEST(Readers, ReadRegistersAndSymbolsFromACubin) {
  const CodeInfo code = inspect_bytes(binary("sample.cubin")).code.at(0);
  expect_the_sample(code);
  EXPECT_EQ(code.target, "sm_90");
  EXPECT_EQ(code.kernels[0].registers, 12);  // As ptxas -v says.
}

TEST(Readers, NameAnArchivesMemberInFull) {
  EXPECT_EQ(inspect_bytes(binary("libsample.a"), "lib.a").code.at(0).name,
            "lib.a(a_name_longer_than_ar_allows.o)");
}

TEST(Readers, TellLtoIrByItsContent) {
  EXPECT_EQ(inspect_bytes(binary("sample.ltoir")).kind, InputKind::lto_ir);
}

TEST(Readers, RefuseEveryTruncation) {
  for (const char* name : {"sample.cubin", "zstd.fatbin", "plain.fatbin", "sample.o", "libsample.a",
                           "version1.ckimage"}) {
    const std::string whole = binary(name);
    for (std::size_t size = 20; size < whole.size(); size += 37) {
      EXPECT_ERROR(InputError, inspect_bytes(whole.substr(0, size), name), name, "truncated");
    }
  }
}

TEST(Readers, RefuseAPayloadThatClaimsAHugeSize) {
  std::string bytes = binary("zstd.fatbin");
  constexpr std::size_t unpacked_size_at = 16 + 56;
  bytes[unpacked_size_at + 5] = 1;
  EXPECT_ERROR(InputError, inspect_bytes(bytes, "bomb.fatbin"), "bomb.fatbin", "limit");
}

TEST(Readers, SayWhatAForeignFileIs) {
  const std::string windows_object = "\x64\x86\x05\0"s + std::string(60, '\0');
  const std::string windows_library =
      "!<arch>\na.obj/          0           0     0     644     64        `\n" + windows_object;
  const std::vector<std::pair<std::string, std::string>> files{
      {"", "empty"},
      {" \r\n", "empty"},
      {windows_object, "Windows"},
      {windows_library, "Windows library"},
      {"<!DOCTYPE html><html>404</html>", "HTML"},
      {"version https://git-lfs.github.com/spec/v1\n", "Git LFS"},
      {"\x1F\x8B\x08\0"s, "compressed"},
      {read_file("/bin/sh"), "without device code"},
      {"!<arch>\n", "without device code"}};
  for (const auto& [bytes, reason] : files) {
    EXPECT_ERROR(InputError, inspect_bytes(bytes, "given"), "given", reason);
  }
}

TEST(Readers, TheContentOutweighsTheNameButNotAGivenKind) {
  const std::string cubin = binary("sample.cubin");
  EXPECT_EQ(inspect_bytes(cubin, "kernel.ptx").kind, InputKind::cubin);
  EXPECT_ERROR(InputError, inspect(Input::bytes(as_span(cubin), "k", InputKind::ptx)),
               "k is a cubin, not PTX");
}

TEST(Readers, CodeForAnotherTargetNamesBothSides) {
  const Input cubin = Input::file("image/data/sample.cubin");
  EXPECT_ERROR(BuildError, build(cubin, Target("sm_80")), "sample.cubin", "sm_90", "sm_80");
  EXPECT_ERROR(BuildError, build(cubin, Target("cpu")), "sample.cubin", "machine code", "PTX");
}

TEST(Readers, RefuseWhatALinkerWouldFollowOutOfACubin) {
  const std::string whole = binary("sample.cubin"), name = "bad.cubin";
  const image::Elf cubin(Bytes(whole, name));
  const auto content_of = [&](const char* section) {
    return cubin.find(section)->header.sh_offset;
  };
  const auto header_of = [&](const char* section) {
    return cubin.header().e_shoff + sizeof(Elf64_Shdr) * (cubin.find(section) - &cubin.section(0));
  };
  // The highest byte of each field becomes 0x7F.
  const std::vector<std::pair<std::size_t, std::string>> fields{
      {header_of(".text.plain") + offsetof(Elf64_Shdr, sh_addralign) + 3, "alignment"},
      {header_of(".text.plain") + offsetof(Elf64_Shdr, sh_info) + 2, "symbol"},
      {header_of(".nv.info.plain") + offsetof(Elf64_Shdr, sh_info) + 3, "no section"},
      {header_of(".nv.info.plain") + offsetof(Elf64_Shdr, sh_type) + 3, "type"},
      {content_of(".nv.info"), "format"},
      {content_of(".nv.info") + 7, "symbol"},
      {content_of(".nv.callgraph") + 11, "symbol"},
      {content_of(".nv.callgraph") + 15, "symbol"},
      {content_of(".nv.prototype") + 3, "symbol"},
      {content_of(".nv.prototype") + 7, "prototype"},
      {content_of(".rela.debug_frame") + 7, "relocation"},
      {content_of(".rela.debug_frame") + 11, "relocation"},
      {content_of(".rela.debug_frame") + 15, "symbol"}};
  for (const auto& [offset, word] : fields) {
    std::string bytes = whole;
    bytes[offset] = 0x7F;
    EXPECT_ERROR(InputError, inspect_bytes(bytes, name), "bad.cubin is truncated or damaged", word);
  }
}

TEST(Readers, TakeAnEndingInAnyLetterCase) {
  EXPECT_ERROR(InputError, inspect_bytes("int x;", "K.PTX"), "K.PTX is not PTX");
  EXPECT_ERROR(InputError, inspect_bytes("garbled", "K.Cubin"), "K.Cubin is not a cubin");
}

TEST(Readers, RefuseAHugeFileByItsHead) {
  const test::Scratch scratch;
  const auto huge = [&](const std::string& name, const std::string& head) {
    std::filesystem::resize_file(scratch.write(name, head), std::uintmax_t{1} << 40);
    return scratch / name;
  };
  EXPECT_ERROR(InputError, inspect(Input::file(huge("a.bin", "PK\x03\x04"))), "zip");
  EXPECT_ERROR(InputError, inspect(Input::file(huge("a.cubin", "junk"))), "not a cubin");
  EXPECT_ERROR(InputError, inspect(Input::file(huge("weights", "\1\2\3\4\0\5"s))), "binary");
  EXPECT_ERROR(InputError, inspect(Input::file(huge("notes", "text"))), "256 MiB");
  EXPECT_ERROR(InputError, Image::load(huge("a.ckimage", "junk")), "not a saved cukiln image");
}

}  // namespace
}  // namespace cukiln
