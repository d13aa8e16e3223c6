"""The model behind tests/sync/test_three_clones.py."""
