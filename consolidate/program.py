"""Running an agent's own CLI as a model back end."""

from __future__ import annotations

import os
import shutil
import subprocess
import tempfile

from ..store.settings import Settings
from .backends import ModelError, Request, timed_out


def run_program(
    name: str, arguments: list[str], variables: dict[str, str], request: Request, settings: Settings
) -> subprocess.CompletedProcess[str]:
    """Run it in an empty folder with the prompt on stdin. Our own hooks stay silent in it."""
    program = shutil.which(name)
    if program is None:
        raise ModelError(f"{name} is not on PATH.", "Install it, or choose another llm.backend.")
    seconds = int(settings["llm.timeout"])
    with tempfile.TemporaryDirectory(prefix="memdeck-model-", ignore_cleanup_errors=True) as empty:
        try:
            return subprocess.run(
                [program, *arguments],
                input=request.prompt,
                capture_output=True,
                encoding="utf-8",
                errors="replace",
                cwd=empty,
                env={**os.environ, **variables, "MEMDECK_OFF": "1", "PWD": empty},
                timeout=seconds,
                creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
            )
        except subprocess.TimeoutExpired:
            raise timed_out(request, seconds) from None
        except OSError as error:
            raise ModelError(f"{name} cannot be started: {error}", "Reinstall it.") from None
