"""Under Windows, start a program as a double click does, with no standard handles. Exit with its status."""

import subprocess
import sys

if sys.platform == "win32":
    import _winapi
    import ctypes

    for handle in (_winapi.STD_INPUT_HANDLE, _winapi.STD_OUTPUT_HANDLE, _winapi.STD_ERROR_HANDLE):
        ctypes.windll.kernel32.SetStdHandle(handle, None)
    sys.exit(subprocess.run(sys.argv[1:], creationflags=subprocess.DETACHED_PROCESS).returncode)
