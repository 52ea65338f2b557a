from tests.support.scripted import gaia


def test_cells_after_a_mark_that_is_never_closed_stay_apart(tmp_path):
    (tmp_path / "a.csv").write_text('a,b,c,d\n1,2,3,4\n5,"six,"",8\n9,10,11,12\n')
    assert '| 5 | "six |  | 8 |' in gaia("read", "a.csv").stdout
