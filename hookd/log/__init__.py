"""What happened, and how far each plugin has read it."""
