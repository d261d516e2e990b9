#!/bin/sh
# Install the coding agents that the tests marked real_host run. Then: HOOKD_TEST_HOSTS=DIR make test
set -eu
[ $# -eq 1 ] || { echo "usage: $0 DIR" >&2; exit 2; }
command -v npm >/dev/null || { echo "$0: npm is not installed; the agents need Node 20 or newer" >&2; exit 1; }

agents="@anthropic-ai/claude-code@2.1.328 @openai/codex@0.169.0 @google/gemini-cli@0.61.0"
gitagent="@open-gitagent/gitagent@1.5.2"

mkdir -p "$1/gitagent" "$1/home"
dir=$(cd "$1" && pwd)
[ "$(cat "$dir/installed" 2>/dev/null)" != "$agents $gitagent" ] || exit 0

# No package's install script runs: one of gitagent's dependencies downloads a binary in its own.
install() { npm install --ignore-scripts --no-audit --no-fund --loglevel=error --save-exact --prefix "$@"; }
install "$dir" $agents
install "$dir/gitagent" $gitagent
# Claude Code's is needed, though: it puts this platform's binary in the place of a stub.
(cd "$dir/node_modules/@anthropic-ai/claude-code" && node install.cjs)

for program in claude codex gemini; do
    HOME="$dir/home" "$dir/node_modules/.bin/$program" --version
done
test -x "$dir/gitagent/node_modules/.bin/gitagent"
echo "$agents $gitagent" > "$dir/installed"
