"""The `hookd` command."""

import gc
import io
import os
import sys


def main() -> None:
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # its thread pool costs more than any sum here
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    gc.set_threshold(50_000)  # most of a command's time is imports, which make no garbage
    from hookd.cli.frame import build_cli

    build_cli().main([_as_text(argument) for argument in sys.argv[1:]], prog_name="hookd")


def _as_text(argument: str) -> str:
    """Take an argument as UTF-8 whatever the locale, unless it is a file's name."""
    if argument.isascii() or os.path.lexists(argument):
        return argument
    try:
        return os.fsencode(argument).decode()
    except UnicodeDecodeError:
        return argument.encode(errors="replace").decode()
