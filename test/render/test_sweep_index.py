"""The index page of a sweep, from the command line to the browser."""

import shutil

import pytest
from support import cell_bags
from support.browser import PHONE, Page
from support.commands import run


def test_the_index_ranks_the_recordings_names_the_failures_and_links_to_the_reports(browser, tmp_path):
    calm = shutil.copytree(cell_bags.bag("short"), tmp_path / "index")
    faulty = shutil.copytree(cell_bags.bag("faulty"), tmp_path / "javascript:<b>#1 é?")
    broken = tmp_path / "broken.mcap"
    broken.write_text("no bag")
    done = run(
        "replay", calm, broken, faulty, "--model", cell_bags.model(), "--report", tmp_path / "out", "-j", 1
    )
    assert done.status == 2
    page = Page(browser, tmp_path / "out" / "_index.html", PHONE)
    rows = [page.texts(f"#rows tr:nth-child({place}) td") for place in (1, 2, 3)]
    assert [row[1:3] for row in rows] == [[str(faulty), "alarm"], [str(broken), "error"], [str(calm), "ok"]]
    assert [row[3] for row in rows] == ["3", "", "0"]
    assert float(rows[0][4]) == pytest.approx(3 * 3600 / 24, rel=0.03)
    totals, _, hourly = page.text("#summary").partition(" judged: ")
    assert totals == "By status: 1 alarm, 1 error, 1 ok. 3 alarms in 0:28"
    assert float(hourly.split()[0]) == pytest.approx(3 * 3600 / 28, rel=0.03)
    assert page.texts("#failures th") == [str(broken)] and page.text("#failures td")
    assert page.script("return document.documentElement.scrollWidth <= innerWidth")
    page.click("#rows a")
    assert page.text("h1") == faulty.name and len(page.all(".event")) == 3
    assert len(page.all("#joint-key li")) >= 7
