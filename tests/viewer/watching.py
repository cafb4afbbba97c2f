"""A watched run without the server."""

import gc
import json
import threading
import time
from types import SimpleNamespace

from quaysim.cli.failures import describe
from quaysim.viewer.run import ViewedRun

PATIENCE = 60


class Watched:
    def __init__(self, scenario, seed=None, until=None):
        self.run = ViewedRun(scenario, seed, until, describe)
        # RoutingKit's objects must be freed on the thread that made them, so each thread collects its own.
        gc.collect(0)
        self._thread = threading.Thread(target=lambda: (self.run.work(), gc.collect(0)), daemon=True)
        self._thread.start()

    @classmethod
    def simulator(cls, sim, until=None):
        return cls(SimpleNamespace(start=lambda seed: sim), until=until)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.run.close()
        self._thread.join(PATIENCE)
        assert not self._thread.is_alive()

    def frame(self):
        return json.loads(self.run.frame().result(PATIENCE))

    def figures(self, path=None, with_lanes=False):
        return json.loads(self.run.figures(path, with_lanes).result(PATIENCE))

    def send(self, action, value=None):
        self.run.command(action, value).result(PATIENCE)

    def do(self, action, value=None):
        """The frame once the command has been carried out."""
        self.send(action, value)
        return self.frame_when(lambda frame: frame["state"] != "playing")

    def finish(self):
        self.send("speed", None)
        return self.do("play")

    def frame_when(self, is_wanted):
        deadline = time.monotonic() + PATIENCE
        while not is_wanted(frame := self.frame()):
            assert time.monotonic() < deadline, frame
        return frame
