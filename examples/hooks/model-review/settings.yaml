# Let a local model read each database command before it runs.
model:
  url: http://127.0.0.1:11434/v1
  name: qwen3
hooks:
  PreToolUse:
    - matcher: Bash
      hooks:
        - type: prompt
          if: Bash(psql *)
          prompt: Stop this call if it could delete or overwrite data. $ARGUMENTS
          timeout: 30
          failClosed: true
