import orders_paper
import pandas as pd
import pytest


@pytest.fixture(scope="module")
def torus(public_data):
    content = orders_paper.workbook_bytes(public_data / "orders" / "food_delivery_data.xlsx")
    return orders_paper.read_workbook(content)[0]


def test_table_2():
    table, recommended = orders_paper.table_2()
    assert table["distance"].tolist() == pytest.approx([0.135, 0.215, 0.345, 0.380, 0.480])
    assert recommended == ["d"]


def test_the_workbook_holds_the_papers_log(torus):
    assert (torus["user"].nunique(), torus["restaurant"].nunique(), torus["orders"].sum()) == (100, 187, 14_188)
    assert (torus["time"].min(), torus["time"].max()) == (pd.Timestamp("2019-01"), pd.Timestamp("2021-06"))


@pytest.mark.parametrize(("number", "tolerances"), [(3, {"preferred": 1e-9}), (5, {"hit": 0.03, "length": 0.3})])
def test_tables_match(torus, number, tolerances):
    table = orders_paper.compare(torus, number)
    for measure, tolerance in tolerances.items():
        rows = table[table["measure"] == measure]
        assert len(rows) == 18 and rows["ours"].tolist() == pytest.approx(rows["published"].tolist(), abs=tolerance)


def test_the_default_under_algorithm_2(torus):
    means = orders_paper.beside_the_default(torus, dated=False).mean(numeric_only=True)
    assert means["default"] >= 0.38 > means["popular"] > means["knn"]


def test_a_download_with_another_checksum_is_refused(tmp_path):
    (other := tmp_path / "other.xlsx").write_bytes(b"not the workbook")
    with pytest.raises(ValueError, match="checksum"):
        orders_paper.workbook_bytes(None, other.as_uri())
