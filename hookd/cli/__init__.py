"""The `hookd` command."""

import gc
import io
import os
import sys


def main() -> None:
    if sys.getfilesystemencoding() != "utf-8":  # paths must be spelt as the daemon spells them, whatever the locale
        os.execv(sys.executable, [sys.executable, "-P", "-X", "utf8", "-m", "hookd", *sys.argv[1:]])
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # its thread pool costs more than any sum here
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    gc.set_threshold(50_000)  # most of a command's time is imports, which make no garbage
    from hookd.cli.frame import build_cli

    # Bytes that are not UTF-8 can name a file, but cannot be stored as text.
    arguments = [word if os.path.lexists(word) else word.encode(errors="replace").decode() for word in sys.argv[1:]]
    build_cli().main(arguments, prog_name="hookd")
