"""Servers with Instinct cards. No recording of one is public, so their files follow amdgpu's source."""

import struct

ABSENT = 0xFFFF


def metrics_1_7(ticks=(1000, 0, 0, 0, 0, 0), recoveries=0, replays=0, ports=(ABSENT, 1, 1, 1, 1, 1, 1, 1)):
    """gpu_metrics of an MI300. The ticks are: all, PROCHOT, power, and the heat of socket, regulator and memory."""
    table = bytearray(b"\xff" * 2208)
    struct.pack_into("<HBB", table, 0, len(table), 1, 7)
    struct.pack_into("<6I", table, 40, *ticks)
    struct.pack_into("<2Q", table, 104, recoveries, replays)
    struct.pack_into("<8H", table, 264, *ports)
    return bytes(table)


def set_files(machine, gpu, files):
    for name, content in files.items():
        machine.write(f"{machine.device(gpu)}/{name.replace('hwmon/', f'hwmon/hwmon{gpu}/')}", content)
    return machine


def heat(machine, gpu, celsius):
    """In one step, since a soak may be reading it."""
    junction = machine.path(f"{machine.device(gpu)}/hwmon/hwmon{gpu}/temp2_input")
    junction.with_name("next").write_text(f"{celsius * 1000}\n")
    junction.with_name("next").replace(junction)


def mi300x_node(machine, gpus=8, target="gfx942"):
    """Another target serves where an older ROCm must know the chip."""
    files = {
        "hwmon/temp2_input": 44000,
        "hwmon/temp2_label": "junction",
        "hwmon/temp2_crit": 100000,
        "hwmon/temp2_emergency": 110000,
        "hwmon/temp3_input": 38000,
        "hwmon/temp3_label": "mem",
        "hwmon/temp3_crit": 105000,
        "hwmon/temp3_emergency": 115000,
        "hwmon/power1_average": 140_000_000,
        "hwmon/power1_cap": 750_000_000,
        "hwmon/power1_cap_default": 750_000_000,
        "hwmon/freq1_input": 2_100_000_000,
        "ras/aca_umc": "ue: 0\nce: 0\nde: 0",
        "ras/gpu_vram_bad_pages": b"",
        "current_link_speed": "32.0 GT/s PCIe",
        "max_link_speed": "32.0 GT/s PCIe",
        "current_compute_partition": "SPX",
        "current_memory_partition": "NPS1",
        "fw_version/smc_fw_version": "0x00556f00",
        "xgmi_hive_info/xgmi_hive_id": 4660,
        "gpu_metrics": metrics_1_7(),
    }
    for gpu in range(gpus):
        set_files(machine.gpu(target), gpu, files)
        for name in ("temp1_input", "temp1_label"):
            machine.remove(f"{machine.device(gpu)}/hwmon/hwmon{gpu}/{name}")
    return machine.cmdline("iommu=pt")


def bad_pages(count, state="R"):
    return "\n".join(f"{page:#010x} : 0x00001000 : {state}" for page in range(count))
