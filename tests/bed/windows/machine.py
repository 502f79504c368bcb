"""A Windows machine under Wine. It borrows HIP and PyTorch from a simulated Linux machine, by a bridge and a relay."""

import contextlib
import os
import shutil
import subprocess
from pathlib import Path

from bed import artifacts
from bed.hardware import MODELS, Tree
from bed.machine import Machine, Report
from bed.stacks import BUILD, NEW, PROJECT, SIMULATED_KERNEL, TEST_BED
from bed.windows import dlls
from bed.windows.relay import relaying

EXE = Path(os.environ.get("ROCMCHECK_EXE", PROJECT / "build/windows/rocmcheck.exe"))
PREFIX = TEST_BED / "wine"
PYTHON = TEST_BED / "windows-python"
HERE = Path(__file__).parent
DISPLAY_CLASS = "{4d36e968-e325-11ce-bfc1-08002be10318}"
CONTROL = "System\\CurrentControlSet\\Control"
NAMES = {"gfx1032": "AMD Radeon RX 6650 XT", "gfx1036": "AMD Radeon(TM) Graphics", "gfx1201": "AMD Radeon RX 9070 XT"}
# The shape in which Windows renders event 4101.
RESET_EVENT = (
    "<Event xmlns='http://schemas.microsoft.com/win/2004/08/events/event'><System><Provider Name='Display'/>"
    "<EventID Qualifiers='0'>4101</EventID><Level>3</Level><TimeCreated SystemTime='{time}.4410526Z'/>"
    "<Channel>System</Channel><Computer>WONDERLAND</Computer></System>"
    "<EventData><Data>{driver}</Data><Data></Data></EventData></Event>"
)


def registry_text(text):
    """As Wine's own files spell it."""
    plain = text.replace("\\", "\\\\").replace('"', '\\"')
    return "".join(letter if " " <= letter <= "~" else f"\\x{ord(letter):04x}" for letter in plain)


def registry_value(value):
    if isinstance(value, int):
        return f"dword:{value:08x}"
    if isinstance(value, list):
        return 'str(7):"' + "".join(registry_text(item) + "\\0" for item in value) + '"'
    if isinstance(value, tuple):
        kind, content = value
        return f"hex({kind:x}):{content.hex(',')}"
    return f'"{registry_text(value)}"'


