"""Compare steps and failures with the incidents on record, and say what has changed."""
