"""The model behind tests/services/sync/test_three_clones.py."""
