"""Draw the screenshots from the demo's data: `uv run python screenshots/make.py [FOLDER]`.

The font is Fira Code, which must be installed (Debian: fonts-firacode and fonts-noto-cjk).
The desktop window also needs Inter, Xvfb and ImageMagick (fonts-inter, xvfb and imagemagick).
"""

from __future__ import annotations

import asyncio
import html
import os
import re
import subprocess
import sys
import time
from contextlib import closing
from pathlib import Path

import resvg_py
from rich.cells import cell_len

from memdeck.hooks.dispatch import dispatch
from memdeck.store import clock, config
from memdeck.store.database import Store
from memdeck.store.drafts import Draft
from memdeck.store.files import home
from memdeck.store.writer import save
from memdeck.tui.app import Dashboard
from memdeck.views.demo import Demo

CELL = 12.2
WIDE, SMALL = (110, 30), (80, 24)
SHOTS = {
    "live": (WIDE, []),
    "memories": (WIDE, ["2", "/", *"deploy", "enter"]),
    "review": (WIDE, ["3", "]"]),
    "plan": (WIDE, ["4"]),
    "history": (WIDE, ["5", "/", *"pool exhausted", "enter", "j"]),
    "context": (WIDE, ["6", "j", "j", "/", *"can we deploy the limiter on friday? #4"]),
    "insights": (WIDE, ["7"]),
    "sql": (
        WIDE,
        ["7", "/", *"SELECT id, category, topic, text FROM memories WHERE id > 10", "enter"],
    ),
    "all-projects": (WIDE, ["P", *"all", "enter", "/", *"deploy", "enter"]),
    "settings": (WIDE, ["2", ","]),
    "insights-80x24": (SMALL, ["7"]),
    "plan-80x24": (SMALL, ["4"]),
    "history-80x24": (SMALL, ["5"]),
    "edit": (WIDE, ["2", "e"]),
    "help": (WIDE, ["2", "?"]),
    "live-80x24": (SMALL, []),
    "memories-80x24": (SMALL, ["2", "j", "space", "space"]),
}
OTHER_PROJECTS = {
    "blog": ["A push to main deploys the site.", "Drafts deploy to a preview address."],
    "billing": ["Run the migrations before a deploy, never during one."],
}
WINDOW_SHOTS = {
    "window-live": ("dark", []),
    "window-memories": ("light", ["2", "j", "j", "j"]),
    "window-insights": ("dark", ["7"]),
    "window-compact": ("dark", ["w"]),
}


def _in_cells(text: re.Match[str]) -> str:
    """Rich sizes a text by its characters, which squeezes CJK into half its room."""
    return f'textLength="{cell_len(html.unescape(text[2])) * CELL:.1f}"{text[1]}{text[2]}'


def to_png(svg: str) -> bytes:
    svg = re.sub(r"@font-face\s*{.*?}", "", svg, flags=re.DOTALL).replace("arial", "Fira Code")
    svg = re.sub(r'textLength="[\d.]+"([^>]*>)([^<]*)', _in_cells, svg)
    return bytes(resvg_py.svg_to_bytes(svg_string=svg, zoom=1))


async def draw(directory: str, size: tuple[int, int], keys: list[str]) -> bytes:
    app = Dashboard(directory)
    async with app.run_test(size=size) as pilot:
        await pilot.press(*keys)
        await app.workers.wait_for_complete()
        await pilot.pause(0.2)
        return to_png(app.export_screenshot())


def draw_windows(directory: str, folder: Path) -> None:
    sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
    from window import window, x_server

    with x_server() as display:
        for name, (theme, keys) in WINDOW_SHOTS.items():
            config.write(home(), "theme", theme)
            with window(display, directory) as ui:
                root = ui.press(*keys).rest().root
                whole = f"{root.winfo_width()}x{root.winfo_rooty() + root.winfo_height()}+0+0"
                options = ["-display", display, "-window", "root", "-crop", whole, "-strip"]
                subprocess.run(["import", *options, folder / f"{name}.png"], check=True)


def write_elsewhere(top: Path) -> None:
    for name, texts in OTHER_PROJECTS.items():
        (top / name).mkdir()
        (top / name / ".memdeck-root").touch()
        with closing(Store.at(str(top / name))) as store:
            for text in texts:
                save(store, Draft(text=text))


def main(folder: Path) -> None:
    os.environ["TZ"] = "UTC"
    time.tzset()
    now = 1_799_935_260.0

    def pause() -> bool:
        nonlocal now
        now += 7
        return True

    clock.now = lambda: now
    with Demo() as demo:
        top = Path(demo.directory).parent
        os.environ.update(
            HOME=str(top), PATH=os.defpath
        )  # so that Health finds none of your agents
        write_elsewhere(top)
        demo.play(lambda payload: dispatch("claude", payload), pause)
        for name, (size, keys) in SHOTS.items():
            (folder / f"{name}.png").write_bytes(asyncio.run(draw(demo.directory, size, keys)))
        draw_windows(demo.directory, folder)


if __name__ == "__main__":
    main(Path(sys.argv[1]) if sys.argv[1:] else Path(__file__).parent)
