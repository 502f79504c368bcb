"""An image is judged as its container starts."""

import tarfile

import pytest

from bed.images import PATH, SITE, layer
from bed.programs import OLLAMA, build_llama_cpp, install_ollama

OVERRIDE = "HSA_OVERRIDE_GFX_VERSION"
BARE = ["PATH=/usr/local/bin:/usr/bin:/bin"]


@pytest.fixture
def base(root):
    for name in ("/bin/sh", "/bin/bash", "/usr/bin/env", "/usr/bin/python3.11", "/usr/bin/tini", "/usr/bin/uv"):
        root.program(name)
    root.link("/usr/bin/python3", "/usr/bin/python3.11")
    return root.write("/etc/passwd", "root:x:0:0::/root:/bin/sh\napp:x:1001:1001::/home/app:/bin/sh")


@pytest.fixture
def start(gate, base, layout):
    return lambda target="gfx942", **settings: gate(layout.image(base.layer(), **settings), target)


def test_cudas_pytorch_in_the_users_home_shadows_the_systems(base, start):
    base.pytorch("gfx942", prefix="/usr", marker="share/readme").cuda_pytorch("/home/app/.local")
    start(env=BARE).is_healthy()
    for user in ("app", "1001", "app:0"):
        finding = start(env=BARE, User=user).fails_only("torch.build", "/home/app/.local")
        assert finding["fix"]["shell"] == "docker" and finding["fix"]["commands"][-1].startswith("RUN ")


@pytest.mark.parametrize(
    "settings",
    [
        {"Entrypoint": ["/opt/other/bin/python3", "serve.py"]},
        {"Entrypoint": ["tini", "--"], "Cmd": ["/opt/other/bin/serve"]},
        {"Cmd": ["/bin/sh", "-c", "cd /opt/other && exec bin/python3 serve.py 2>&1"]},
        {"Cmd": ["./python3"], "WorkingDir": "/opt/other/bin"},
    ],
)
def test_the_python_of_the_command_counts(base, start, settings):
    base.pytorch("gfx942").cuda_pytorch("/opt/other").write("/opt/other/pyvenv.cfg").program("/opt/other/bin/python3")
    base.program("/opt/other/bin/serve", "#!/opt/other/bin/python3\nimport serve")
    start(**settings).fails_only("torch.build", "/opt/other")


def test_a_command_whose_python_has_no_pytorch_fails_but_a_tool_with_its_own_does_not(base, start):
    base.pytorch("gfx942").program("/usr/bin/supervisord", "#!/usr/bin/python3\nimport supervisor")
    start(Cmd=["/usr/bin/python3", "serve.py"]).fails_only("image.python", "has no PyTorch", "/opt/venv/bin/python")
    assert start(Cmd=["supervisord"])["verdict"] == "pass"


def test_a_python_link_that_dangles(base, start):
    base.pytorch("gfx942")
    for name in ("python", "python3"):
        base.link_outside(f"/opt/venv/bin/{name}", "/usr/local/bin/python3.11")
    start().fails_only("image.start", "/usr/local/bin/python3.11, which is not in the image", "COPY --from=")


def test_a_user_who_cannot_reach_the_environment(base, start):
    base.pytorch("gfx942", prefix="/root/venv").path("/root").chmod(0o700)
    environment = ["PATH=/root/venv/bin:/usr/bin"]
    assert start(env=environment)["verdict"] == "pass"
    start(env=environment, User="app").fails_only("image.start", "/root has the mode 700", "RUN chmod a+rX /root")
    start(env=environment, User="nobody").fails_only("image.start", "nobody does not exist", "RUN useradd")
    start(env=environment, User="app:render").fails_only("image.start", "group render", "RUN groupadd render")


@pytest.mark.parametrize(
    "command, cause",
    [
        (["python3.12", "serve.py"], "needs python3.12"),
        (["/crlf.sh"], "Windows' line endings"),
        (["/etc/passwd"], "may not be run"),
    ],
)
def test_a_command_that_cannot_start(base, start, command, cause):
    base.pytorch("gfx942").program("/crlf.sh", "#!/bin/sh\r\nexec python\r")
    start(Cmd=command).fails_only("image.start", cause)


