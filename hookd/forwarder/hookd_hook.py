# The script that agents run. It is compiled on every run, so the work is in modules that are cached.
import posix
import sys

__path__ = [__file__.rpartition("/")[0]]  # they load as a package of their own, without the rest of hookd
try:
    __import__("__main__.wire", fromlist=["forward"]).forward(sys.argv[1])
finally:
    posix._exit(0)
