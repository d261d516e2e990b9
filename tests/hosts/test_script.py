import json
import shutil
import subprocess
from pathlib import Path

import pytest


@pytest.mark.skipif(not shutil.which("node"), reason="node is not installed")
def test_the_forwarder_script_answers_nothing_whatever_becomes_of_the_hook():
    lines = ["exit 2", "echo not json", "echo null", "exec sleep 600", "kill -9 $$", """echo '{"deny": "No."}'"""]
    hooks = {line: [line, 0.2 if "sleep" in line else 60] for line in lines}
    script = f"""
        const HOOKD = {{ usual: [], slow: {json.dumps(hooks)} }};
        {(Path(__file__).parents[2] / "hookd/hosts/script/forward.js").read_text()}
        const loop = {{}};
        loop.loop = loop;
        const text = "x".repeat(1e6);
        const payloads = [loop, ...Object.keys(HOOKD.slow).map((line) => ({{ hook_event_name: line, text }}))];
        console.log(JSON.stringify(await Promise.all(payloads.map(ask))));
    """
    done = subprocess.run(["node", "--input-type=module"], input=script, capture_output=True, text=True, check=True)
    assert json.loads(done.stdout) == [*[{}] * 6, {"deny": "No."}]
