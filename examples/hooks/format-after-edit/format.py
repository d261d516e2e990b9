"""Format the file that the agent has just edited. If the formatter objects, the agent is told why."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

FORMATTERS = {
    ".py": ["ruff", "format", "--quiet"],
    ".go": ["gofmt", "-w"],
    ".rs": ["rustfmt"],
    **{suffix: ["prettier", "--write"] for suffix in (".js", ".jsx", ".ts", ".tsx", ".css")},
}

file = Path(json.load(sys.stdin)["tool_input"].get("file_path", "")).absolute()
formatter = FORMATTERS.get(file.suffix)
if formatter and file.is_file() and shutil.which(formatter[0]):
    result = subprocess.run([*formatter, str(file)], capture_output=True, text=True)
    if result.returncode:
        print(result.stderr, file=sys.stderr)
        sys.exit(2)
