"""Where the self-contained programs start."""

import multiprocessing
import os
import sys

if __name__ == "__main__":
    # A comparison's workers are this same program, started again; they must not open a window.
    multiprocessing.freeze_support()

    if sys.platform == "linux":
        # The browser that shows a report must not load the bundle's libraries. Workers then find them anew.
        os.environ["LD_LIBRARY_PATH"] = os.environ.get("LD_LIBRARY_PATH_ORIG", "")
        os.environ["PYINSTALLER_RESET_ENVIRONMENT"] = "1"

    from fewlabel.gui.launch import main

    sys.exit(main())
