# Keep the agent away from secrets: with its file tools, and with cat, grep, sed or > in a shell.
permissions:
  deny:
    - Read(.env)
    - Read(.env.local)
    - Read(.env.production)
    - Read(*.pem)
    - Read(~/.ssh/**)
    - Read(~/.aws/credentials)
    - Edit(.env)
    - Edit(.env.local)
    - Edit(.env.production)
  # Refuse every tool call, rather than let it through, while hookd is not answering.
  failClosed: true
