"""Real DLLs, from real compilers."""

import shutil
from pathlib import Path

import msgpack

from bed.artifacts import LLVM, cached, hip_object, run

HERE = Path(__file__).parent
MSVC = "--target=x86_64-pc-windows-msvc"
# It multiplies on the host, through HIP's copies. No rocBLAS for Windows can be had here.
ROCBLAS = """
__declspec(dllimport) int hipMemcpy(void*, const void*, unsigned long long, int);
int _fltused;
static unsigned char left[1 << 18], right[1 << 18], product[1 << 18];
static float get(const void* values, int i, int width) {
  union { unsigned bits; float value; } one;
  one.bits = width == 4 ? ((unsigned*)values)[i] : (((unsigned short*)values)[i] << 13) + (112u << 23);
  return one.value;
}
static int gemm(int width, int m, int n, int k, const void* a, const void* b, void* c) {
  hipMemcpy(left, a, m * k * width, 2), hipMemcpy(right, b, k * n * width, 2);
  for (int i = 0; i < m * n; ++i) {
    union { float value; unsigned bits; } sum = {0};
    for (int j = 0; j < DEPTH; ++j) sum.value += get(left, i % m + j * m, width) * get(right, j + i / m * k, width);
    if (width == 4) ((unsigned*)product)[i] = sum.bits;
    else ((unsigned short*)product)[i] = (sum.bits - (112u << 23)) >> 13;
  }
  return hipMemcpy(c, product, m * n * width, 1);
}
#define GEMM(name, width) __declspec(dllexport) int name(void* handle, int x, int y, int m, int n, int k, \\
  void* alpha, void* a, int lda, void* b, int ldb, void* beta, void* c) { \\
  return gemm(width, m, n, k, a, b, c); }
GEMM(rocblas_sgemm, 4)
GEMM(rocblas_hgemm, 2)
__declspec(dllexport) int rocblas_create_handle(void** handle) { return 0; }
"""


def version_resource(folder, version):
    (folder / "version.rc").write_text(f"1 VERSIONINFO\nFILEVERSION {version.replace('.', ',')}\nBEGIN\nEND\n")
    run("x86_64-w64-mingw32-windres", folder / "version.rc", folder / "version.o")
    return folder / "version.o"


def placed_in(section, content):
    listed = ",".join(map(str, content))
    return f'__attribute__((section("{section}"), used)) const unsigned char in_{section[1:]}[] = {{{listed}}};\n'


@cached
def dll(path, imports=(), exports=("present",), targets=(), kpack=None, source="", version=None, linker=None):
    """`imports` pairs DLLs with a function of each. `kpack` is a kernel's name and the path of its archives."""
    folder, inputs = path.parent, []
    if kpack:
        source += placed_in(".kpackrf", msgpack.packb({"kernel_name": kpack[0], "kpack_search_paths": [kpack[1]]}))
    (folder / "code.c").write_text(source + "void nothing(void) {}\n")
    run(f"clang-{LLVM}", MSVC, "-O1", "-ffreestanding", "-c", folder / "code.c", "-o", folder / "code.obj")
    for number, (name, function) in enumerate(imports):
        (folder / "import.def").write_text(f'LIBRARY "{name}"\nEXPORTS\n"{function}"\n')
        run(f"llvm-dlltool-{LLVM}", "-m", "i386:x86-64", "-d", folder / "import.def", "-l", folder / f"{number}.lib")
        inputs += [folder / f"{number}.lib", f"/include:__imp_{function}"]
    if targets:
        inputs += [shutil.copy(hip_object(targets, flags=(MSVC,)), folder / "kernels.obj"), "/force:unresolved"]
    if version:
        inputs.append(version_resource(folder, version))
    inputs += [f"/export:{name}=nothing" for name in exports]
    run(
        f"lld-link-{LLVM}",
        "/dll",
        "/noentry",
        "/nodefaultlib",
        "/opt:noref",
        folder / "code.obj",
        *inputs,
        f"/out:{path}",
    )
    if linker:
        content = bytearray(path.read_bytes())
        at = int.from_bytes(content[0x3C:0x40], "little") + 26
        content[at : at + 2] = linker
        path.write_bytes(content)


@cached
def mingw_dll(path, sources, flags=(), version=None):
    """`sources` are the texts of a file and of its headers."""
    extra = [version_resource(path.parent, version)] if version else []
    compiler = ["x86_64-w64-mingw32-g++-posix", "-std=c++20", "-O1", "-shared", "-static", "-s", "-I", HERE, *flags]
    run(*compiler, *extra, "-x", "c++", "-", "-o", path.with_suffix(".dll"), input=sources[0])
    path.with_suffix(".dll").rename(path)


def hip(fault="", version="10.0.3679.0"):
    sources = tuple((HERE / name).read_text() for name in ("hip_dll.cpp", "bridge.h"))
    return mingw_dll(sources, (f'-DFAULT="{fault}"',), version)


def event_log():
    return mingw_dll(((HERE / "event_log_dll.cpp").read_text(),))


def rocblas(targets, hip_name="amdhip64_7.dll", is_right=True):
    source = ROCBLAS.replace("DEPTH", "k" if is_right else "k - 1")
    return dll(imports=((hip_name, "hipMemcpy"),), targets=tuple(targets), source=source)
