"""From records and graphs to files."""
