"""Starting the dashboard, on a project or on the demo."""

from __future__ import annotations

import warnings

from .app import Dashboard

# Quitting straight after a key leaves its completion unstarted, and Python would say so.
warnings.filterwarnings("ignore", r"coroutine 'Suggester", RuntimeWarning)


def launch(directory: str) -> None:
    while (app := Dashboard(directory)).run() == "demo":
        directory = app.deck.directory
        launch_demo()


def launch_demo() -> None:
    from ..views.demo import Demo

    with Demo() as demo:
        demo.play_in_background()
        Dashboard(demo.directory, is_demo=True).run()
