"""`python -m trilace batch ...`; any other verb goes to the command."""

import os
import signal
import sys

from ._command import COMMAND


def main(arguments: list[str]) -> int:
    if arguments[:1] != ["batch"]:
        signal.signal(signal.SIGPIPE, signal.SIG_DFL)
        os.execv(COMMAND, ["trilace", *arguments])
    try:
        from . import batch
    except ModuleNotFoundError as error:
        print(f"trilace: batch needs {error.name}: pip install 'trilace[batch]'", file=sys.stderr)
        return 1
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    return batch.main(arguments[1:])


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
