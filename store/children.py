"""What every child process is started with."""

import sys

WINDOWLESS = 0x08000000 if sys.platform == "win32" else 0
"""CREATE_NO_WINDOW, without which a parent that has no console opens one for each child."""
