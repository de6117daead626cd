"""The graph as one array, and the compiled code that changes and walks it."""
