"""Run a command, then append its CPU seconds, wall seconds and peak kilobytes to stderr.

Linux counts a parent's memory in the peak of its child, so a process this small does the starting.
"""

import os
import sys
import time

started = time.perf_counter()
_, status, usage = os.wait4(os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ), 0)
wall = time.perf_counter() - started
sys.stderr.write(f"\n{usage.ru_utime + usage.ru_stime} {wall} {usage.ru_maxrss}")
sys.exit(os.waitstatus_to_exitcode(status))
