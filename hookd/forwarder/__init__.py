"""The command that agents run for each event. Its scripts import nothing from the rest of hookd."""
