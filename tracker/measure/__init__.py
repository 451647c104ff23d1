"""Check out and build a revision, describe the testbed, launch and watch a trial."""
