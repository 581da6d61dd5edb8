"""The command that comes with the package."""

from pathlib import Path

from . import _native

COMMAND = Path(_native.__file__).with_name("bin") / "trilace"
