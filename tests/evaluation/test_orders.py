import base64
import json
import re
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest

from fiducia.errors import FiduciaError
from fiducia.evaluation.orders import CONTENDERS, evaluate_orders
from fiducia.evaluation.report import Report

HOSTILE = "<script>$\\x{$\x1b寿"


def figures(page):
    return [ElementTree.fromstring(base64.b64decode(image)) for image in re.findall(r'base64,([^"]+)"', page)]


@pytest.fixture(scope="module")
def orders():
    """Made up: each user keeps to one of four groups of eight restaurants."""
    random = np.random.default_rng(0)
    user = random.integers(100, size=900)
    restaurant = (user % 4 * 8 + random.integers(8, size=900)).astype(str)
    time = pd.Timestamp("2024") + pd.to_timedelta(random.integers(300, size=900), unit="D")
    frame = pd.DataFrame({"user": user.astype(str), "restaurant": restaurant, "time": time, "orders": 1})
    return frame.replace({"restaurant": {"0": HOSTILE}}).astype({"user": "category", "restaurant": "category"})


def test_the_study(orders, tmp_path):
    result = evaluate_orders(orders, tmp_path, n=5, most_users=36)
    assert result == json.loads((tmp_path / "report.json").read_text())
    assert result["log"]["orders"] == 900 and len(result["periods"]) == 3
    for methods in result["later"].values():
        assert list(methods) == list(CONTENDERS)
        for scores in methods.values():
            assert 0 < scores["coverage"] <= 1
            assert all(
                scores[m]["low"] <= scores[m]["mean"] <= scores[m]["high"] for m in ("recall", "precision", "ndcg")
            )
    assert result["gain_over_best_baseline"]["discover"]["low"] > 0.3
    assert len({scores["list_length"] for scores in result["algorithm_2"].values()}) == 1
    assert [row["k"] for row in result["k_sweep"]] == [3, 4, 5, 6, 7, 8]

    page = (tmp_path / "report.html").read_text()
    assert "<script" not in page and "http" not in page.replace("http-equiv", "").split("base64")[0]
    assert len(figures(page)) == 7
    assert any("<script>$" in "".join(figure.itertext()) for figure in figures(page))


@pytest.mark.parametrize("rows", [1, 12])
def test_a_tiny_log_with_no_dates_says_what_is_missing(orders, tmp_path, rows):
    result = evaluate_orders(orders.head(rows).assign(time=pd.NaT), tmp_path)
    assert result["later"] == {} and result["algorithm_2"]["knn"]["hit_rate"]["mean"] == 0
    assert "This needs dated orders" in (tmp_path / "report.html").read_text()


def test_an_empty_log_is_refused(orders, tmp_path):
    with pytest.raises(FiduciaError, match="no orders"):
        evaluate_orders(orders.head(0), tmp_path)


def test_a_report_shows_text_as_text_and_writes_strict_json(tmp_path):
    report = Report(HOSTILE, HOSTILE)
    report.section(HOSTILE, HOSTILE)
    report.facts({HOSTILE: HOSTILE, "missing": float("nan")}, key="facts")
    report.table(pd.DataFrame({HOSTILE: [HOSTILE], "score": [np.nan]}), HOSTILE, key="table")
    with report.figure('" onload="' + HOSTILE) as axes:
        axes.set_title(HOSTILE)
    data = report.write(tmp_path / "new")
    assert data == {"facts": {HOSTILE: HOSTILE, "missing": None}, "table": [{HOSTILE: HOSTILE, "score": None}]}
    page = (tmp_path / "new" / "report.html").read_text()
    assert "<script" not in page and '" onload' not in page and len(figures(page)) == 1
