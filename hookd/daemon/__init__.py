"""The daemon, which answers agents and logs their events, and its worker, which runs the background lane."""
