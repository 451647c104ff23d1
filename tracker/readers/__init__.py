"""Other tools' result files to runs; a file for each format."""
