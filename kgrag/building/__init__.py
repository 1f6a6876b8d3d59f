"""The build: runs every stage, and publishes a version."""
