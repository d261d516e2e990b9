#!/bin/sh
# What a SessionStart hook prints goes to the model.

git rev-parse --is-inside-work-tree >/dev/null 2>&1 || exit 0
echo "Git state at the start of this session:"
git --no-optional-locks status --short --branch | head -n 20
git log --oneline -n 5 2>/dev/null
exit 0
