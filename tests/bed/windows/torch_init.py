"""The torch/__init__.py of a simulated wheel for Windows.

It loads the wheel's DLLs as PyTorch does. Imported by rocmcheck's executor, it then hands each frame to the same script
in a real PyTorch for Linux, and never returns.
"""

import ctypes
import faulthandler
import glob
import json
import os
import socket
import struct
import sys

HERE = os.path.dirname(__file__)
SEARCH_OWN_AND_DEFAULT_FOLDERS = 0x1100
MODULE_NOT_FOUND = 126
ACCESS_VIOLATION = -1073741819
PASSED_ON = ("MIOPEN_", "PYTORCH_", "TORCH_", "ROCBLAS_", "STANDIN_", "DISABLE_ADDMM_", "ROCMCHECK_STACK")


def load_dlls():
    from . import _rocm_init

    hip = _rocm_init.initialize()
    if "TESTBED_BLOCKED" in os.environ:
        raise ctypes.WinError(4551, "Eine Anwendungssteuerungsrichtlinie hat diese Datei blockiert")
    os.add_dll_directory(os.path.join(HERE, "lib"))
    kernel32 = ctypes.WinDLL("kernel32.dll", use_last_error=True)
    for dll in glob.glob(os.path.join(glob.escape(HERE), "lib", "*.dll")):
        if kernel32.LoadLibraryExW(dll, None, SEARCH_OWN_AND_DEFAULT_FOLDERS):
            continue
        if ctypes.get_last_error() != MODULE_NOT_FOUND or not kernel32.LoadLibraryW(dll):
            error = ctypes.WinError(ctypes.get_last_error())
            error.strerror += f' Error loading "{dll}" or one of its dependencies.'
            raise error
    return hip


def executors_channel():
    frame = sys._getframe()
    while frame and frame.f_code.co_name != "serve":
        frame = frame.f_back
    return frame and frame.f_locals["channel"]


def end_as_the_other_side_did():
    if "TESTBED_RESET_EVENT" in os.environ:
        with open("C:\\events.xml", "a") as log:
            print(os.environ["TESTBED_RESET_EVENT"].replace("PID", f"{os.getpid() % 60:02}"), file=log)
    os._exit(ACCESS_VIOLATION)


def relay(channel, hip):
    faulthandler.cancel_dump_traceback_later()
    link = socket.create_connection(("127.0.0.1", int(os.environ["TESTBED_RELAY_PORT"])))
    link.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    hip.testbed_visible_devices.restype = ctypes.c_char_p
    variables = {name: value for name, value in os.environ.items() if name.startswith(PASSED_ON)}
    variables["HIP_VISIBLE_DEVICES"] = hip.testbed_visible_devices().decode()
    link.sendall(json.dumps({"arguments": sys.orig_argv[1:], "variables": variables}).encode() + b"\n")
    replies = link.makefile("rb")
    replies.read(1)
    while True:
        lengths = channel.receive(16)
        try:
            link.sendall(lengths + channel.receive(sum(struct.unpack("<QQ", lengths))))
            lengths = replies.read(16)
            channel.send(lengths + replies.read(sum(struct.unpack("<QQ", lengths))))
        except (OSError, struct.error):
            end_as_the_other_side_did()


loaded_hip = load_dlls()
if executors_channel():
    relay(executors_channel(), loaded_hip)
