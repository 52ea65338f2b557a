"""What docs/architecture.md says of the source."""

from collections import Counter

from tests.support.needs import PROJECT

SOURCE = PROJECT / "src" / "gaia_agent"


def test_no_folder_has_more_than_15_modules():
    roots = [SOURCE, PROJECT / "tests", PROJECT / "benchmarks", PROJECT / "training"]
    modules = Counter(path.parent for root in roots for path in root.rglob("[!_]*.py"))
    assert {str(folder): count for folder, count in modules.items() if count > 15} == {}