class Windows(Tree):
    """Its tree is drive C. Set the registry before the first command, which starts Wine."""

    def __init__(self, folder, user="alice"):
        self.prefix = folder / "wine"
        artifacts.run("cp", "-al", PREFIX, self.prefix)
        for hive in PREFIX.glob("*.reg"):
            (self.prefix / hive.name).unlink()
            shutil.copy(hive, self.prefix)
        super().__init__(self.prefix / "drive_c")
        self.linux = Machine(folder / "linux", NEW)
        self.user, self.home = user, self.root / "users" / user
        self.site = self.home / "venv/Lib/site-packages"
        self.exe, self.cards = EXE, 0
        self.environment = {}
        self.exits = contextlib.ExitStack()
        self.is_running = False
        (self.home / "Temp").mkdir(parents=True)
        temporary = self.spelled(self.home / "Temp")
        self.account(TEMP=temporary, TMP=temporary)
        folders = {"AppData": "AppData/Roaming", "Local AppData": "AppData/Local"}
        for key in ("User Shell Folders", "Shell Folders"):
            values = {name: self.spelled(self.home / folder) for name, folder in folders.items()}
            self.registry(f"Software\\Microsoft\\Windows\\CurrentVersion\\Explorer\\{key}", values, "user")
        self.page_files("?:\\pagefile.sys")

    def spelled(self, path):
        return "C:\\" + str(self.path(path).relative_to(self.root)).replace("/", "\\")

    def env(self, **variables):
        self.environment |= {name: str(value) for name, value in variables.items()}
        return self

    def registry(self, key, values, hive="system"):
        assert not self.is_running
        with open(self.prefix / f"{hive}.reg", "a") as file:
            print(f"\n[{registry_text(key)}]", file=file)
            for name, value in values.items():
                print(f'"{name}"' if name else "@", registry_value(value), sep="=", file=file)
        return self

    def account(self, **variables):
        return self.registry("Environment", variables, "user")

    def control(self, key, **values):
        return self.registry(f"{CONTROL}\\{key}", values)

    def page_files(self, *entries):
        return self.control("Session Manager\\Memory Management", PagingFiles=list(entries))

    def adapter(self, target, problem=0, service="amdwddmg", adrenalin="26.6.1", bus=None, has_class=True):
        """An entry of the Device Manager, and no GPU for HIP."""
        model, number = MODELS[target], self.cards
        self.cards += 1
        ids = f"PCI\\VEN_1002&DEV_{model.device_id:04X}"
        key = f"System\\CurrentControlSet\\Enum\\{ids}&SUBSYS_05E41043&REV_{model.revision:02X}\\6&1A2B3C4D&0&{number}"
        values = {"DeviceDesc": NAMES.get(target, f"AMD Radeon {target}"), "HardwareID": [ids, f"{ids}&CC_0300"]}
        values["ClassGUID"] = DISPLAY_CLASS if has_class else "{00000000-0000-0000-0000-000000000000}"
        if service:
            values |= {"Service": service, "Driver": f"{DISPLAY_CLASS}\\{number + 7:04}"}
            memory = (0xB, (model.memory_mib << 20).to_bytes(8, "little"))
            driver = {"DriverVersion": "32.0.31019.2002", "RadeonSoftwareVersion": adrenalin}
            self.control(f"Class\\{values['Driver']}", **driver, **{"HardwareInformation.qwMemorySize": memory})
        self.registry(key, values)
        device, status = "{A45C254E-DF1C-4EFD-8020-67D146A850E0}", "{4340A6C5-93FA-4706-972C-7B648008A5A7}"
        for place, value in {
            f"{device}\\0017": bus or 9 + number,
            f"{device}\\001E": 0,
            f"{status}\\0003": problem,
        }.items():
            self.registry(f"{key}\\Properties\\{place}", {"": (0xFFFF0007, value.to_bytes(4, "little"))})
        return self

    def gpu(self, target, comes_first=False, **options):
        """One that HIP lists too: last, unless it `comes_first`."""
        number, order = self.linux.cards, self.environment.get("TESTBED_HIP_ORDER", "")
        self.linux.gpu(target)
        self.env(TESTBED_HIP_ORDER=f"{number}{order}" if comes_first else f"{order}{number}")
        return self.adapter(target, bus=3 + number, **options)

    def driver_hip(self, **options):
        return self.place("windows/system32/amdhip64_7.dll", dlls.hip(**options))

    def events(self, *resets):
        """Each is a time and a driver."""
        self.place("windows/system32/wevtapi.dll", dlls.event_log())
        return self.write(
            "events.xml", "".join(RESET_EVENT.format(time=at, driver=by) + "\n" for at, by in resets).encode()
        )

    def base_python(self, folder="Python312"):
        if not self.path(folder).exists():
            self.path(folder).parent.mkdir(parents=True, exist_ok=True)
            artifacts.run("cp", "-al", PYTHON, self.path(folder))
        return self.path(folder)

    def without_pythons_own(self, dll):
        """conda-forge's Python brings all of the Visual C++ runtime, and python.org's only a part."""
        return self.remove(f"Python312/{dll}").remove(f"Python312/Library/bin/{dll}")

    def venv(self, name="venv"):
        """As `python -m venv` makes it, with the launcher that starts the real interpreter as a child."""
        base, folder = self.base_python(), self.home / name
        self.write(folder / "pyvenv.cfg", f"home = {self.spelled(base)}\r\ninclude-system-site-packages = false\r")
        self.place(folder / "Scripts/python.exe", base / "Lib/venv/scripts/nt/python.exe")
        self.site = folder / "Lib/site-packages"
        self.site.mkdir(parents=True, exist_ok=True)
        return self.env(VIRTUAL_ENV=self.spelled(folder))

    @property
    def python(self):
        return self.spelled(self.site.parents[1] / "Scripts/python.exe")

    def package(self, name, version):
        metadata = self.site / f"{name.replace('-', '_')}-{version}.dist-info/METADATA"
        return self.write(metadata, f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}")

    def torch(self, version, hip=None, cuda=None):
        self.write(self.site / "torch/version.py", f"__version__ = {version!r}\ncuda = {cuda!r}\nhip = {hip!r}")
        return self.package("torch", version)

    def rocm_libraries(self, folder, targets, **options):
        self.place(Path(folder) / "rocblas.dll", dlls.rocblas(targets, **options))
        self.place(Path(folder) / "libhipblas.dll", dlls.dll((("rocblas.dll", "rocblas_sgemm"),), ("hipblasCreate",)))
        for target in targets:
            self.write(Path(folder) / f"rocblas/library/TensileLibrary_lazy_{target}.dat", b"\x80")
            self.place(Path(folder) / f"rocblas/library/Kernels.so-000-{target}.hsaco", artifacts.code_object(target))
        return self

    def wheel(self, *targets, rocm="10.2.0", label=None, venv="venv", hip_fault="", needs=()):
        """Laid out like TheRock's, with a device package for each target. `needs` are more imports of torch_hip.dll."""
        if venv:
            self.venv(venv)
        version = f"2.14.0+{label or 'rocm' + rocm}"
        self.torch(version, hip="7.17.1").package("rocm-sdk-core", rocm)
        self.place(self.site / "torch/__init__.py", HERE / "torch_init.py")
        self.place(self.site / "torch/_rocm_init.py", HERE / "rocm_init.py")
        core, libraries = self.site / "_rocm_sdk_core/bin", self.site / "_rocm_sdk_libraries/bin"
        self.place(core / "amdhip64_7.dll", dlls.hip(hip_fault)).place(core / "hiprtc0717.dll", dlls.hip())
        self.place(core / "amd_comgr.dll", dlls.dll()).place(libraries / "MIOpen.dll", dlls.dll())
        self.rocm_libraries(libraries, targets)
        self.place(self.site / "torch/lib/c10_hip.dll", dlls.dll(exports=("?current_device@hip@c10@@YACXZ",)))
        imports = (("amdhip64_7.dll", "hipMalloc"), ("libhipblas.dll", "hipblasCreate"), *needs)
        kpack = ("torch/lib/torch_hip.dll", "../.kpack/torch_@GFXARCH@.kpack")
        self.place(self.site / "torch/lib/torch_hip.dll", dlls.dll(imports=imports, kpack=kpack))
        for target in targets:
            self.write(
                self.site / f"torch/.kpack/torch_{target}.kpack", artifacts.kpack_archive(target, [f"{kpack[0]}#0"])
            )
            self.package(f"amd-torch-device-{target}", version)
        if not self.linux.site.exists() and targets:
            self.linux.wheel(*targets)
        return self

    def ggml(self, folder, back_end_folder, targets):
        imports = (("ggml-base.dll", "present"), ("amdhip64_7.dll", "hipMalloc"), ("libhipblas.dll", "hipblasCreate"))
        self.place(Path(back_end_folder) / "ggml-hip.dll", dlls.dll(imports, ("ggml_backend_init",), tuple(targets)))
        return self.place(Path(folder) / "ggml-base.dll", dlls.dll())

    def faults(self, *faults):
        return self.env(STANDIN_FAULTS=" ".join(faults))

    @property
    def wine_environment(self):
        return {
            "PATH": "/usr/bin:/bin",
            "HOME": str(self.linux.home),
            "USER": self.user,
            "LC_ALL": "C.UTF-8",
            "WINEPREFIX": str(self.prefix),
            "WINEDEBUG": "-all",
            # A crash must not start the debugger.
            "WINEDLLOVERRIDES": "mscoree,mshtml,winemenubuilder.exe,winedbg.exe=;wevtapi=n,b",
        }

    def boot(self):
        """Wine's services keep the streams of the first program open, so that one gets none."""
        self.is_running = True
        quiet = {"stdin": subprocess.DEVNULL, "stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        self.env(TESTBED_RELAY_PORT=self.exits.enter_context(relaying(self.linux)))
        subprocess.run(["wineserver", "--persistent"], env=self.wine_environment, check=True, **quiet)
        self.exits.callback(subprocess.run, ["wineserver", "--kill"], env=self.wine_environment)
        subprocess.run(["wine", "cmd", "/c", "exit"], env=self.wine_environment, check=True, **quiet)

    @property
    def full_environment(self):
        if not self.is_running:
            self.boot()
        bridge = {
            "LD_PRELOAD": f"{SIMULATED_KERNEL} {BUILD / 'tests/bed/libhip_bridge.so'}",
            "TESTBED_ROOT": str(self.linux.root),
            "TESTBED_ROCM": str(artifacts.bundled_rocm(NEW.library_folders)),
        }
        return self.wine_environment | bridge | self.environment

    def start(self, *command, **options):
        defaults = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "stdin": subprocess.DEVNULL, "cwd": self.home}
        words = ["wine", *map(str, command)]
        return subprocess.Popen(words, env=self.full_environment, text=True, errors="replace", **defaults | options)

    execute = Machine.execute

    def run(self, *arguments, stdin=None):
        return self.execute(self.exe, *arguments, stdin=stdin)

    def check(self, *arguments):
        return Report(self.run("--format", "json", *arguments))

    def passive(self, *arguments):
        return self.check("--level", "passive", *arguments)

    def runtime(self, *arguments):
        return self.check("--level", "runtime", *arguments)

    def processes(self):
        """Those that rocmcheck started on either side, and that still run."""
        return self.linux.processes()
