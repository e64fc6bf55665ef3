"""Run Fewlabel from a clone: `python main.py [FILE]`, or any subcommand of `fewlabel`."""

import sys
from pathlib import Path
from types import ModuleType

# Installed, engine/, gui/ and resources/ are subpackages of `fewlabel`; give the clone the same names.
package = ModuleType("fewlabel")
package.__path__ = [str(Path(__file__).resolve().parent)]
sys.modules["fewlabel"] = package

if __name__ == "__main__":
    from fewlabel.gui.launch import main

    sys.exit(main())
