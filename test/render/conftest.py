from functools import partial

import pytest
from support.reports import ReportPage


@pytest.fixture
def open_report(browser, tmp_path):
    return partial(ReportPage.of, browser, tmp_path)
