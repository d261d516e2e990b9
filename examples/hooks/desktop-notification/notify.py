"""Show a desktop notification when an agent finishes or needs you, on Linux or macOS."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

event = json.load(sys.stdin)
title = f"{event['hookd']['host']} in {Path(event['hookd']['project']).name}"
text = (event.get("message") or event.get("last_assistant_message") or "Finished.")[:200]

# The agent's words go in as arguments, never as part of a script.
if shutil.which("notify-send"):
    subprocess.run(["notify-send", "--", title, text], check=True)
elif shutil.which("osascript"):
    script = "on run argv\ndisplay notification (item 2 of argv) with title (item 1 of argv)\nend run"
    subprocess.run(["osascript", "-e", script, "--", title, text], check=True)