@pytest.mark.parametrize(
    "command",
    [
        ["conda", "run", "--no-capture-output", "-n", "ml", "python", "serve.py"],
        ["/bin/bash", "-c", "source /opt/conda/etc/profile.d/conda.sh && conda activate ml && python serve.py"],
        ["uv", "run", "--frozen", "serve.py"],
        ["/bin/sh", "-c", ". /app/.venv/bin/activate; python serve.py"],
        ["env", "PATH=/app/.venv/bin", "python", "serve.py"],
    ],
    ids=lambda command: " ".join(command)[:20],
)
def test_an_environment_that_the_command_activates_is_no_warning(base, start, command):
    if "conda" in " ".join(command):
        base.pytorch("gfx942", prefix="/opt/conda/envs/ml", marker="conda-meta/history")
    else:
        base.pytorch("gfx942", prefix="/app/.venv")
    base.program("/opt/conda/bin/conda", "#!/usr/bin/python3")
    report = start(env=["PATH=/opt/conda/bin:/usr/bin:/bin"], Entrypoint=command, WorkingDir="/app/src")
    assert report["verdict"] == "pass", report.problems()


def test_a_scripts_plain_export_is_followed_and_the_rest_is_said(base, start):
    base.pytorch("gfx1030", "gfx942")

    def with_script(lines, target):
        base.program("/entry.sh", f'#!/bin/sh\nset -e\n{lines}\nexec "$@"')
        return start(target, Entrypoint=["/entry.sh"], Cmd=["python", "serve.py"])

    plain = f'export {OVERRIDE}="${{{OVERRIDE}:-10.3.0}}"  # RDNA 2'
    assert with_script(plain, "gfx1032").is_healthy().finding("image.start")["status"] == "pass"
    with_script(plain, "gfx942").fails_only("override.value", "/entry.sh:3", "Edit /entry.sh:3")
    with_script(f"{OVERRIDE}=10.3.0", "gfx1032").fails_only("override.needed", fix=f"ENV {OVERRIDE}=10.3.0")
    for unclear in (f"if [ -e /x ]; then\n{plain}\nfi", f"[ -e /x ] && {plain}", f"export {OVERRIDE}=$(cat /x)"):
        with_script(unclear, "gfx942").warns("image.start", f"sets {OVERRIDE}")


def test_no_argument_of_the_command_is_recorded(base, start):
    base.pytorch("gfx942")
    assert "hunter2" not in start(Cmd=["env", "DB=hunter2", "python", "serve.py", "hunter2"]).output


@pytest.mark.parametrize(
    "files, library",
    [
        ({"easy-install.pth": "/src/vllm", "/src/vllm/vllm.egg-info/PKG-INFO": "Version: 0.9"}, "/src/vllm/vllm/_C.so"),
        (
            {"easy-install.pth": "./vllm-0.9-py3.11.egg", "vllm-0.9-py3.11.egg/EGG-INFO/PKG-INFO": "Version: 0.9"},
            "vllm-0.9-py3.11.egg/vllm/_C.so",
        ),
        (
            {
                "__editable___vllm_0_9_finder.py": "MAPPING = {'vllm': '/src/vllm'}",
                "vllm-0.9.dist-info/METADATA": "Name: vllm",
            },
            "/src/vllm/_C.so",
        ),
        ({"acme_ops-1.0.dist-info/RECORD": "acme/ops/_C.so,,"}, "acme/ops/_C.so"),
    ],
    ids=["develop", "install", "editable", "namespace"],
)
def test_every_extension_is_judged_however_it_was_installed(base, start, files, library):
    base.pytorch("gfx942", "gfx1100")
    for name, content in files.items():
        base.write(base.site / name, content)
    base.gpu_library(base.site / library, ["gfx942"], needs=("libtorch_hip.so",))
    start("gfx942").is_healthy()
    start("gfx1100").fails_only("kernels.extensions", "_C.so")


def test_an_ollama_image_needs_its_rocm_back_end_for_every_target(base, start):
    settings = {"env": BARE, "Entrypoint": [OLLAMA], "Cmd": ["serve"]}
    install_ollama(base)
    start(**settings).fails_only("app.backend", "no ROCm back end")
    install_ollama(base, ["gfx942", "gfx1100"])
    assert start("gfx942,gfx1100", **settings).is_healthy()["applications"][0]["kind"] == "ollama"
    assert start("gfx942,gfx1201", **settings).fails_only("kernels.rocblas", "gfx1201")["gpu"] == 1


def test_a_llama_cpp_image(base, start):
    build_llama_cpp(base.rocm("6.4.1", ["gfx942", "gfx1100"]), "gfx1100")
    settings = {"env": BARE, "Entrypoint": ["/home/alice/llama.cpp/build/bin/llama-server"]}
    assert start("gfx1100", **settings).is_healthy()["applications"][0]["kind"] == "llama_cpp"
    start("gfx942", **settings).fails_only("kernels.programs", "libggml-hip.so")


