"""One reader for each tool's own result format."""
