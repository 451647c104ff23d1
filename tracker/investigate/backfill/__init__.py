"""Measure past commits with today's benchmarks, and find the commits behind their steps."""