def test_a_version_file_that_is_a_link(gate, base, layout):
    cuda = layer(("store/abc", b"__version__ = '2.8.0+cu128'\ncuda = '12.8'\nhip = None"))
    link = layer((f"{SITE}/torch/version.py", (tarfile.SYMTYPE, "/store/abc")))
    system = base.pytorch("gfx942").layer()
    gate(layout.image(system, cuda, link), "gfx942").fails_only("torch.build")
    assert "image.start" in gate(layout.image(system, link), "gfx942").failures


def test_the_step_that_set_a_variable_is_the_one_that_is_blamed(base, start):
    steps = ["COPY . /", "ENV PATH=/usr/bin", "ENV LD_LIBRARY_PATH=/opt/lib", "RUN echo ENV PATH=x"]
    base.pytorch("gfx942")
    finding = start(env=["PATH=/usr/bin", "LD_LIBRARY_PATH=/opt/lib"], steps=steps).warns("image.python")
    assert finding["fix"]["commands"] == ["ENV PATH=/opt/venv/bin:$PATH"]
    assert [line for line in finding["evidence"] if line.startswith("Set by")] == ["Set by ENV PATH=/usr/bin"]
    assert start(env=[PATH])["verdict"] == "pass"


@pytest.mark.parametrize(
    "script",
    [
        'if [ -f /opt/venv/bin/activate ]; then . /opt/venv/bin/activate; fi\nexec "$@"',
        'cd "$(dirname "$0")"\n. "$PWD$(true)/venv/bin/activate"\nexec "$@"',
        "python3 -m venv /data/venv\nexec /data/venv/bin/python serve.py",
        "exec bash -lc 'python3 serve.py'",
        ". on_path.sh\npython3 serve.py &\n/usr/bin/python3 -m http.server",
    ],
)
def test_a_start_that_may_well_work_does_not_fail(base, start, script):
    base.pytorch("gfx942").program("/entry.sh", f"#!/bin/sh\n{script}")
    base.write("/usr/bin/on_path.sh", "export PATH=/opt/venv/bin:$PATH")
    start(env=BARE, Entrypoint=["/entry.sh"], Cmd=["python3", "serve.py"]).is_healthy()


def test_ollamas_server_counts_and_not_its_client(base, start):
    install_ollama(base, ["gfx942", "gfx1030"])
    command = ["sh", "-c", f"{OVERRIDE}=10.3.0 ollama serve & ollama pull llama3; wait"]
    start("gfx1031", env=BARE, Cmd=command).is_healthy()
    start("gfx942", env=BARE, Cmd=command).fails_only("override.value")


def test_llama_cpp_counts_and_not_the_pytorch_that_converts_its_models(base, start):
    build_llama_cpp(base.rocm("6.4.1", ["gfx942"]), "gfx942").cuda_pytorch("/usr")
    choice = 'if [ "$1" = -c ]; then\nexec python3 convert.py\nelse\nexec ./llama-server\nfi'
    base.program("/tools.sh", f"#!/bin/bash\n{choice}")
    start(env=BARE, Entrypoint=["/tools.sh"], WorkingDir="/home/alice/llama.cpp/build/bin").is_healthy()


@pytest.mark.parametrize(
    "script, check",
    [
        ('if [ "$(id -u)" = 0 ]; then exec gosu app "$@"; fi\nexec "$@"', "torch.build"),
        (f': "${{{OVERRIDE}:=10.3.0}}"\nexport {OVERRIDE}\nexec "$@"', "override.value"),
        ("vllm serve model", "image.start"),
    ],
)
def test_the_usual_idioms_hide_no_fault(base, start, script, check):
    base.pytorch("gfx942", "gfx1030", prefix="/usr", marker="share/readme").cuda_pytorch("/home/app/.local")
    base.program("/usr/bin/gosu").program("/entry.sh", f"#!/bin/sh\n{script}")
    start(env=BARE, Entrypoint=["/entry.sh"], Cmd=["python3", "serve.py"]).fails_only(check)


def test_a_script_that_calls_itself_is_given_up(base, start):
    base.pytorch("gfx942").program("/entry.sh", "#!/bin/sh\n. /entry.sh\n/entry.sh")
    start(Cmd=["/entry.sh"]).warns("image.start", "goes on for more than")
