"""Driving the dashboard with keys, from a test that is not itself asynchronous."""

import asyncio
from contextlib import contextmanager

from textual import events
from textual.keys import _character_to_key

from memdeck.tui.app import Dashboard
from memdeck.views.core.actions import ACTIONS


class Driver:
    def __init__(self, app, commands):
        self.app = app
        self._run = commands
        self._mouse_clock = 0

    def press(self, *keys, gap=0):
        """Send the keys in one burst, as a fast typist does, `gap` turns of the loop apart."""

        async def burst(pilot):
            for key in keys:
                character = {"space": " "}.get(key, key if len(key) == 1 else None)
                name = _character_to_key(key) if len(key) == 1 else key
                self.app.post_message(events.Key(name, character))
                for _ in range(gap):
                    await asyncio.sleep(0)

        self._run(burst)
        return self

    def act(self, action, *then):
        """Run an action by its first key, or from the palette if it has none."""
        keys = ACTIONS[action].keys[:1] or (":", *ACTIONS[action].help, "enter")
        return self.press(*keys, *then)

    def type(self, text):
        return self.press(*text)

    def paste(self, text, *then):
        """With the keys that follow it in the same burst."""
        self.app.post_message(events.Paste(text))
        return self.press(*then)

    def refresh(self):
        """What the watcher or the poll would bring about."""
        self._run(lambda pilot: self._post(Dashboard.StoreChanged()))
        return self

    def poll(self):
        """What happens once a second."""

        async def poll(pilot):
            self.app._follower.poll()

        self._run(poll)
        return self

    async def _post(self, message):
        self.app.post_message(message)

    def find(self, text):
        """The column and the line at which a text is first shown."""
        lines = self.lines
        assert any(text in line for line in lines), f"{text} is not in:\n{self.screen}"
        return next((line.index(text), y) for y, line in enumerate(lines) if text in line)

    def mouse(self, kind, x, y, button=1, held=""):
        """Send one event as the terminal's driver does."""
        modifiers = (name == held for name in ("shift", "alt", "ctrl"))
        event = kind(None, x, y, 0, 0, button, *modifiers)
        event.time = self._mouse_clock
        self._run(lambda pilot: self._post(event))

    def click(self, text, times=1, **how):
        x, y = self.find(text)
        self._mouse_clock += 10  # or Textual would count a double click
        for kind in (events.MouseDown, events.MouseUp) * times:
            self.mouse(kind, x, y, **how)
        return self

    def drag(self, start, end):
        """From the first letter of one text to the last of another."""
        first, (x, y) = self.find(start), self.find(end)
        self.mouse(events.MouseDown, *first)
        for kind in (events.MouseMove, events.MouseUp):
            self.mouse(kind, x + len(end) - 1, y)
        return self

    def resize(self, width, height):
        self._run(lambda pilot: pilot.resize_terminal(width, height))
        return self

    @property
    def lines(self):
        found = []

        async def read(pilot):
            found.extend(strip.text for strip in self.app.screen._compositor.render_strips())

        self._run(read)
        return found

    @property
    def screen(self):
        return "\n".join(self.lines)

    @property
    def cursor(self):
        """The list's row that has the cursor."""
        return next(line for line in self.lines if "│› " in line).split("│› ")[1].split("│")[0]

    @property
    def footer(self):
        return self.lines[-1]


def trust_the_reader(shell):
    """Play a user who reads each row as it arrives, and means each key, however fast they come."""
    shell.selection.reading_time = shell.selection.typing_pause = 0


@contextmanager
def dashboard(directory=".", size=(110, 30)):
    app = Dashboard(str(directory))
    trust_the_reader(app.shell)
    jobs = asyncio.Queue()

    async def settle(pilot):
        for _ in range(2):
            idle = asyncio.Event()
            if app.call_later(idle.set) and app.return_code is None:
                await idle.wait()
                await app.workers.wait_for_complete()
                await pilot.pause(0)

    async def serve():
        async with app.run_test(size=size) as pilot:
            while job := await jobs.get():
                action, done = job
                await action(pilot)
                await settle(pilot)
                done.set_result(None)

    with asyncio.Runner() as runner:
        loop = runner.get_loop()
        serving = loop.create_task(serve())

        def run(action):
            done = loop.create_future()
            jobs.put_nowait((action, done))
            waiting = asyncio.wait([done, serving], timeout=30, return_when="FIRST_COMPLETED")
            loop.run_until_complete(waiting)
            if serving.done():
                serving.result()
            assert done.done(), "the dashboard stopped answering"

        try:
            yield Driver(app, run).press()
        finally:
            jobs.put_nowait(None)
            loop.run_until_complete(serving)
