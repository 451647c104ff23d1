"""Read results from any table: CSV, TSV, JSON lines, or a JSON list of records."""
