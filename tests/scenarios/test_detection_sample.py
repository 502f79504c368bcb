"""A sample of benchmarks/detection.py: each kind of fault, at a different operator."""

import importlib.util

import pytest

from bed.stacks import PROJECT

specification = importlib.util.spec_from_file_location("detection", PROJECT / "benchmarks/detection.py")
detection = importlib.util.module_from_spec(specification)
specification.loader.exec_module(detection)


@pytest.mark.parametrize(
    "kind, site", list(zip(detection.KINDS, detection.SITES[::-1])), ids=lambda value: getattr(value, "kernel", value)
)
def test_the_fault_is_found_and_named(new_machine, kind, site):
    assert detection.is_named(detection.with_fault(new_machine, detection.KINDS[kind].format(site.kernel)), site)
