"""All tables, sweeps and drawings of the two papers, on any data that graphrec loads."""
