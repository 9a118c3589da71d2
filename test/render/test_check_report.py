"""The page of `check`, from the command line to the browser."""

import json
import shutil
from dataclasses import replace

import numpy as np
import pytest
from support import cell_bags
from support.browser import DESKTOP, PHONE, Page
from support.commands import run

from dense_armor_ros import Model


def checked(model, folder):
    done = run("check", "--model", model, "--report", folder / "check.html", "--json", folder / "check.json")
    assert done.status == 0, done
    return folder / "check.html", json.loads((folder / "check.json").read_text())


def test_the_page_shows_the_figures_and_the_trade_off(browser, tmp_path):
    path, found = checked(shutil.copy(cell_bags.model(), tmp_path / "<b>é.npz"), tmp_path)
    page = Page(browser, path, PHONE)
    assert page.text("h1") == "Check of <b>é.npz" and "other work may give more" in page.text("#summary")
    assert page.texts("#causes th") == [*found["caught"], *found["not_measured"]]
    shares = [float(text[:-1]) / 100 for text in page.texts("#causes th + .number")]
    assert shares == pytest.approx(list(found["caught"].values()), abs=0.006)
    alarms = [str(each["false_alarms"]) for each in found["trade_off"]]
    assert page.texts("#trade-off tr:nth-child(2) td") == alarms
    assert page.text("#trade-off .present") == "1" and len(page.all("#chart circle")) == len(alarms)
    assert page.script("return document.documentElement.scrollWidth <= innerWidth")


@pytest.mark.parametrize(("size", "screen"), [((1280, 720), DESKTOP), ((480, 640), PHONE)])
def test_a_blind_place_is_red_where_the_camera_sees_it(browser, tmp_path, size, screen):
    model, probes = Model.load(cell_bags.model()), np.full((2, 6, 8), 2.0)
    probes[:, 1, 6], probes[:, 5, 0] = 0, -1
    camera = replace(model.camera, width=size[0], height=size[1])
    replace(model, camera=camera, trials=replace(model.trials, probes=probes)).save(tmp_path / "model.npz")
    page = Page(browser, checked(tmp_path / "model.npz", tmp_path)[0], screen)
    page.script("document.getElementById('map').scrollIntoView()")
    shown = page.screenshot("#map")
    height, width = shown.shape[:2]
    assert width / height == pytest.approx(size[0] / size[1], rel=0.02)
    rows, columns = np.nonzero(shown[..., 0] - shown[..., 1] > 95)
    assert (np.median(columns) / width, np.median(rows) / height) == pytest.approx(
        (6.5 / 8, 1.5 / 6), abs=0.04
    )
    assert page.texts("#places div")[40] == "?"
