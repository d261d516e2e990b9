import json
import time

import pytest

from hookd.settings import SettingsLoader


class Files:
    """A home and a project, with a clock that the test moves."""

    def __init__(self, folder):
        self.home, self.root = folder / "home", folder / "shop"
        self.user, self.project = self.home / "settings.json", self.root / ".hookd/settings.json"
        self.local = self.root / ".hookd/settings.local.json"
        self.home.mkdir()
        self.project.parent.mkdir(parents=True)
        self.ahead = 0
        self.restart()

    def restart(self):
        self.loader = SettingsLoader(self.home)

    def load(self):
        return self.loader.load(self.root)

    def write(self, path, content):
        path.parent.mkdir(exist_ok=True)
        path.write_text(content if isinstance(content, str) else json.dumps(content))
        return self.load()

    def trust(self):
        self.loader.approve(self.root, self.loader.review(self.root).approval)
        return self.load()

    def settle(self):
        self.ahead += 60
        return self.load()


@pytest.fixture
def files(tmp_path, monkeypatch):
    made, now = Files(tmp_path), time.time
    monkeypatch.setattr(time, "time", lambda: now() + made.ahead)
    monkeypatch.setattr("hookd.settings.source.SETTLE_SECONDS", 30)
    return made
