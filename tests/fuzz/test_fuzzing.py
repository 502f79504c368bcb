"""A seeded, quick run of each target. FUZZ_SECONDS makes them long ones, on a corpus that is kept."""

import os
import re
import subprocess

import pytest

from bed.stacks import PROJECT
from fuzz.seeds import SEEDS

BUILD = PROJECT / "build/fuzz"
SLOW_TARGETS = ("sysfs", "captures", "layers", "pastes", "manifests", "start_scripts", "journal")


@pytest.mark.parametrize("target", SEEDS)
def test_no_input_crashes_or_stalls_a_parser(target, tmp_path):
    seconds = os.environ.get("FUZZ_SECONDS")
    corpus = BUILD / "corpus" / target if seconds else tmp_path / "corpus"
    corpus.mkdir(parents=True, exist_ok=True)
    for number, seed in enumerate(SEEDS[target](tmp_path)):
        (corpus / f"seed-{number}").write_bytes(seed)
    quick = ["-seed=1", f"-runs={300 if target in SLOW_TARGETS else 10_000}"]
    limits = ["-timeout=30", "-rss_limit_mb=2048", "-malloc_limit_mb=600", f"-artifact_prefix={BUILD}/{target}-"]
    fuzzer = subprocess.run(
        [BUILD / "tests/fuzz/fuzzer", *([f"-max_total_time={seconds}"] if seconds else quick), *limits, corpus],
        env=os.environ | {"FUZZ_TARGET": target, "UBSAN_OPTIONS": "print_stacktrace=1"},
        capture_output=True,
        text=True,
        errors="replace",
    )
    assert fuzzer.returncode == 0, fuzzer.stderr[-12_000:]
    runs, edges = re.search(r"#(\d+)\s+DONE\s+cov: (\d+)", fuzzer.stderr).groups()
    print(f"{target}: {runs} inputs, {edges} edges")
