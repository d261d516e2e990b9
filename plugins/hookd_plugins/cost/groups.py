"""What a report can be grouped by. The command needs this before anything heavy is imported."""

GROUPS = ("daily", "weekly", "monthly", "session", "project", "model", "host", "blocks")
