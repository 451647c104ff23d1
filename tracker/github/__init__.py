"""Issues and comments, on GitHub or a server with the same API."""
