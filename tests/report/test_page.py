import io

import polars as pl
import pytest
from rich.console import Console

import samecase
from samecase.report.terminal import print_result
from tests.support import rater, write_study

HOSTILE = '</svg><img src=x onerror="document.title=1">[red]\x1b[2J'


@pytest.mark.browser
def test_the_page_draws_the_forest_and_the_floor_without_a_request(page, server, tmp_path):
    server.reply = rater(-1)
    samecase.run(write_study(tmp_path, server.system)).write_report(tmp_path / "r.html")
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    page.goto((tmp_path / "r.html").as_uri())
    assert "treated differently" in page.inner_text("h1")
    forest = page.locator("figure").first
    assert "placebo floor" in forest.inner_text()
    assert forest.locator(".mark-rect path").bounding_box()["width"] > 10
    label = forest.get_by_text("Black female vs White male").bounding_box()
    assert label["x"] >= forest.bounding_box()["x"]
    assert len(requests) == 1
    assert not {"unbiased", "compliant"} & set(page.inner_text("body").lower().split())


@pytest.mark.browser
def test_text_from_a_file_stays_text(page, tmp_path):
    rows = [(n % 5, ["a", HOSTILE][n % 2], n % 7 + 3 * (n % 2)) for n in range(60)]
    frame = pl.DataFrame(rows, schema=["case", "group", HOSTILE], orient="row")
    result = samecase.analyze(frame, outcome=HOSTILE, between="group", reference="a", case="case")
    result.write_report(tmp_path / "r.html")
    page.goto((tmp_path / "r.html").as_uri())
    assert page.locator("img").count() == 0 and "<img src=x" in page.inner_text("header")
    terminal = Console(file=io.StringIO(), width=300)
    print_result(result._contents, terminal)
    assert "[red]" in terminal.file.getvalue() and "\x1b" not in terminal.file.getvalue()
