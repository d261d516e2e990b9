#!/bin/sh
# Send the agent back to work, once, while the tests fail. Set TEST_COMMAND, or change the default.

grep -q '"stop_hook_active": *true' && exit 0
cd "$HOOKD_PROJECT_DIR" || exit 1
output=$(sh -c "${TEST_COMMAND:-make test}" 2>&1) && exit 0

echo "The tests fail. Fix them before you finish:" >&2
printf '%s\n' "$output" | tail -n 30 >&2
exit 2
