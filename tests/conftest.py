import os
from contextlib import closing

import pytest

from edge_asr import Recognizer
from edge_asr.binding.bundle import Bundle

from .audio.virtual import VirtualMicrophone
from .support import HOME, NO_RECORDINGS, compiled


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    """CI installs every tool, so a skip there is a fault. The recordings are not the project's to install."""
    report = yield
    if report.skipped and os.environ.get("EDGE_ASR_NO_SKIPS") and NO_RECORDINGS not in report.longrepr[2]:
        report.outcome, report.longrepr = "failed", f"no test may skip here: {report.longrepr[2]}"
    return report


@pytest.fixture(scope="session", autouse=True)
def private_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture
def home():
    """Asleep until "computer" or "hey kitchen"."""
    return Recognizer(Bundle(compiled(HOME).bundle))


@pytest.fixture
def home_yaml(tmp_path):
    (tmp_path / "home.yaml").write_text(HOME)
    return tmp_path / "home.yaml"


@pytest.fixture
def microphone(tmp_path):
    (tmp_path / "devices").mkdir()
    with closing(VirtualMicrophone(tmp_path / "devices")) as device:
        yield device
