import re

from tests.support import ROOT


def test_imports_run_one_way_down_the_documented_table():
    page = (ROOT / "docs" / "architecture.md").read_text(encoding="utf-8")
    rows = re.findall(r"(?m)^\| (`[^|]+)\|", page)
    level = {part: n for n, row in enumerate(rows) for part in re.findall(r"\w+", row)}
    for path in (ROOT / "grader").rglob("*.py"):
        part = path.relative_to(ROOT / "grader").parts[0].removesuffix(".py")
        text = path.read_text(encoding="utf-8")
        used = re.findall(r"(?m)^ *from grader(?:\.| import )([a-z]+)", text)
        assert all(level[other] > level.get(part, -1) for other in set(used) - {part}), path
        assert "starter" in path.parts or not re.search(r"(?m)^ *(from|import) knight", text)
