"""Two commits side by side: from the database, or measured in turns."""
