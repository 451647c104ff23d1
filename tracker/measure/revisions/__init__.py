"""Where the revisions under test come from, and how one is made ready to be measured."""
