import pytest

from gaia_agent.models.local.cores import usable_cores


@pytest.mark.parametrize(
    ("files", "cores"),
    [
        ({}, 8),
        ({"devices/system/cpu/smt/active": "0\n"}, 12),
        ({"fs/cgroup/cpu.max": "max 100000"}, 8),
        ({"fs/cgroup/cpu.max": "150000 100000"}, 2),
        ({"fs/cgroup/cpu/cpu.cfs_quota_us": "300", "fs/cgroup/cpu/cpu.cfs_period_us": "100"}, 3),
    ],
)
def test_threads_match_the_cores_that_may_be_used(tmp_path, monkeypatch, files, cores):
    monkeypatch.setattr("os.sched_getaffinity", lambda _: range(12), raising=False)
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    assert usable_cores(16, tmp_path) == cores
