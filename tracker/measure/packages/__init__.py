"""Environments of the tracker's own, in which some packages have other versions."""
