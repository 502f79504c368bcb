import json
from pathlib import Path

from bed.stacks import PROJECT


def test_each_public_report_has_a_test_or_a_reason(data):
    tests = "".join(path.read_text() for path in Path(__file__).parent.glob("test_reports_of_*.py"))
    limits = (PROJECT / "docs/limits.md").read_text()
    records = json.loads((data / "reports.json").read_text())
    assert [one["id"] for one in records if one["id"].replace("-", "_") not in tests and one["url"] not in limits] == []
