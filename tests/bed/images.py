"""Container images for the tests: written by hand where they must be odd, and otherwise built by buildah."""

import gzip
import hashlib
import io
import json
import shutil
import tarfile
from pathlib import Path

from bed import artifacts
from bed.software import Software

SITE = "/opt/venv/lib/python3.11/site-packages"
PATH = "PATH=/opt/venv/bin:/usr/bin"
MANIFEST, INDEX = "application/vnd.oci.image.manifest.v1+json", "application/vnd.oci.image.index.v1+json"


class RootFolder(Software):
    """An image's files. Its libraries have real GPU code, and need only each other."""

    def __init__(self, root):
        super().__init__(root)
        self.place("/usr/lib/libc.so.6", artifacts.library())

    def program(self, path, script=None):
        if script is None:
            return self.place(path, artifacts.library())
        self.write(path, script).path(path).chmod(0o755)
        return self

    def cuda_pytorch(self, prefix):
        torch = f"{prefix}/lib/python3.11/site-packages/torch"
        self.write(f"{torch}/version.py", "__version__ = '2.8.0+cu128'\ncuda = '12.8'\nhip = None")
        return self.write(f"{torch}/lib/libtorch_cuda.so")

    def pytorch(self, *targets, rocm="6.3", rocblas=None, prefix="/opt/venv", marker="pyvenv.cfg"):
        self.site = self.path(f"{prefix}/lib/python3.11/site-packages")
        self.write(f"{prefix}/{marker}").program(f"{prefix}/bin/python3").program(f"{prefix}/bin/python")
        self.write("/usr/lib/os-release", "PRETTY_NAME=Base")
        self.write(self.site / "torch/version.py", f"__version__ = '2.7.1+rocm{rocm}'\nhip = '{rocm}.42134'")
        self.place(self.torch_lib / "libhsa-runtime64.so", artifacts.library())
        self.place(self.torch_lib / "libamdhip64.so", artifacts.library(needs=("libhsa-runtime64.so",)))
        self.gpu_library(
            self.torch_lib / "libtorch_hip.so",
            targets,
            needs=("libamdhip64.so", "librocblas.so"),
            flags=artifacts.COMPRESSED_FOR_6_3,
        )
        return self.gpu_library(self.torch_lib / "librocblas.so", rocblas or targets).tensile(
            self.torch_lib / "rocblas/library", rocblas or targets
        )

    def layer(self):
        return tar_of(lambda tar: tar.add(self.root, "."))


def tar_of(fill):
    content = io.BytesIO()
    with tarfile.open(fileobj=content, mode="w") as tar:
        fill(tar)
    return content.getvalue()


def layer(*entries):
    """Each entry is a path, and then a file's bytes, None for a folder, or (a link's type, its target)."""

    def fill(tar):
        for path, content in entries:
            info = tarfile.TarInfo(path)
            if isinstance(content, bytes):
                info.size = len(content)
            else:
                info.type, info.linkname, info.mode = *(content or (tarfile.DIRTYPE, "")), 0o755
            tar.addfile(info, io.BytesIO(content) if isinstance(content, bytes) else None)

    return tar_of(fill)


def digest_of(content):
    return "sha256:" + hashlib.sha256(content).hexdigest()


class Layout:
    """An OCI image layout."""

    def __init__(self, folder):
        self.folder = Path(folder)
        (self.folder / "blobs/sha256").mkdir(parents=True)
        (self.folder / "oci-layout").write_text('{"imageLayoutVersion": "1.0.0"}')

    def path_of(self, descriptor):
        return self.folder / "blobs" / descriptor["digest"].replace(":", "/")

    def blob(self, media_type, content):
        content = content if isinstance(content, bytes) else json.dumps(content).encode()
        descriptor = {"mediaType": media_type, "digest": digest_of(content), "size": len(content)}
        self.path_of(descriptor).write_bytes(content)
        return descriptor

    def manifest(self, layers, env=(PATH,), steps=(), pack=gzip.compress, architecture="amd64", **start):
        """`start` holds keys such as User and Cmd."""
        history = [{"created_by": step, "empty_layer": step.startswith("ENV")} for step in steps]
        config = {
            "os": "linux",
            "architecture": architecture,
            "config": {"Env": list(env), **start},
            "history": history,
        }
        config["rootfs"] = {"type": "layers", "diff_ids": [digest_of(content) for content in layers]}
        self.layers = [self.blob("application/vnd.oci.image.layer.v1.tar+gzip", pack(content)) for content in layers]
        self.config = self.blob("application/vnd.oci.image.config.v1+json", config)
        return self.blob(MANIFEST, {"schemaVersion": 2, "config": self.config, "layers": self.layers})

    def index(self, **tagged):
        manifests = [
            descriptor | {"annotations": {"org.opencontainers.image.ref.name": tag}}
            for tag, descriptor in tagged.items()
        ]
        (self.folder / "index.json").write_text(json.dumps({"schemaVersion": 2, "manifests": manifests}))
        return self.folder

    def image(self, *layers, **options):
        return self.index(latest=self.manifest(layers, **options))


def buildah_in(folder):
    storage = ["--root", folder / "storage", "--runroot", folder / "run", "--storage-driver", "vfs"]
    return lambda *arguments: artifacts.run("buildah", *storage, *arguments).strip()


def buildah_image(folder):
    """A ROCm image tagged good, and one tagged bad in which a later step puts a CUDA PyTorch in its place."""
    buildah = buildah_in(folder)
    container = buildah("from", "scratch")
    RootFolder(buildah("mount", container)).pytorch("gfx942", "gfx1100")
    buildah("config", "--env", PATH, "--created-by", "RUN pip install torch --index-url $ROCM_INDEX", container)
    buildah("commit", container, "good")
    container = buildah("from", "good")
    root = RootFolder(buildah("mount", container))
    shutil.rmtree(root.path(f"{SITE}/torch"))
    root.cuda_pytorch("/opt/venv")
    buildah(
        "config",
        "--created-by",
        "|1 HF_TOKEN=hunter2 /bin/sh -c pip install -i https://ci:hunter2@index.example vllm",
        container,
    )
    buildah("commit", container, "bad")
    for tag in ("good", "bad"):
        buildah("push", tag, f"oci:{folder}/layout:{tag}")
    return folder
